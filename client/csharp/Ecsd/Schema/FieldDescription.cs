namespace Ecsd;

#pragma warning disable CS1591, CA1720 // The protocol's names for its types.
public enum FieldType
{
    Bool, Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float32, Float64, Handle, Struct,
}
#pragma warning restore CS1591, CA1720

/// <summary>A field of a struct, a whole struct, or an element of a collection.</summary>
public sealed class FieldDescription
{
    private static readonly int[] Sizes = [1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8];

    internal FieldDescription(string name, FieldType type, Wire.EnumType? enumeration = null)
    {
        Name = name;
        Type = type;
        Size = SizeOf(type);
        EnumValues = enumeration is not { } known
            ? null
            : Vectors.ToList(known.ValuesLength, index => known.Values(index)!.Value)
                .ToDictionary(value => value.Name, value => value.Value);
    }

    internal FieldDescription(string name, int size, IReadOnlyList<FieldDescription> fields)
    {
        Name = name;
        Type = FieldType.Struct;
        Size = size;
        Fields = fields;
    }

    /// <summary>Its name in the schema.</summary>
    public string Name { get; }

    /// <summary>Its type or, for a fixed array, the type of an item.</summary>
    public FieldType Type { get; }

    /// <summary>The bytes of one value of that type.</summary>
    public int Size { get; }

    /// <summary>Where it starts in the struct that holds it.</summary>
    public int Offset { get; private set; }

    /// <summary>The length of a fixed array, or 0 for a single value.</summary>
    public int Length { get; private set; }

    /// <summary>A struct's fields, in the order of their offsets.</summary>
    public IReadOnlyList<FieldDescription> Fields { get; } = [];

    /// <summary>An enum's values by name. Null for any other type.</summary>
    public IReadOnlyDictionary<string, long>? EnumValues { get; }

    internal static int SizeOf(FieldType type) =>
        type < FieldType.Struct ? Sizes[(int)type] : throw Failure.Malformed("an unknown type");

    /// <summary>It can hold only those of its owner's structs that have been read.</summary>
    internal static FieldDescription Read(
        Wire.Field field, Wire.Component owner, List<FieldDescription> structs)
    {
        FieldDescription read = field.Type == Wire.FieldType.Struct
            ? new(field.Name, structs[field.StructIndex].Size, structs[field.StructIndex].Fields)
            : new(field.Name, (FieldType)field.Type,
                field.EnumIndex < 0 ? null : owner.Enums(field.EnumIndex));
        read.Offset = checked((int)field.Offset);
        read.Length = checked((int)field.Length);
        return read;
    }

    /// <summary>Every number, bool and handle in it, with paths such as <c>min.x</c>.</summary>
    internal IEnumerable<Leaf> Leaves(string path = "", int offset = 0) =>
        Enumerable.Range(0, Math.Max(Length, 1)).SelectMany(index =>
        {
            string item = Length == 0 ? path : $"{path}[{index}]";
            int start = offset + (index * Size);
            return Type == FieldType.Struct
                ? Fields.SelectMany(
                    field => field.Leaves(Leaf.Join(item, field.Name), start + field.Offset))
                : [new Leaf(item, Type, start, EnumValues)];
        });
}

/// <summary>A number, bool or handle somewhere in a value.</summary>
internal sealed record Leaf(
    string Path, FieldType Type, int Offset, IReadOnlyDictionary<string, long>? EnumValues)
{
    public static string Join(string path, string name) => path == "" ? name : $"{path}.{name}";
}
