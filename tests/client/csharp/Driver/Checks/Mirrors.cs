namespace Driver;

internal static class Mirrors
{
    private static readonly ComponentName[] Optional = ["Label", "Inventory", "Player"];

    public static async Task AMirrorAllocatesNothingForEachEntity(Stage stage)
    {
        const int Few = 500, Many = 40_000;
        long few = await BytesOfAFrameAsync(stage.World, Few);
        long many = await BytesOfAFrameAsync(stage.World, Many);
        Console.WriteLine($"{few} bytes for {Few} entities, and {many} for {Many}");
        Assert.True(many - few < (Many - Few) / 20, $"{many} bytes are about {few}");
    }

    public static async Task AnOrderedMirrorFollowsItsParameters(Stage stage)
    {
        EcsdClient world = stage.World;
        Entity[] line = await world.SpawnLineAsync(10);
        using Mirror near = await world.MirrorAsync(
            Selection.Of<Position>(),
            Filter.All.Where("distance(Position, $spot) < 3", new() { { "spot", new Position(0, 0) } }),
            new() { OrderBy = "Position.x desc", Limit = 2 });
        Assert.True(near.Span<Position>().IsEmpty && near.Poll());
        Assert.Same([line[2], line[1]], near.Ranking.ToArray());

        await Assert.FailsAsync(ErrorCode.InvalidExpression, () => near.SetParametersAsync([]));
        await near.SetParametersAsync(new() { { "spot", new Position(9, 0) } });
        Assert.Equal(null, near.Position);
        await near.ReachAsync(world.Position);
        Assert.Same([line[9], line[8]], near.Ranking.ToArray());
        Assert.Equal(-1, near.RowOf(line[2]));

        await world.DespawnAsync(Filter.All);
        await near.ReachAsync(world.Position);
        Assert.Equal(0, near.Count + near.Ranking.Length);
    }

    public static async Task AWatchTellsOfCascadesAndLastValuesUntilItIsDisposedOf(Stage stage)
    {
        EcsdClient world = stage.World;
        Entity bag = await world.SpawnAsync();
        Entity coin = await world.SpawnAsync(new Columns { new Inside(bag), Column.Text("Label", "coin") });
        Watch watch = await world.WatchAsync(Selection.Of("Label"), coin, new() { LastValues = true });
        await foreach (WatchUpdate update in watch)
        {
            if (update.Reset)
            {
                using var soon = new CancellationTokenSource(1);
                await Assert.ThrowsAsync<OperationCanceledException>(() => watch.NextAsync(soon.Token));
                await world.DespawnAsync(bag);
                continue;
            }
            Assert.Equal((coin, bag), (update.Removed.Entities[0], update.CascadeFrom[0]));
            Assert.Equal("coin", update.Removed["Label"].Text(0));
            watch.Dispose();
        }
        // A connection may have 1,024, so this would fail if the server kept them.
        for (int i = 0; i < 1030; i++)
        {
            (await world.WatchAsync(Selection.Of())).Dispose();
        }
    }

    /// <summary>The test of this runs it behind a relay that keeps cutting the connection.</summary>
    internal static async Task FollowRandomChangesAsync(Stage stage)
    {
        EcsdClient world = stage.World;
        var random = new Random(stage.Seed);
        Selection selection = Selection.Of<Health>().Optional(Optional).WithNames();
        static Parameters Below(int bound) => new() { { "bound", bound } };
        int bound = 50;
        using Mirror mirror = await world.MirrorAsync(selection, Filter.All.Where("Health.hp < $bound", Below(bound)));
        List<Entity> alive = [];
        for (int round = 0; round < 60; round++)
        {
            alive.AddRange(await world.SpawnManyAsync(3, Column.Of(new Health(random.Next(100), 100))));
            for (int change = 0; change < 6; change++)
            {
                await ChangeAsync(world, alive, random);
                if (random.Next(3) == 0)
                {
                    mirror.Poll();
                }
            }
            if (random.Next(4) == 0)
            {
                await mirror.SetParametersAsync(Below(bound = random.Next(20, 100)));
            }
            // A change that the mirror must be told of, so that it reaches this moment.
            await world.SpawnAsync(Column.Of(new Health(0, round)));
            await mirror.ReachAsync(world.Position);
            using Rows truth = await world.QueryAsync(selection, Filter.All.Where("Health.hp < $bound", Below(bound)));
            Assert.Same(Lines(truth), Lines(mirror));
            Assert.True(Enumerable.Range(0, mirror.Count).All(row => mirror.RowOf(mirror.Entities[row]) == row));
        }
    }

    internal static async Task ReachAsync(this Mirror mirror, WorldPosition moment)
    {
        var patience = Task.Delay(TimeSpan.FromSeconds(20));
        while (mirror.Poll() || !(mirror.Position?.Sequence >= moment.Sequence))
        {
            Assert.True(!patience.IsCompleted);
            await Task.Delay(1);
        }
    }

    private static IEnumerable<string> Lines(Rows rows) =>
        Answers.List(rows, withNames: true).Select(row => row!.ToJsonString()).Order();

    private static Task<Applied> ChangeAsync(EcsdClient world, List<Entity> alive, Random random)
    {
        Entity[] some = random.GetItems(alive.ToArray(), 1 + random.Next(4));
        return random.Next(7) switch
        {
            0 => world.DespawnAsync(some[0], skip: true),
            1 => world.SetAsync(some, Column.Field("Health", "hp", random.Next(100)), skip: true),
            2 => world.SetAsync(some, Column.Text("Label", new string('é', random.Next(300))), skip: true),
            3 => world.PushAsync(some, Column.Elements("Inventory", (uint)random.Next()), keep: 3, skip: true),
            4 => world.SetAsync(some, new Player(), skip: true),
            5 => world.RenameAsync(some[0], random.Next(2) == 0 ? "" : $"n{random.Next()}", skip: true),
            _ => world.RemoveAsync(some, random.GetItems(Optional, 1), skip: true),
        };
    }

    /// <summary>
    /// What every thread allocates while all entities move and get a new text, and half of them
    /// leave and come back. It is the least of several, since the first fill the pool.
    /// </summary>
    private static async Task<long> BytesOfAFrameAsync(EcsdClient world, int count)
    {
        await world.DespawnAsync(Filter.All);
        await world.SpawnLineAsync(count);
        using Mirror mirror = await world.MirrorAsync(
            Selection.Of<Position>().Optional("Label"),
            Filter.All.Where("Position.y == 0 or Position.x < $half", new() { { "half", count / 2 } }));
        long least = long.MaxValue;
        for (int frame = 0; frame < 5; frame++)
        {
            long before = GC.GetTotalAllocatedBytes(precise: true);
            for (int y = 1; y >= 0; y--)
            {
                Batch batch = world.CreateBatch();
                batch.Set(Filter.All, Column.Field("Position", "y", (float)y));
                batch.Set(Filter.All, Column.Text("Label", $"{y}"));
                ulong sequence = (await batch.ExecuteAsync()).Sequence;
                Assert.True(SpinWait.SpinUntil(() => mirror.Poll() && mirror.Position?.Sequence == sequence, 20_000));
                Assert.Equal(count / (1 + y), mirror.Span<Position>().Length);
                Assert.Equal($"{y}", mirror["Label"].Text(mirror.Count - 1));
            }
            least = Math.Min(least, GC.GetTotalAllocatedBytes(precise: true) - before);
        }
        return least;
    }
}
