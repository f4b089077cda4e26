using System.Text.Json.Nodes;

namespace Driver;

/// <summary>Makes the suite's calls, on one client at a time.</summary>
internal sealed class Session : IDisposable
{
    private readonly Dictionary<int, Watch> _watches = [];
    private EcsdClient _world = null!;
    private LogFollower? _log;

    public void Dispose()
    {
        _world?.Dispose();
        _log?.Dispose();
    }

    public async Task<JsonObject> RunAsync(JsonNode call) => call.Text("call") switch
    {
        "connect" => await ConnectAsync(call),
        "position" => new() { ["position"] = _world.Position.ToString() },
        "wait_for" => await WaitForAsync(call),
        "describe" => new()
        {
            ["components"] = Json.Object(
                (await _world.DescribeAsync()).Select(each => (each.Name, (JsonNode?)Json.Word(each.Kind)))),
        },
        "spawn" => Answers.Of(
            await _world.SpawnAsync(call.Written(), call.Text("name"), call.Text("template"), call.Ttl())),
        "spawn_many" => new()
        {
            ["entities"] = Json.Of(await _world.SpawnManyAsync(call.Number("count")!.Value, call.Written())),
        },
        "spawn_line" => Answers.Of((await _world.SpawnLineAsync(call.Number("count")!.Value)).Length),
        "get" => Answers.Of(await _world.GetAsync(call.Target(), call.Selected(), call.Flag("skip")), call),
        "query" => Answers.Of(
            await _world.QueryAsync(
                call.Selected(), call.Matching(), call.Text("order_by"), call.Number("offset") ?? 0,
                call.Number("limit")),
            call),
        "count" => Answers.Of(await _world.CountAsync(call.Matching())),
        "aggregate" => Answers.Of(await _world.AggregateAsync(
            string.Join(", ", call.Texts("aggregates")), call.Matching(), string.Join(", ", call.Texts("by")))),
        "pop" => Answers.Popped(
            await _world.PopAsync(call.Target(), call.Collection(), call.Number("count")!.Value, call.Flag("newest")),
            call),
        "batch" => await new BatchCall(_world.CreateBatch()).RunAsync(call),
        "pipeline" => new()
        {
            ["results"] = Json.List(await Task.WhenAll(call["calls"]!.AsArray().Select(RunAsync!))),
        },
        "poll" => Answers.Of(await _watches[call.Number("id")!.Value].NextAsync()),
        "read_log" => new()
        {
            ["lines"] = Json.List((await _world.ReadLogAsync(call.Level(), call.Number("tail"))).Select(Answers.Of)),
        },
        "next_log_line" => Answers.Of(await _log!.NextAsync()),
        "watch" or "set_params" or "write_log" or "follow_log" => await DoAsync(call),
        _ => Answers.Of(await WriteAsync(call, call.Target(), call.Number("index") ?? 0)),
    };

    private static void Move(Span<Position> places, Span<Velocity> velocities)
    {
        for (int row = 0; row < places.Length; row++)
        {
            places[row].X += velocities[row].X;
            places[row].Y += velocities[row].Y;
        }
    }

    private async Task<JsonObject> ConnectAsync(JsonNode call)
    {
        Dispose();
        _world = await EcsdClient.ConnectAsync(new()
        {
            Address = call.Text("address"),
            Name = call.Text("name") ?? "driver",
            Token = call.Text("token"),
            TlsCa = call.Text("tls_ca"),
            TlsInsecure = call.Flag("tls_insecure"),
        });
        return new() { ["read_only"] = _world.Server.IsReadOnly, ["leader"] = _world.Server.Leader };
    }

    private async Task<JsonObject> WaitForAsync(JsonNode call)
    {
        await _world.WaitForAsync(WorldPosition.Parse(call.Text("position")!));
        return [];
    }

    private Task<Applied> WriteAsync(JsonNode call, Targets target, int index) => call.Text("call") switch
    {
        "move" => MoveAsync(),
        "set" or "set_each" => _world.SetAsync(target, call.Written(), call.Flag("skip")),
        "set_hp" => _world.SetAsync(target, Column.Field("Health", "hp", call.Number("hp")!.Value)),
        "remove" => _world.RemoveAsync(target, call.Components("components")),
        "rename" => _world.RenameAsync(target, call.Text("name")!),
        "despawn" => _world.DespawnAsync(target, call.Flag("skip")),
        "update" => _world.UpdateAsync(target, call.Text("assignments")!, call.Params()),
        "push" => _world.PushAsync(target, call.Elements(), call.Number("keep")),
        "trim" => _world.TrimAsync(target, call.Collection(), call.Number("length")!.Value),
        "insert" => _world.InsertAsync(target, index, call.Elements()),
        "set_at" => _world.SetAtAsync(target, index, call.Elements()),
        "erase_at" => _world.EraseAtAsync(target, call.Collection(), index),
        "erase_value" => _world.EraseValueAsync(target, call.Elements()),
        var other => throw new NotSupportedException(other),
    };

    private async Task<Applied> MoveAsync()
    {
        using Rows rows = await _world.QueryAsync(Selection.Of<Position, Velocity>());
        Move(rows.Span<Position>(), rows.Span<Velocity>());
        return await _world.SetAsync(rows, rows[typeof(Position)]);
    }

    private async Task<JsonObject> DoAsync(JsonNode call)
    {
        int id = call.Number("id") ?? 0;
        switch (call.Text("call"))
        {
            case "watch":
                _watches[id] = await _world.WatchAsync(call.Selected(), call.Matching(), new()
                {
                    OrderBy = call.Text("order_by"),
                    Limit = call.Number("limit"),
                    Resume = call.Text("resume") is { } position ? WorldPosition.Parse(position) : null,
                });
                break;
            case "set_params":
                await _watches[id].SetParametersAsync(call.Params());
                break;
            case "write_log":
                await _world.WriteLogAsync(call.Text("text")!, call.Level());
                break;
            default:
                _log = await _world.FollowLogAsync(call.Level(), tail: 0);
                break;
        }
        return [];
    }
}
