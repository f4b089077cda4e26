namespace Ecsd;

#pragma warning disable CS1591 // docs/reference/schema.md explains them.
public enum ComponentKind { Tag, Value, Text, Collection, Document, Template }

public enum CollectionKind { Queue, FixedRing, FixedList, List, ArrayRing }
#pragma warning restore CS1591

/// <summary>A component or a template, as the server has it.</summary>
public sealed class ComponentDescription
{
    private readonly HashSet<(Shape, string)> _checked = [];

    /// <summary>For a column that is of no component, such as an aggregate.</summary>
    internal ComponentDescription(string name, ComponentKind kind, FieldDescription? layout = null)
    {
        Name = name;
        Kind = kind;
        Layout = layout;
    }

    internal ComponentDescription(Wire.Component component)
    {
        Name = component.Name ?? throw Failure.Malformed("a component with no name");
        Kind = (ComponentKind)component.Kind;
        Id = component.Ref!.Value.Id;
        Revision = component.Ref!.Value.Revision;
        Collection = Kind == ComponentKind.Collection ? (CollectionKind)component.Collection : null;
        Capacity = checked((int)component.Capacity);
        if (Kind > ComponentKind.Template || Collection > CollectionKind.ArrayRing)
        {
            throw Failure.Malformed($"an unknown kind of component for {Name}");
        }

        var structs = new List<FieldDescription>();
        while (structs.Count < component.StructsLength)
        {
            Wire.StructType type = component.Structs(structs.Count)!.Value;
            structs.Add(new(type.Name, checked((int)type.Size), Vectors.ToList(
                type.FieldsLength,
                index => FieldDescription.Read(type.Fields(index)!.Value, component, structs))));
        }
        Layout = Kind switch
        {
            ComponentKind.Value => structs[^1],
            ComponentKind.Collection =>
                FieldDescription.Read(component.Element!.Value, component, structs),
            _ => null,
        };
    }

    /// <summary>Its full name, such as <c>game.Position</c>.</summary>
    public string Name { get; }

    /// <summary>What its values are.</summary>
    public ComponentKind Kind { get; }

    /// <summary>A value's struct, or a collection's element. Null for the other kinds.</summary>
    public FieldDescription? Layout { get; }

    /// <summary>Null unless it is a collection.</summary>
    public CollectionKind? Collection { get; }

    /// <summary>The size of a fixed collection, or the default length of an array ring.</summary>
    public int Capacity { get; }

    internal uint Id { get; }

    internal uint Revision { get; }

    /// <summary>This client has known it with another layout.</summary>
    internal bool WasMigrated { get; set; }

    /// <summary>The program has not asked for a description since that migration.</summary>
    internal bool IsNews { get; set; }

    internal int Width => Kind switch
    {
        ComponentKind.Value => Layout!.Size,
        ComponentKind.Tag => 0,
        _ => Values.Variable,
    };

    /// <summary>Its full name.</summary>
    public override string ToString() => Name;

    internal void Require(ComponentKind kind)
    {
        if (Kind != kind)
        {
            throw Mismatch($"its kind is {Kind}, but it is used as {kind}");
        }
    }

    /// <summary>Refuses a type that differs from the layout, or from one field of it.</summary>
    internal void Require(Shape shape, string field = "")
    {
        lock (_checked)
        {
            if (!_checked.Contains((shape, field)))
            {
                if (LayoutCheck.Compare(shape, this, field) is { } difference)
                {
                    throw Mismatch(difference);
                }
                _checked.Add((shape, field));
            }
        }
    }

    private EcsdException Mismatch(string difference) =>
        WasMigrated
            ? Failure.Raise(ErrorCode.SchemaChanged, $"{Name} has been migrated: {difference}")
            : Failure.Raise(ErrorCode.LayoutMismatch, $"{Name} does not match: {difference}");
}
