using System.Collections;

namespace Ecsd;

/// <summary>
/// What each <c>$name</c> stands for in a command's expressions:
/// <c>new Parameters { { "dt", 0.016f }, { "me", hero } }</c>. The values are copied.
/// </summary>
public sealed class Parameters : IEnumerable<string>
{
    private readonly List<Parameter> _list = [];

    /// <summary>A number, bool, enum or handle. A struct of numbers of one type is a vector.</summary>
    public void Add<T>(string name, T value) where T : unmanaged
    {
        if (typeof(T).IsEnum)
        {
            Add(name, NameOf(value));
            return;
        }
        Shape shape = Shape.Of<T>();
        bool isVector = shape.Leaves is not [{ Path: "" }];
        _list.Add(new(name, Values.OfOne(value), TypeOf(shape, name), isVector));
    }

    /// <summary>A list of such values.</summary>
    public void Add<T>(string name, IEnumerable<T> values) where T : unmanaged
    {
        if (typeof(T).IsEnum)
        {
            Add(name, values.Select(NameOf));
            return;
        }
        Shape shape = Shape.Of<T>();
        Values copy = Values.Borrow<T>(values.ToArray());
        _list.Add(new(name, copy, TypeOf(shape, name), IsList: true, shape.Leaves.Length));
    }

    /// <summary>A text, or the name of an entity or of an enum's value.</summary>
    public void Add(string name, string text) =>
        _list.Add(new(name, Values.OfText(text), Type: null, IsList: false));

    /// <summary>A list of texts.</summary>
    public void Add(string name, IEnumerable<string> texts) =>
        _list.Add(new(name, Values.OfTexts(texts), Type: null, IsList: true));

    /// <summary>The parameters' names.</summary>
    public IEnumerator<string> GetEnumerator() => _list.Select(each => each.Name).GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <summary>One parameter that is in both counts once. The server refuses two of a name.</summary>
    internal static Parameter[] Join(Parameter[]? earlier, Parameters? more) =>
        more == null ? earlier ?? [] : [.. (earlier ?? []).Union(more._list)];

    private static string NameOf<T>(T member) where T : unmanaged =>
        member.ToString().Replace(",", "", StringComparison.Ordinal);

    private static FieldType TypeOf(Shape shape, string name) =>
        shape.Leaves is [Leaf first, ..]
        && shape.Leaves.All(leaf => leaf.Type == first.Type)
        && shape.Size == shape.Leaves.Length * FieldDescription.SizeOf(first.Type)
            ? first.Type
            : throw new ArgumentException(
                $"${name} cannot be a {shape.Name}: a vector has numbers of one type, and no padding");
}

/// <summary>Its type is null for text, and its width is the numbers in each vector of a list.</summary>
internal sealed record Parameter(
    string Name, Values Values, FieldType? Type, bool IsList, int Width = 1);
