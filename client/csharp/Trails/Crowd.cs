namespace Trails;

/// <summary>The characters whose trails are in one kind of collection, and their two systems.</summary>
internal sealed class Crowd(string kind)
{
    private const int TrailLength = 32;
    private const float PointSpacing = 1;

    /// <summary>Not a whole number, so that characters do not all cross the noise's grid at once.</summary>
    private const float PathSpacing = 1.618034f;

    private string Trail => $"Trail{kind}";

    public void Spawn(Batch batch, int firstPath, int count)
    {
        NoiseOffset[] offsets =
            [.. Enumerable.Range(firstPath, count).Select(path => new NoiseOffset(path * PathSpacing))];
        Position[] places = Array.ConvertAll(offsets, offset => PositionAt(offset, tick: 0));
        LastSample[] samples = Array.ConvertAll(places, place => new LastSample(place));
        var columns = new Columns { typeof(TrailsExample), offsets, places, samples };
        batch.SpawnMany(count, columns, template: $"{kind}Character");
    }

    public Promised<Rows> Read(Batch batch) =>
        batch.Query(
            Selection.Of<Position, NoiseOffset, LastSample>(),
            Filter.All.With(typeof(TrailsExample), Trail));

    /// <summary>It changes the rows in place, so the next system sees the new positions.</summary>
    public static void Move(Batch batch, Rows characters, long tick)
    {
        Span<Position> places = characters.Span<Position>();
        Span<NoiseOffset> offsets = characters.Span<NoiseOffset>();
        for (int row = 0; row < places.Length; row++)
        {
            places[row] = PositionAt(offsets[row], tick);
        }
        // Another client may have despawned a character since it was read.
        batch.Set(characters, characters[typeof(Position)], skip: true);
    }

    /// <summary>A character that is far enough from its last sample gets a new point.</summary>
    public void ExtendTrails(Batch batch, Rows characters)
    {
        Span<Position> places = characters.Span<Position>();
        Span<LastSample> samples = characters.Span<LastSample>();
        List<Entity> entities = [];
        List<Position> points = [];
        for (int row = 0; row < places.Length; row++)
        {
            float x = places[row].X - samples[row].Position.X;
            float z = places[row].Z - samples[row].Position.Z;
            if ((x * x) + (z * z) >= PointSpacing * PointSpacing)
            {
                entities.Add(characters.Entities[row]);
                points.Add(places[row]);
                samples[row].Position = places[row];
            }
        }
        // No trail is ever read, and every kind of collection takes the same push.
        batch.Push(entities, Column.ElementEach(Trail, points.ToArray()), TrailLength, skip: true);
        batch.Set(entities, Column.FieldEach(typeof(LastSample), "position", points.ToArray()), skip: true);
    }

    /// <summary>A point from -50 to 50 on X and Z. A path depends on ticks, and not on the clock.</summary>
    private static Position PositionAt(NoiseOffset offset, long tick)
    {
        const double HalfBox = 50;
        const double NoisePerTick = 1.0 / 600;
        double line = offset.Value;
        double along = line + (tick * NoisePerTick);
        return new(
            (float)(HalfBox * Noise.At(along, line)), 0, (float)(HalfBox * Noise.At(line, along + 100)));
    }
}
