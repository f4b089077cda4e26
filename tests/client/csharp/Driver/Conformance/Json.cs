using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;

namespace Driver;

/// <summary>The suite's forms of plain values.</summary>
internal static class Json
{
    private static readonly JsonSerializerOptions Options = new(JsonSerializerDefaults.Web)
    {
        Converters = { new JsonStringEnumConverter(), new HandleConverter() },
    };

    public static T As<T>(this JsonNode? node) => node.Deserialize<T>(Options)!;

    public static JsonNode? Of<T>(T value) => JsonSerializer.SerializeToNode(value, Options);

    public static JsonArray List(IEnumerable<JsonNode?> items) => new([.. items]);

    public static JsonObject Object(IEnumerable<(string Key, JsonNode? Value)> pairs) =>
        new(pairs.Select(pair => KeyValuePair.Create(pair.Key, pair.Value)));

    public static string? Text(this JsonNode call, string key) => (string?)call[key];

    public static int? Number(this JsonNode call, string key) => (int?)call[key];

    public static bool Flag(this JsonNode call, string key) => (bool?)call[key] ?? false;

    public static string[] Texts(this JsonNode? call, string key) => call?[key]?.As<string[]>() ?? [];

    public static string Word(Enum value) => JsonNamingPolicy.SnakeCaseLower.ConvertName($"{value}");

    private sealed class HandleConverter : JsonConverter<Entity>
    {
        public override Entity Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            Entity.Parse(reader.GetString() ?? "null");

        public override void Write(Utf8JsonWriter writer, Entity value, JsonSerializerOptions options) =>
            writer.WriteStringValue(value.IsNull ? null : value.ToString());
    }
}
