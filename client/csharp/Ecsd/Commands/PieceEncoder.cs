using Google.FlatBuffers;

namespace Ecsd;

/// <summary>Writes the parts of one piece of a command into a frame.</summary>
internal sealed class PieceEncoder(
    FlatBufferBuilder builder, Piece piece, Dictionary<string, ComponentDescription> components)
{
    private readonly Command _command = piece.Command;

    public FlatBufferBuilder Builder => builder;

    public uint Count => (uint)piece.Count;

    public Wire.Target TargetKind => _command.Targets!.Listed switch
    {
        null => Wire.Target.Filter,
        { Width: Values.Variable } => Wire.Target.Strings,
        _ => Wire.Target.HandleList,
    };

    public Offset<Wire.Command> Encode()
    {
        VectorOffset parameters = Tables(_command.Parameters, Parameter);
        return Wire.Command.CreateCommand(builder, _command.Action, _command.Encode(this), parameters);
    }

    public int Target() => TargetKind switch
    {
        Wire.Target.Filter => Filter(_command.Targets!.Filter).Value,
        Wire.Target.Strings => Strings(_command.Targets!.Listed!).Value,
        _ => Wire.HandleList.CreateHandleList(builder, Structs(_command.Targets!.Listed!)).Value,
    };

    public Offset<Wire.Strings> Names() => _command.Names is { } names ? Strings(names) : default;

    public Offset<Wire.Filter> Filter() => Filter(_command.Filter);

    public VectorOffset Columns() => Tables(_command.Columns, Column);

    public Offset<Wire.Column> Column() => Column(_command.Columns[0]);

    public VectorOffset Components() => References(_command.Components);

    public StringOffset Text(string? text) => builder.CreateString(text);

    /// <summary>A list with one number, which is for every target.</summary>
    public VectorOffset Number(long number) => builder.CreateVector(Values.OfOne(number).Data, 8);

    /// <summary>A struct, which must be written inside the table that holds it.</summary>
    public Offset<Wire.ComponentRef> Reference(ComponentName name)
    {
        ComponentDescription component = components[name.ToString()];
        return Wire.ComponentRef.CreateComponentRef(builder, component.Id, component.Revision);
    }

    public Offset<Wire.Selection> Selection() =>
        _command.Selection is not { } selection
            ? default
            : Wire.Selection.CreateSelection(
                builder, References(selection.Required), References(selection.Optionals),
                selection.Others, selection.Names, selection.Ttls, Tables(selection.Ranges, Range));

    private Offset<Wire.ElementRange> Range(ElementRange range)
    {
        Wire.ElementRange.StartElementRange(builder);
        Wire.ElementRange.AddComponent(builder, Reference(range.Collection));
        Wire.ElementRange.AddFirst(builder, range.First);
        Wire.ElementRange.AddCount(builder, range.Count);
        return Wire.ElementRange.EndElementRange(builder);
    }

    private Offset<Wire.Filter> Filter(Filter? filter) =>
        filter == null
            ? default
            : Wire.Filter.CreateFilter(
                builder, References(filter.AllOf), References(filter.NoneOf), Text(filter.Condition));

    private Offset<Wire.Column> Column(Column column)
    {
        (VectorOffset data, VectorOffset offsets) =
            column.IsUniform ? Data(column.Values, 0, column.Values.Count) : Share(column.Values);
        StringOffset path = Text(column.Path);
        VectorOffset capacities = column.Capacities switch
        {
            null => default,
            { Count: 1 } forAll => builder.CreateVector(forAll.Data, forAll.Width),
            { } forEach => Structs(forEach),
        };
        Wire.Column.StartColumn(builder);
        Wire.Column.AddComponent(builder, Reference(column.Component));
        Wire.Column.AddData(builder, data);
        Wire.Column.AddOffsets(builder, offsets);
        Wire.Column.AddField(builder, path);
        Wire.Column.AddUniform(builder, column.IsUniform);
        Wire.Column.AddCapacities(builder, capacities);
        return Wire.Column.EndColumn(builder);
    }

    private Offset<Wire.Parameter> Parameter(Parameter parameter)
    {
        (VectorOffset data, VectorOffset offsets) = Data(parameter.Values, 0, parameter.Values.Count);
        return Wire.Parameter.CreateParameter(
            builder, Text(parameter.Name), (Wire.FieldType)parameter.Type.GetValueOrDefault(),
            text: parameter.Type == null, parameter.IsList, (uint)parameter.Width, data, offsets);
    }

    private Offset<Wire.Strings> Strings(Values texts)
    {
        (VectorOffset data, VectorOffset offsets) = Share(texts);
        return Wire.Strings.CreateStrings(builder, data, offsets);
    }

    private VectorOffset Structs(Values list) =>
        builder.CreateVector(
            list.Data.Slice(piece.First * list.Width, piece.Count * list.Width), list.Width);

    /// <summary>This piece's entries of a list. A command without rows is never cut.</summary>
    private (VectorOffset Data, VectorOffset Offsets) Share(Values list) =>
        _command.Rows == null ? Data(list, 0, list.Count) : Data(list, piece.First, piece.Count);

    private (VectorOffset Data, VectorOffset Offsets) Data(Values list, int first, int count)
    {
        if (list.Width != Values.Variable)
        {
            ReadOnlySpan<byte> all = list.Data.Slice(first * list.Width, count * list.Width);
            return (builder.CreateVector(all, 1), default);
        }
        uint[] offsets = new uint[count + 1];
        for (int i = 0; i < count; i++)
        {
            offsets[i + 1] = offsets[i] + (uint)list[first + i].Length;
        }
        builder.StartVector(1, (int)offsets[count], sizeof(long));
        for (int i = count - 1; i >= 0; i--)
        {
            builder.Prepend(list[first + i]);
        }
        return (builder.EndVector(), Wire.Column.CreateOffsetsVectorBlock(builder, offsets));
    }

    private VectorOffset References(ComponentName[] names)
    {
        Wire.Filter.StartAllOfVector(builder, names.Length);
        for (int i = names.Length - 1; i >= 0; i--)
        {
            Reference(names[i]);
        }
        return builder.EndVector();
    }

    private VectorOffset Tables<T, TTable>(T[] items, Func<T, Offset<TTable>> encode)
        where TTable : struct =>
        items.Length == 0 ? default : builder.CreateVectorOfTables(items.Select(encode).ToArray());
}
