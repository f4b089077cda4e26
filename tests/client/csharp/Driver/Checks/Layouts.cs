using System.Numerics;
using System.Runtime.InteropServices;

namespace Driver;

#pragma warning disable CS0649 // Most of these structs are only compared with the schema.

internal static class Layouts
{
    private enum Shuffled : byte { Neutral, Raiders }

    public static async Task StructsOfEveryStyleAreReadAndWritten(Stage stage)
    {
        EcsdClient world = stage.World;
        Entity hero = await world.SpawnAsync(new Columns
        {
            Column.Of(new Vector2(1, 2), "Position"),
            new Shape(new(3, 4), new(5, 6)) { Colour = [7, 8, 9] },
            new Flags(First: false, Second: true, Count: 300, Third: true),
            new Wide(1.5f),
            new Player(),
        });
        Assert.Equal(1, await world.CountAsync(Filter.All.With(typeof(Player)).Where(
            "Position.y == 2 and not Flags.first and Flags.second and Flags.count == 300 and Flags.third")));
        Assert.Equal(1.5f, (await world.GetAsync<Wide>(hero)).Value);

        await world.SetAsync(hero, Column.Field("Shape", "max", new Position(50, 60)));
        await world.SetAsync(hero, Column.Field("Shape", "colour[1]", (byte)80));
        Assert.Equal("3 60 7 80 9", (await world.GetAsync<Flat>(hero)).ToString());
    }

    public static async Task EachDifferenceIsRefusedWithItsPlace(Stage stage)
    {
        EcsdClient world = stage.World;
        Entity hero = await world.SpawnAsync(new Columns { new Health(1, 2) });
        WorldPosition before = world.Position;
        Task Refused(Column column, string text) =>
            Assert.FailsAsync(ErrorCode.LayoutMismatch, () => world.SetAsync(hero, column), text);

        await Refused(Column.Of(new Swapped(), "Health"), "Swapped.Max stands where the schema has hp");
        await Refused(Column.Of(new Unsigned(), "Health"), "Unsigned.Max is UInt32, and the schema has Int32");
        await Refused(Column.Of(new Brief(), "Health"), "Brief lacks the field max");
        await Refused(Column.Of(new Vector3(), "Position"), "Vector3.Z is not in the schema");
        await Refused(Column.Of(new Packed(), "Account"), "Packed.Id is at byte 3, and the schema has it at 8");
        await Refused(Column.Of(new Narrow(), "Wide"), "Narrow has 4 bytes, and the schema's struct has 16");
        await Refused(Column.Field("Account", "faction", Shuffled.Raiders), "Raiders is 1, and the schema has 2");
        await Refused(Column.Field("Health", "hp", 1f), "the value is Single, and the schema has Int32");
        await Refused(Column.Field("Health", "h", 1), "it has no field h");
        await Refused(Column.Elements("Inventory", 7), "the schema has UInt32");
        await Refused(Column.Text("Health", "12345678"), "its kind is Value, but it is used as Text");
        await Refused(Column.Tag("Health"), "its kind is Value, but it is used as Tag");
        await Assert.FailsAsync(
            ErrorCode.LayoutMismatch, () => world.SetAsync(hero, new Lettered()), "Lettered.Letter is a Char");
        await Assert.FailsAsync(ErrorCode.LayoutMismatch, () => world.GetAsync<Swapped>(hero, "Health"));
        using Rows rows = await world.QueryAsync(Selection.Of("Health"));
        await Assert.FailsAsync(ErrorCode.LayoutMismatch, () => Task.FromResult(rows.Span<Swapped>("Health")[0]));
        Assert.Equal(before, world.Position);
    }

    public static async Task NothingIsMisreadAfterAMigration(Stage stage)
    {
        EcsdClient world = stage.World;
        Entity hero = await world.SpawnAsync(new Columns { new Health(1, 2), Column.Document("Quest", []) });
        Rows old = await world.GetAsync(hero, Selection.Of<Health>());
        using Mirror typed = await world.MirrorAsync(Selection.Of<Health>());
        using Mirror untyped = await world.MirrorAsync(Selection.Of("Health"));
        typed.Poll();

        stage.Migrate("struct Health { max: int; hp: int; } table Quest { reward: int; title: string; }");
        for (int attempt = 0; attempt < 2; attempt++)
        {
            await Assert.FailsAsync(ErrorCode.SchemaChanged, () => world.SetAsync(hero, new Health(3, 4)));
            await Assert.FailsAsync(ErrorCode.SchemaChanged, () => world.SetAsync(old, old["Health"]));
            await Assert.FailsAsync(ErrorCode.SchemaChanged, () => world.SetAsync(hero, Column.Document("Quest", [])));
        }
        Assert.Equal(new Swapped(2, 1), await world.GetAsync<Swapped>(hero, "Health"));
        await world.DescribeAsync();
        await world.SetAsync(hero, Column.Document("Quest", []));

        await Assert.FailsAsync(ErrorCode.SchemaChanged, () => typed.ReachAsync(world.Position));
        Assert.Equal(new Health(1, 2), typed.Span<Health>()[0]);
        await world.SetAsync(hero, Column.Of(new Swapped(6, 5), "Health"));
        await untyped.ReachAsync(world.Position);
        Assert.Equal(new Swapped(6, 5), untyped.Span<Swapped>("Health")[0]);
    }

    /// <summary>Marshalled, its bools would have four bytes each.</summary>
    private record struct Flags(bool First, bool Second, short Count, bool Third);

    [StructLayout(LayoutKind.Sequential, Size = 16)]
    private record struct Wide(float Value);

    [EcsdComponent("suite.Shape")]
    private unsafe struct Flat
    {
        public float MinX, MinY, MaxX, MaxY;
        public fixed byte Colour[3];

        public override readonly string ToString() => $"{MinX} {MaxY} {Colour[0]} {Colour[1]} {Colour[2]}";
    }

    private record struct Swapped(int Max, int Hp);

    private record struct Unsigned(int Hp, uint Max);

    private record struct Brief(int Hp);

    private record struct Narrow(float Value);

    private record struct Lettered(char Letter);

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    private record struct Packed(byte Level, bool Active, Faction Faction, ulong Id, long Debt, double Balance);
}
