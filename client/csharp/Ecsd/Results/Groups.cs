using Google.FlatBuffers;

namespace Ecsd;

/// <summary>The result of an aggregate, in the order of its keys.</summary>
public sealed class Groups
{
    private readonly List<RowColumn> _columns = [];

    internal Groups() { }

    /// <summary>How many groups there are.</summary>
    public int Count { get; private set; }

    /// <summary>The keys, and then the aggregates.</summary>
    public IReadOnlyList<RowColumn> Columns => _columns;

    /// <summary>A column by its <c>as</c> name, or else by its own text.</summary>
    public RowColumn this[string name] =>
        _columns.Find(column => column.Component.Name == name)
        ?? throw new KeyNotFoundException(
            $"there is no column {name}, only {string.Join(", ", _columns.Select(c => c.Component))}");

    internal void Add(int count, Wire.Groups part)
    {
        ByteBuffer frame = part.ByteBuffer;
        for (int i = 0; i < part.ColumnsLength; i++)
        {
            Wire.GroupColumn column = part.Columns(i)!.Value;
            if (i == _columns.Count)
            {
                _columns.Add(new RowColumn(Describe(column), BufferPool.None));
            }
            _columns[i].Add(
                count, frame.View<byte>(column.GetDataBytes()),
                frame.View<uint>(column.GetOffsetsBytes()), frame.View<byte>(column.GetPresentBytes()));
        }
        Count += count;
    }

    private static ComponentDescription Describe(Wire.GroupColumn column) =>
        column.Text
            ? new(column.Name, ComponentKind.Text)
            : new(column.Name, ComponentKind.Value, new("", (FieldType)column.Type, column.Enumeration));
}
