using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Ecsd;

/// <summary>How a C# value lies in memory.</summary>
/// <remarks>
/// Marshal.OffsetOf describes a marshalled copy, in which a bool has four bytes, and IL2CPP cannot
/// emit code that takes a field's address. So offsets are measured: bytes are read as the type,
/// and reflection shows which of them reach each field.
/// </remarks>
internal sealed class Shape
{
    /// <summary>In the order of <see cref="FieldType"/>.</summary>
    private static readonly Type[] LeafTypes =
    [
        typeof(bool),
        typeof(sbyte),
        typeof(byte),
        typeof(short),
        typeof(ushort),
        typeof(int),
        typeof(uint),
        typeof(long),
        typeof(ulong),
        typeof(float),
        typeof(double),
        typeof(Entity),
    ];

    private readonly Func<byte[], object> _read;

    private Shape(Type type, int size, Func<byte[], object> read)
    {
        _read = read;
        Name = type.Name;
        Component = EcsdComponentAttribute.NameOf(type);
        Size = size;
        Leaves = [.. LeavesOf(type, "", whole => whole).OrderBy(leaf => leaf.Offset)];
    }

    public string Name { get; }

    public string Component { get; }

    public int Size { get; }

    public Leaf[] Leaves { get; }

    public static unsafe Shape Of<T>() where T : unmanaged =>
        Cache<T>.Shape ??= new Shape(typeof(T), sizeof(T), bytes => MemoryMarshal.Read<T>(bytes));

    public static string NameOf(FieldType type) => LeafTypes[(int)type].Name;

    /// <summary>As the source has it: <c>X</c> for a property's field, and for Unity's m_X.</summary>
    private static string NameOf(FieldInfo field) => field.Name switch
    {
        ['<', .. string rest] => rest.Split('>')[0],
        ['m', '_', .. string rest] => rest,
        string plain => plain,
    };

    private static Dictionary<string, long> EnumValuesOf(Type type) =>
        type.GetFields(BindingFlags.Public | BindingFlags.Static).ToDictionary(
            member => member.Name,
            member => member.GetRawConstantValue() switch
            {
                ulong large => unchecked((long)large),
                var other => Convert.ToInt64(other, CultureInfo.InvariantCulture),
            });

    private IEnumerable<Leaf> LeavesOf(Type type, string path, Func<object, object> select)
    {
        int known = Array.IndexOf(LeafTypes, type.IsEnum ? Enum.GetUnderlyingType(type) : type);
        if (known >= 0)
        {
            var leafType = (FieldType)known;
            int offset = EndOf(select) - FieldDescription.SizeOf(leafType);
            return [new Leaf(path, leafType, offset, type.IsEnum ? EnumValuesOf(type) : null)];
        }
        if (type.IsPrimitive || type.IsPointer)
        {
            throw Failure.Raise(
                ErrorCode.LayoutMismatch,
                $"{Leaf.Join(Name, path).TrimEnd('.')} is a {type.Name}, which no schema has");
        }
        return type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
            .SelectMany(field => LeavesOf(
                field, Leaf.Join(path, NameOf(field)), whole => field.GetValue(select(whole))));
    }

    private IEnumerable<Leaf> LeavesOf(FieldInfo field, string path, Func<object, object> select)
    {
        IEnumerable<Leaf> leaves = LeavesOf(field.FieldType, path, select);
        if (field.GetCustomAttribute<FixedBufferAttribute>() is not { } buffer)
        {
            return leaves;
        }
        // A fixed buffer is a struct that declares only its first item.
        Leaf first = leaves.Single();
        return Enumerable.Range(0, buffer.Length).Select(index => first with
        {
            Path = $"{path}[{index}]",
            Offset = first.Offset + (index * FieldDescription.SizeOf(first.Type)),
        });
    }

    /// <summary>The first offset from which filling the bytes leaves a field at zero.</summary>
    private int EndOf(Func<object, object> select)
    {
        object zero = select(_read(new byte[Size]));
        (int inside, int beyond) = (0, Size);
        while (beyond - inside > 1)
        {
            int middle = (inside + beyond) / 2;
            byte[] bytes = new byte[Size];
            bytes.AsSpan(middle).Fill(1);
            (inside, beyond) = zero.Equals(select(_read(bytes))) ? (inside, middle) : (middle, beyond);
        }
        return beyond;
    }

    private static class Cache<T>
    {
        public static Shape? Shape { get; set; }
    }
}
