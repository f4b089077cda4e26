namespace Driver;

internal static class Requests
{
    public static async Task CommandsLargerThanAFrameKeepTheirIndexes(Stage stage)
    {
        const int Count = 40_000;
        EcsdClient world = stage.World;
        string[] names = [.. Enumerable.Range(0, Count).Select(i => $"entity {i}")];
        Entity[] all = await world.SpawnManyAsync(Count, Column.TextEach("Label", names.Reverse()), names);
        await world.DespawnAsync(all[^2]);

        using Rows rows = await world.GetAsync(names, Selection.Of("Label").WithNames(), skip: true);
        Assert.Equal(new SkippedTarget(default, Count - 2, ErrorCode.UnknownName), rows.Skipped.Single());
        Assert.Equal((names[^1], names[0]), (rows.Name(Count - 2), rows["Label"].Text(Count - 2)));
        Assert.Equal(Count - 1, (await world.SetAsync(rows, rows["Label"])).Count);

        Batch batch = world.CreateBatch();
        batch.Set(rows, new Player());
        batch.Despawn(all);
        Assert.Equal(1, (await Assert.ThrowsAsync<NoSuchEntityException>(() => batch.ExecuteAsync())).Command);
        batch.Count();
        batch.Remove(all[0], "Nothing");
        Assert.Equal(1, (await Assert.ThrowsAsync<SchemaException>(() => batch.ExecuteAsync())).Command);

        await Assert.FailsAsync(
            ErrorCode.LimitExceeded, () => world.SetAsync(all[0], Column.Text("Label", new string('x', 300_000))));
        await Assert.FailsAsync(
            ErrorCode.LimitExceeded, () => world.UpdateAsync(all, "Health.hp = 1"), "--max-frame-bytes");
        Assert.Equal(0, await world.CountAsync(Filter.All.With("Player")));
    }

    public static async Task ReadsGiveOthersRangesTimesToLiveAndDependents(Stage stage)
    {
        EcsdClient world = stage.World;
        Column full = Column.Elements("Ring", 1, 2, 3).WithCapacity(3);
        Entity bag = await world.SpawnAsync(full, ttl: TimeSpan.FromHours(1));
        Entity coin = await world.SpawnAsync(new Columns { new Inside(bag), new Health(1, 2) });

        using EcsdClient stranger = await EcsdClient.ConnectAsync();
        using Rows family = await stranger.GetAsync(bag, Selection.Of().WithOthers().WithTtls(), dependents: true);
        Assert.Same([bag, coin], family.Entities.ToArray());
        Assert.True(family.Ttl(0) > TimeSpan.FromMinutes(59) && family.Ttl(1) == null);
        Assert.True(!family["Health"].Has(0) && family.Span<Health>() is [{ Max: 0 }, { Max: 2 }]);
        await Assert.ThrowsAsync<ArgumentException>(() => world.SetAsync(family, family["Health"]), "some rows lack");

        using Rows newest = await world.GetAsync(bag, Selection.Of("Ring").Range("Ring", -1));
        Assert.True(newest["Ring"].Elements<int>(0) is [3] && newest["Ring"].Length(0) == 3);
        await Assert.ThrowsAsync<ArgumentException>(() => world.SetAsync(newest, newest["Ring"]), "part of it");

        using Rows whole = await world.GetAsync(bag, Selection.Of("Ring"));
        await world.SetAsync(coin, whole["Ring"]);
        await world.PushAsync(coin, Column.Elements("Ring", 4));
        await world.SetTtlAsync(bag, null);
        using Rows both = await world.GetAsync(new[] { bag, coin }, Selection.Of("Ring").WithTtls());
        Assert.True(both["Ring"].Elements<int>(1) is [2, 3, 4] && both.Ttl(0) == null);
    }

    public static async Task EnumsAndVectorsAreParameters(Stage stage)
    {
        EcsdClient world = stage.World;
        Entity[] pair = await world.SpawnLineAsync(2);
        await world.SetAsync(pair[0], new Account { Faction = Faction.Raiders });
        await world.UpdateAsync(
            pair, "Position += $ways", new() { { "ways", new[] { new Velocity(1, 2), new Velocity(3, 4) } } });
        Assert.Equal(new Position(4, 4), await world.GetAsync<Position>(pair[1]));
        Assert.Equal(1, await world.CountAsync(Filter.All
            .Where("Account.faction == $one or Position.x == 4", new() { { "one", Faction.Raiders } })
            .Where("Account.faction in $any", new() { { "any", Enum.GetValues<Faction>() } })));
    }

