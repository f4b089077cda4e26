using System.Text.Json;
using System.Text.Json.Nodes;

namespace Driver;

/// <summary>The parts of a call, as the client takes them.</summary>
internal static class Arguments
{
    public static Targets Target(this JsonNode call) =>
        call["handles"] is { } handles ? handles.As<Entity[]>()
        : call["names"] is { } names ? names.As<string[]>()
        : call.Matching();

    public static Filter Matching(this JsonNode call)
    {
        JsonNode filter = call["filter"] ?? new JsonObject();
        return Filter.All.With(filter.Components("with")).Without(filter.Components("without")).Tested(filter);
    }

    public static Filter Tested(this Filter filter, JsonNode by) =>
        by.Text("where") is { } test ? filter.Where(test, by.Params()) : filter;

    public static ComponentName[] Components(this JsonNode call, string key) =>
        Array.ConvertAll(call.Texts(key), name => (ComponentName)name);

    public static Selection Selected(this JsonNode call)
    {
        Selection selection = Selection.Of(call.Components("components")).Optional(call.Components("optional"));
        return call.Flag("with_names") ? selection.WithNames() : selection;
    }

    public static Columns Written(this JsonNode call)
    {
        var columns = new Columns();
        foreach ((string name, JsonNode? value) in (call["values"] ?? call["columns"])!.AsObject())
        {
            columns.Add(call["values"] != null ? Codec.For(name).One(value) : Codec.For(name).Each(value));
        }
        return columns;
    }

    public static string Collection(this JsonNode call) => call.Text("component")!;

    public static Column Elements(this JsonNode call) =>
        Codec.For(call.Collection()).One(call["elements"] ?? new JsonArray(call["element"]!.DeepClone()));

    public static TimeSpan? Ttl(this JsonNode call) =>
        (double?)call["ttl"] is { } seconds ? TimeSpan.FromSeconds(seconds) : null;

    public static LogLevel Level(this JsonNode call) => call["level"].As<LogLevel>();

    public static Parameters Params(this JsonNode call)
    {
        var all = new Parameters();
        foreach ((string name, JsonNode? value) in call["params"]?.AsObject() ?? [])
        {
            Add(all, name, value!);
        }
        return all;
    }

    private static void Add(Parameters all, string name, JsonNode value)
    {
        JsonNode[] items = value is JsonArray list ? [.. list.OfType<JsonNode>()] : [value];
        bool isText = items is [JsonNode first, ..] && first.GetValueKind() == JsonValueKind.String;
        bool isWhole = items.All(item => long.TryParse(item.ToJsonString(), out _));
        Action add = value switch
        {
            JsonObject when value["ulong"] is { } large => () => all.Add(name, large.As<ulong>()),
            JsonObject when value["handles"] is { } many => () => all.Add(name, many.As<Entity[]>()),
            JsonObject => () => all.Add(name, value["handle"].As<Entity>()),
            JsonArray when isText => () => all.Add(name, value.As<string[]>()),
            JsonArray when isWhole => () => all.Add(name, value.As<long[]>()),
            JsonArray => () => all.Add(name, value.As<double[]>()),
            _ when isText => () => all.Add(name, value.As<string>()),
            _ when isWhole => () => all.Add(name, value.As<long>()),
            _ when value.GetValueKind() == JsonValueKind.Number => () => all.Add(name, value.As<double>()),
            _ => () => all.Add(name, value.As<bool>()),
        };
        add();
    }
}
