using System.Runtime.InteropServices;

namespace Ecsd;

/// <summary>
/// The entities that a command works on. Give a handle, a name, an array or a list of either,
/// <see cref="Rows"/>, or a <see cref="Ecsd.Filter"/>.
/// </summary>
public sealed class Targets
{
    private Targets(Values listed) => Listed = listed;

    private Targets(Filter filter) => Filter = filter;

    /// <summary>Handles or, if their width is variable, names.</summary>
    internal Values? Listed { get; }

    internal Filter? Filter { get; }

    /// <summary>One entity.</summary>
    public static implicit operator Targets(Entity entity) => new(Values.OfOne(entity));

    /// <summary>The array is borrowed until the request's task has ended.</summary>
    public static implicit operator Targets(Entity[] entities) =>
        new(Values.Borrow<Entity>(entities ?? throw new ArgumentNullException(nameof(entities))));

    /// <summary>The memory is borrowed until the request's task has ended.</summary>
    public static implicit operator Targets(ReadOnlyMemory<Entity> entities) =>
        new(Values.Borrow(entities));

    /// <summary>The list is copied.</summary>
    public static implicit operator Targets(List<Entity> entities) => entities.ToArray();

    /// <summary>The entity that has this name.</summary>
    public static implicit operator Targets(string name) => new(Values.OfTexts([name]));

    /// <summary>The entities that have these names.</summary>
    public static implicit operator Targets(string[] names) => new(Values.OfTexts(names));

    /// <summary>The entities that have these names.</summary>
    public static implicit operator Targets(List<string> names) => new(Values.OfTexts(names));

    /// <summary>The rows are borrowed until the request's task has ended.</summary>
    public static implicit operator Targets(Rows rows) => new(rows.StableHandles);

    /// <summary>Its matches. They have no order, so a column must have one value for all.</summary>
    public static implicit operator Targets(Filter filter) =>
        new(filter ?? throw new ArgumentNullException(nameof(filter)));

    /// <summary>The same entities, in memory that is not borrowed.</summary>
    internal Targets Copy() =>
        Listed is { Width: not Values.Variable } handles
            ? MemoryMarshal.Cast<byte, Entity>(handles.Data).ToArray()
            : this;
}
