namespace Driver;

internal static class Line
{
    /// <summary>Entity i gets the position (i, 0) and the velocity (1, 2).</summary>
    public static Task<Entity[]> SpawnLineAsync(this EcsdClient world, int count) =>
        world.SpawnManyAsync(count, new Columns
        {
            Enumerable.Range(0, count).Select(i => new Position(i, 0)).ToArray(),
            new Velocity(1, 2),
        });
}