    public static async Task ABatchExpectsNamesAndClearsACollection(Stage stage)
    {
        EcsdClient world = stage.World;
        Entity bag = await world.SpawnAsync(Column.Elements("Inventory", 1u, 2u), name: "bag");
        Batch batch = world.CreateBatch();
        batch.ExpectNames(bag, "");
        await Assert.ThrowsAsync<ExpectationFailedException>(() => batch.ExecuteAsync());
        batch.ExpectNames(bag, "bag");
        await batch.ExecuteAsync();

        await world.ClearAsync(bag, "Inventory");
        using Rows rows = await world.GetAsync(bag, Selection.Of("Inventory"));
        Assert.Equal(0, rows["Inventory"].Elements<uint>(0).Length);
        await world.PingAsync();
        world.Dispose();
        await Assert.ThrowsAsync<ConnectionException>(() => world.PingAsync());
    }

    /// <summary>The test of this gives it a token that reads a great many components, and writes none.</summary>
    internal static Task UseATokenOfManyComponentsAsync(Stage stage)
    {
        Assert.True(stage.World.Server.Rights is { Read: null, Write: [] });
        return Task.CompletedTask;
    }

    public static async Task WrongArgumentsChangeNothing(Stage stage)
    {
        EcsdClient world = stage.World;
        Entity[] pair = await world.SpawnLineAsync(2);
        WorldPosition before = world.Position;
        Task Refused(Func<Task> act, string text = "") => Assert.ThrowsAsync<ArgumentException>(act, text);

        await Refused(() => world.SetAsync(pair, Column.Each(new Position[3])), "3 values of Position for 2");
        await Refused(() => world.SetAsync(Filter.All, Column.Each(new Position[2])), "no order");
        await Refused(() => world.RenameAsync(pair, "twin"), "1 names for 2");
        await Refused(() => world.DespawnAsync((Filter)null!));
        await Refused(() => world.DespawnAsync((Entity[])null!));
        await Refused(() => world.SetTtlAsync(pair, TimeSpan.FromTicks(-10)), "negative");
        await Refused(() => world.PushAsync(pair, Column.Elements("Inventory", 1u), keep: -1), "negative");
        await Refused(() => world.SetAsync(pair, Column.Text("Label", "\ud800")));
        await Refused(() => world.UpdateAsync(pair, "Position += $a", new() { { "a", new Account() } }), "one type");
        await Refused(() => world.WatchAsync(Selection.Of(), options: new() { Limit = 1 }), "together");

        Rows rows = await world.QueryAsync(Selection.Of<Position>());
        Batch batch = world.CreateBatch();
        Promised<Entity> spawned = batch.Spawn();
        batch.Set(rows, rows["Position"]);
        rows.Dispose();
        await Assert.ThrowsAsync<ObjectDisposedException>(() => batch.ExecuteAsync());
        await world.CountAsync();
        Assert.True(world.Position == before && !spawned.HasValue);
    }

    /// <summary>The test of this gives it a token that may only read Position and write Health.</summary>
    internal static async Task UseALimitedTokenAsync(Stage stage)
    {
        TokenRights rights = stage.World.Server.Rights!;
        Assert.True(rights is { Token: "healer", Write: ["Health"], Read.Count: 2, May.Count: 0 });
        using Mirror mirror = await stage.World.MirrorAsync(Selection.Of().WithOthers());
        using Rows rows = await stage.World.QueryAsync(Selection.Of().WithOthers());
        mirror.Poll();
        Assert.Equal("suite.Position", rows.Columns.Single().Component.Name);
        Assert.Equal("suite.Position", mirror.Columns.Single().Component.Name);
        await stage.World.SetAsync(mirror, new Health(1, 2));
        await mirror.ReachAsync(stage.World.Position);
        Assert.Equal(new Health(1, 2), mirror.Span<Health>()[0]);
        await Assert.ThrowsAsync<AccessDeniedException>(() => stage.World.SetAsync(mirror, mirror["Position"]));
        await Assert.ThrowsAsync<AccessDeniedException>(() => stage.World.GetAsync<Health>("hero"));
        Assert.Equal("", (await stage.World.QueryAsync(Selection.Of().WithNames())).Name(0));
    }

    public static async Task ALogFollowerCountsWhatItHadNoRoomFor(Stage stage)
    {
        using LogFollower log = await stage.World.FollowLogAsync();
        Batch batch = stage.World.CreateBatch();
        for (int i = 1; i <= 9000; i++)
        {
            batch.WriteLog($"{i}".PadRight(2000, 'x'));
            await (i % 50 == 0 ? batch.ExecuteAsync() : Task.CompletedTask);
        }
        await stage.World.WriteLogAsync("the end");
        (ulong number, ulong missed) = (0, 0);
        await foreach (LogLine line in log)
        {
            Assert.Equal(number + line.Missed + 1, line.Number);
            (number, missed) = (line.Number, missed + line.Missed);
            if (line.Text == "the end")
            {
                break;
            }
        }
        Assert.True(missed > 0);
    }
}
