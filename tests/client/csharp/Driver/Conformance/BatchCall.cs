using System.Text.Json.Nodes;

namespace Driver;

/// <summary>The suite's call <c>batch</c>.</summary>
internal sealed class BatchCall(Batch batch)
{
    private readonly List<Func<JsonObject>> _results = [];
    private readonly Dictionary<string, Entity> _pending = [];

    public async Task<JsonObject> RunAsync(JsonNode call)
    {
        batch.Note = call.Text("note");
        foreach (JsonNode? each in call["calls"]!.AsArray())
        {
            string text = _pending.Aggregate(
                each!.ToJsonString(), (json, pending) => json.Replace(pending.Key, $"\"{pending.Value}\""));
            _results.Add(Add(JsonNode.Parse(text)!));
        }
        await batch.ExecuteAsync();
        return new() { ["results"] = Json.List(_results.Select(result => result())) };
    }

    private static Func<JsonObject> Later<T>(Promised<T> promised, Func<T, JsonObject> show) =>
        () => promised.HasValue ? show(promised.Value) : new() { ["lost"] = true };

    private Func<JsonObject> Add(JsonNode call)
    {
        switch (call.Text("call"))
        {
            case "spawn":
                Spawned<Entity> spawned =
                    batch.Spawn(call.Written(), call.Text("name"), call.Text("template"), call.Ttl());
                _pending[$"\"#{_results.Count}\""] = spawned.Pending;
                return Later(spawned, Answers.Of);
            case "expect":
                batch.Expect(call.Target(), Filter.All.Tested(call));
                return () => [];
            case "expect_values":
                batch.ExpectValues(call.Target(), call.Written());
                return () => [];
            case "expect_count":
                batch.ExpectCount(call.Matching(), call.Number("at_least") ?? 0, call.Number("at_most"));
                return () => [];
            case "pop":
                return Later(
                    batch.Pop(call.Target(), call.Collection(), call.Number("count")!.Value, call.Flag("newest")),
                    rows => Answers.Popped(rows, call));
            case "get":
                return Later(
                    batch.Get(call.Target(), call.Selected(), call.Flag("skip")), rows => Answers.Of(rows, call));
            case "count":
                return Later(batch.Count(call.Matching()), Answers.Of);
            default:
                return Later(Write(call), Answers.Of);
        }
    }

    private Promised<Applied> Write(JsonNode call) => call.Text("call") switch
    {
        "set" => batch.Set(call.Target(), call.Written(), call.Flag("skip")),
        "update" => batch.Update(call.Target(), call.Text("assignments")!, call.Params()),
        "despawn" => batch.Despawn(call.Target(), call.Flag("skip")),
        "push" => batch.Push(call.Target(), call.Elements(), call.Number("keep")),
        var other => throw new NotSupportedException(other),
    };
}
