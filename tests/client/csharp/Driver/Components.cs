namespace Driver;

// Those of tests/conformance/suite.fbs.

internal enum Faction : byte { Neutral, Villagers, Raiders }

internal record struct Position(float X, float Y);

internal record struct Velocity(float X, float Y);

internal record struct Health(int Hp, int Max);

internal record struct Account(
    byte Level, bool Active, Faction Faction, ulong Id, long Debt, double Balance);

internal record struct Inside(Entity Parent);

internal struct Player;

internal record struct Shape(Position Min, Position Max)
{
    private byte _colour0, _colour1, _colour2;

    public int[] Colour
    {
        readonly get => [_colour0, _colour1, _colour2];
        set => (_colour0, _colour1, _colour2) = ((byte)value[0], (byte)value[1], (byte)value[2]);
    }
}
