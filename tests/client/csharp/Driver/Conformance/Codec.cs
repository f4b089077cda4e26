using System.Text.Json.Nodes;
using Google.FlatBuffers;

namespace Driver;

/// <summary>Turns one component's JSON into columns, and its rows into JSON.</summary>
internal sealed record Codec(
    Func<JsonNode?, Column> One, Func<JsonNode?, Column> Each, Func<RowColumn, int, JsonNode?> Read)
{
    public static Codec For(string name) => name.Split('.')[^1] switch
    {
        "Position" => Struct<Position>(),
        "Velocity" => Struct<Velocity>(),
        "Health" => Struct<Health>(),
        "Account" => Struct<Account>(),
        "Shape" => Struct<Shape>(),
        "Inside" => Struct<Inside>(),
        "Player" => new(_ => Column.Tag(name), _ => Column.Tag(name), (_, _) => true),
        "Label" => new(
            value => Column.Text(name, value.As<string>()),
            values => Column.TextEach(name, values.As<string[]>()),
            (column, row) => column.Text(row)),
        "Inventory" => Collection<uint>(name),
        "Trail" => Collection<Position>(name),
        "Quest" => new(
            value => Column.Document(name, BuildQuest(value)),
            values => Column.DocumentEach(name, values!.AsArray().Select(BuildQuest)),
            (column, row) => ReadQuest(suite.Quest.GetRootAsQuest(column.Document(row)))),
        _ => throw new NotSupportedException(name),
    };

    private static Codec Struct<T>() where T : unmanaged =>
        new(
            value => Column.Of(value.As<T>()),
            values => Column.Each(values.As<T[]>()),
            (column, row) => Json.Of(column.Span<T>()[row]));

    private static Codec Collection<T>(string name) where T : unmanaged =>
        new(
            value => Column.Elements(name, value.As<T[]>()),
            values => Column.ElementsEach(name, values.As<T[][]>()),
            (column, row) => Json.Of(column.Elements<T>(row).ToArray()));

    private static byte[] BuildQuest(JsonNode? quest)
    {
        var builder = new FlatBufferBuilder(64);
        VectorOffset steps = suite.Quest.CreateStepsVector(
            builder, [.. quest.Texts("steps").Select(builder.CreateString)]);
        builder.Finish(suite.Quest.CreateQuest(
            builder, builder.CreateString(quest!.Text("title")), quest!.Number("reward") ?? 10, steps).Value);
        return builder.SizedByteArray();
    }

    private static JsonObject ReadQuest(suite.Quest quest) => new()
    {
        ["title"] = quest.Title ?? "",
        ["reward"] = quest.Reward,
        ["steps"] = Json.Of(Enumerable.Range(0, quest.StepsLength).Select(quest.Steps)),
    };
}
