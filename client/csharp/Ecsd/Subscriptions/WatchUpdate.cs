namespace Ecsd;

/// <summary>Why an entity has left a watch.</summary>
public enum Departure
{
    /// <summary>It was despawned, by a request or in a cascade.</summary>
    Despawned = Wire.WatchEvent.Despawned,

    /// <summary>Its time to live ran out.</summary>
    Expired = Wire.WatchEvent.Expired,

    /// <summary>It is alive, but no longer matches.</summary>
    Unmatched = Wire.WatchEvent.Unmatched,
}

/// <summary>
/// All that changed between two moments. Apply <see cref="Reset"/>, <see cref="Removed"/>,
/// <see cref="Added"/> and <see cref="Changed"/> in that order. Disposing of it lets later
/// updates use its memory.
/// </summary>
public sealed class WatchUpdate : IDisposable
{
    private readonly ValueStore _reasons;
    private readonly ValueStore _cascadeFrom;

    internal WatchUpdate(BufferPool pool, bool reset)
    {
        Reset = reset;
        Removed = new Rows(pool);
        Added = new Rows(pool);
        Changed = new Rows(pool);
        _reasons = new ValueStore(sizeof(Departure), pool);
        _cascadeFrom = new ValueStore(Removed.Handles.Width, pool);
        Order = new ValueStore(Removed.Handles.Width, pool);
    }

    /// <summary>Where to resume after it.</summary>
    public WorldPosition Position { get; internal set; }

    /// <summary>Its parameters have since been replaced, so resuming from it gives a reset.</summary>
    public bool Outdated => Position.Epoch == 0;

    /// <summary>Forget every entity, because all the matches are now added.</summary>
    public bool Reset { get; }

    /// <summary>The entities that have left, with their last values if those were asked for.</summary>
    public Rows Removed { get; }

    /// <summary>For each row of <see cref="Removed"/>: why.</summary>
    public ReadOnlySpan<Departure> Reasons => _reasons.As<Departure>();

    /// <summary>For each row of <see cref="Removed"/>: the entity that took it along, or null.</summary>
    public ReadOnlySpan<Entity> CascadeFrom => _cascadeFrom.As<Entity>();

    /// <summary>The entities that now match, with all that was selected.</summary>
    public Rows Added { get; }

    /// <summary>The others that changed. <see cref="RowColumn.Changed"/> says in what.</summary>
    public Rows Changed { get; }

    /// <summary>For a watch with an order: all of its entities, in that order.</summary>
    public ReadOnlySpan<Entity> Ranking => Order.As<Entity>();

    internal ValueStore Order { get; }

    /// <inheritdoc/>
    public void Dispose()
    {
        Removed.Dispose();
        Added.Dispose();
        Changed.Dispose();
        _reasons.Release();
        _cascadeFrom.Release();
        Order.Release();
    }

    /// <summary>Explains the rows that have been added to <see cref="Removed"/> since the last call.</summary>
    internal void Explain(Departure reason, ReadOnlySpan<Entity> causes)
    {
        int first = _reasons.Count;
        _reasons.PadTo(Removed.Count);
        _reasons.As<Departure>()[first..].Fill(reason);
        _cascadeFrom.AddRange(causes);
        _cascadeFrom.PadTo(Removed.Count);
    }
}
