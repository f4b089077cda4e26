using Google.FlatBuffers;

namespace Ecsd;

/// <summary>
/// What to write to one component: one value for every target or, from the methods that end in
/// <c>Each</c>, a value for each. An array of structs is borrowed until the request's task has ended.
/// </summary>
public sealed class Column
{
    private readonly ComponentKind _kind;
    private readonly Shape? _shape;

    /// <summary>The description that its values were read with, if they were.</summary>
    private ComponentDescription? _source;

    private Column(
        ComponentName component, ComponentKind kind, Values values, bool isUniform, Shape? shape = null)
    {
        Component = component.ToString();
        _kind = kind;
        Values = values;
        IsUniform = isUniform;
        _shape = shape;
    }

    internal ComponentName Component { get; }

    internal Values Values { get; }

    internal bool IsUniform { get; }

    internal string? Path { get; private set; }

    /// <summary>For an array ring: one length for all, or one for each.</summary>
    internal Values? Capacities { get; private set; }

    /// <summary>Writes back what was read. Every row must have the whole component.</summary>
    public static implicit operator Column(RowColumn read)
    {
        Values Stable(ValueStore store) => read.IsMirrored ? store.Copy(BufferPool.None) : store;

        ComponentDescription source = read.Component;
        return read.IsWhole
            ? new Column(source.Name, source.Kind, Stable(read.Values), source.Kind == ComponentKind.Tag)
            {
                _source = source,
                Capacities = read.Capacities is { } capacities ? Stable(capacities) : null,
            }
            : throw new ArgumentException(
                $"some rows lack {source.Name} or part of it, so it cannot be written back");
    }

    /// <summary>A struct. The component is needed only if the type's name does not say.</summary>
    public static Column Of<T>(T value, ComponentName component = default) where T : unmanaged =>
        Shape.Of<T>().Leaves.Length == 0
            ? Tag(component.Or<T>())
            : new(component.Or<T>(), ComponentKind.Value, Values.OfOne(value), true, Shape.Of<T>());

    /// <summary>A struct for each target.</summary>
    public static Column Each<T>(ReadOnlyMemory<T> values, ComponentName component = default)
        where T : unmanaged =>
        new(component.Or<T>(), ComponentKind.Value, Values.Borrow(values), false, Shape.Of<T>());

    /// <summary>A struct for each target.</summary>
    public static Column Each<T>(T[] values, ComponentName component = default) where T : unmanaged =>
        Each(new ReadOnlyMemory<T>(values), component);

    /// <summary>A tag.</summary>
    public static Column Tag(ComponentName tag) => new(tag, ComponentKind.Tag, Values.OfText(""), true);

    /// <summary>One field of a struct, by a path such as <c>min.x</c>.</summary>
    public static Column Field<T>(ComponentName component, string path, T value) where T : unmanaged =>
        new(component, ComponentKind.Value, Values.OfOne(value), true, Shape.Of<T>()) { Path = path };

    /// <summary>One field of a struct, with a value for each target.</summary>
    public static Column FieldEach<T>(ComponentName component, string path, T[] values)
        where T : unmanaged =>
        new(component, ComponentKind.Value, Values.Borrow<T>(values), false, Shape.Of<T>())
        {
            Path = path,
        };

    /// <summary>A text.</summary>
    public static Column Text(ComponentName component, string text) =>
        new(component, ComponentKind.Text, Values.OfText(text), true);

    /// <summary>A text for each target.</summary>
    public static Column TextEach(ComponentName component, IEnumerable<string> texts) =>
        new(component, ComponentKind.Text, Values.OfTexts(texts), false);

    /// <summary>Elements of a collection, from the oldest.</summary>
    public static Column Elements<T>(ComponentName collection, params T[] elements)
        where T : unmanaged =>
        new(collection, ComponentKind.Collection, Values.Borrow<T>(elements), true, Shape.Of<T>());

    /// <summary>Elements for each target.</summary>
    public static Column ElementsEach<T>(ComponentName collection, IEnumerable<T[]> elements)
        where T : unmanaged =>
        new(collection, ComponentKind.Collection, Values.OfLists(elements), false, Shape.Of<T>());

    /// <summary>For a push or another edit: one element for each target.</summary>
    public static Column ElementEach<T>(ComponentName collection, T[] elements) where T : unmanaged =>
        new(collection, ComponentKind.Collection, Values.Borrow<T>(elements), false, Shape.Of<T>());

    /// <summary>A document, which is copied from a finished builder.</summary>
    public static Column Document(ComponentName component, FlatBufferBuilder finished) =>
        Document(component, finished.SizedByteArray());

    /// <summary>A document: a FlatBuffer with no size prefix.</summary>
    public static Column Document(ComponentName component, byte[] document) =>
        new(component, ComponentKind.Document, Values.Borrow<byte>(document), true);

    /// <summary>A document for each target.</summary>
    public static Column DocumentEach(ComponentName component, IEnumerable<byte[]> documents) =>
        new(component, ComponentKind.Document, Values.OfLists(documents), false);

    /// <summary>The same column, which also sets the length of an array ring.</summary>
    public Column WithCapacity(int capacity)
    {
        var copy = (Column)MemberwiseClone();
        copy.Capacities = Values.OfOne((uint)Counts.Checked(capacity));
        return copy;
    }

    /// <summary>Refuses values that the server would misread.</summary>
    internal void Check(ComponentDescription component)
    {
        if (_source != null && _source.Id != component.Id)
        {
            throw Failure.Raise(
                ErrorCode.SchemaChanged,
                $"{component} has been migrated since these rows were read; read them again");
        }
        component.Require(_kind);
        if (_shape != null)
        {
            component.Require(_shape, Path ?? "");
        }
        else if (_kind == ComponentKind.Document && _source == null && component.IsNews)
        {
            throw Failure.Raise(
                ErrorCode.SchemaChanged,
                $"{component} has been migrated, and this document may have its old layout; "
                    + "call DescribeAsync to go on");
        }
    }
}
