namespace Ecsd;

/// <summary>
/// Says what to read: <c>Selection.Of&lt;Position&gt;().Optional("Label").WithNames()</c>. Each
/// method gives a new selection.
/// </summary>
public sealed class Selection
{
    private Selection() { }

    internal ComponentName[] Required { get; private set; } = [];

    internal ComponentName[] Optionals { get; private set; } = [];

    internal ElementRange[] Ranges { get; private set; } = [];

    internal bool Others { get; private set; }

    internal bool Names { get; private set; }

    internal bool Ttls { get; private set; }

    internal IEnumerable<ComponentName> Columns => Required.Concat(Optionals);

    /// <summary>Components that every row has. With none, only handles are read.</summary>
    public static Selection Of(params ComponentName[] components) => new Selection().With(components);

    /// <summary>Structs that every row has. They are checked before anything is read.</summary>
    public static Selection Of<T>() where T : unmanaged => new Selection().With<T>();

    /// <inheritdoc cref="Of{T}()"/>
    public static Selection Of<T1, T2>() where T1 : unmanaged where T2 : unmanaged =>
        Of<T1>().With<T2>();

    /// <inheritdoc cref="Of{T}()"/>
    public static Selection Of<T1, T2, T3>()
        where T1 : unmanaged where T2 : unmanaged where T3 : unmanaged => Of<T1, T2>().With<T3>();

    /// <summary>More components that every row has.</summary>
    public Selection With(params ComponentName[] components) =>
        Changed(copy => copy.Required = [.. Required, .. components]);

    /// <summary>One more struct that every row has.</summary>
    public Selection With<T>(ComponentName component = default) where T : unmanaged =>
        With(component.Or<T>());

    /// <summary>Components to read from the entities that have them.</summary>
    public Selection Optional(params ComponentName[] components) =>
        Changed(copy => copy.Optionals = [.. Optionals, .. components]);

    /// <summary>A struct to read from the entities that have it.</summary>
    public Selection Optional<T>(ComponentName component = default) where T : unmanaged =>
        Optional(component.Or<T>());

    /// <summary>Also every other component that the entities have.</summary>
    public Selection WithOthers() => Changed(copy => copy.Others = true);

    /// <summary>Also the entities' names.</summary>
    public Selection WithNames() => Changed(copy => copy.Names = true);

    /// <summary>Also the entities' times to live.</summary>
    public Selection WithTtls() => Changed(copy => copy.Ttls = true);

    /// <summary>Only some elements of a selected collection.</summary>
    /// <param name="collection">The collection.</param>
    /// <param name="first">From 0 for the oldest, or from -1 for the newest.</param>
    /// <param name="count">Null for all that follow.</param>
    public Selection Range(ComponentName collection, int first, int? count = null) =>
        Changed(copy => copy.Ranges = [.. Ranges, new(collection, first, Counts.OrNone(count))]);

    private Selection Changed(Action<Selection> change)
    {
        var copy = (Selection)MemberwiseClone();
        change(copy);
        return copy;
    }
}

internal sealed record ElementRange(ComponentName Collection, long First, long Count);
