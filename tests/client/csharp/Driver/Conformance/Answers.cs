using System.Text.Json.Nodes;

namespace Driver;

/// <summary>The client's results, as the suite expects them.</summary>
internal static class Answers
{
    public static JsonObject Of(Applied applied) =>
        new() { ["count"] = applied.Count, ["skipped"] = Of(applied.Skipped) };

    public static JsonObject Of(long count) => new() { ["count"] = count };

    public static JsonObject Of(Entity entity) => new() { ["entity"] = Json.Of(entity) };

    public static JsonObject Of(Rows rows, JsonNode call) =>
        new() { ["rows"] = List(rows, call.Flag("with_names")), ["skipped"] = Of(rows.Skipped) };

    public static JsonObject Popped(Rows rows, JsonNode call) =>
        new() { ["elements"] = Codec.For(call.Collection()).Read(rows[call.Collection()], 0) };

    public static JsonObject Of(LogLine line) =>
        new() { ["level"] = Json.Word(line.Level), ["source"] = line.Source, ["text"] = line.Text };

    public static JsonObject Of(Groups groups) => new()
    {
        ["groups"] = Json.List(Enumerable.Range(0, groups.Count).Select(row => Json.Object(
            groups.Columns.Where(column => column.Has(row))
                .Select(column => (column.Component.Name, Cell(column, row)))))),
    };

    public static JsonObject Of(WatchUpdate update) => new()
    {
        ["reset"] = update.Reset,
        ["position"] = update.Position.ToString(),
        ["removed"] = Json.List(Enumerable.Range(0, update.Removed.Count).Select(row => new JsonObject
        {
            ["entity"] = Json.Of(update.Removed.Entities[row]),
            ["why"] = Json.Word(update.Reasons[row]),
        })),
        ["added"] = List(update.Added),
        ["changed"] = List(update.Changed, areChanges: true),
        ["ranking"] = Json.Of(update.Ranking.ToArray()),
    };

    public static JsonArray List(Rows rows, bool withNames = false, bool areChanges = false) =>
        Json.List(Enumerable.Range(0, rows.Count).Select(row =>
        {
            JsonObject shown = Of(rows.Entities[row]);
            foreach (RowColumn column in rows.Columns.Where(
                column => areChanges ? column.Changed(row) : column.Has(row)))
            {
                string name = column.Component.Name.Split('.')[^1];
                shown[name] = column.Has(row) ? Codec.For(name).Read(column, row) : null;
            }
            if (withNames)
            {
                shown["name"] = rows.Name(row);
            }
            return shown;
        }));

    private static JsonArray Of(IEnumerable<SkippedTarget> skipped) =>
        Json.List(skipped.Select(
            each => new JsonObject { ["index"] = each.Index, ["reason"] = Json.Word(each.Reason) }));

    private static JsonNode? Cell(RowColumn column, int row) => column.Component.Layout switch
    {
        null => column.Text(row),
        { EnumValues: { } values } => values.Single(each => each.Value == column.Span<byte>()[row]).Key,
        { Type: FieldType.Bool } => column.Span<bool>()[row],
        { Type: FieldType.Uint8 } => column.Span<byte>()[row],
        { Type: FieldType.Int32 } => column.Span<int>()[row],
        { Type: FieldType.Uint32 } => column.Span<uint>()[row],
        { Type: FieldType.Int64 } => column.Span<long>()[row],
        { Type: FieldType.Uint64 } => column.Span<ulong>()[row],
        { Type: FieldType.Float32 } => column.Span<float>()[row],
        { Type: FieldType.Float64 } => column.Span<double>()[row],
        _ => Json.Of(column.Span<Entity>()[row]),
    };
}
