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
/// All that changed between two moments. Apply <see cref="Reset"/>, <see cref="Left"/>,
/// <see cref="Entered"/> and <see cref="Changed"/> in that order. Disposing of it lets later
/// updates use its memory.
/// </summary>
public sealed class WatchUpdate : IDisposable
{
    private readonly ValueStore _reasons;
    private readonly ValueStore _causes;

    internal WatchUpdate(BufferPool pool, bool reset)
    {
        Reset = reset;
        Left = new Rows(pool);
        Entered = new Rows(pool);
        Changed = new Rows(pool);
        _reasons = new ValueStore(sizeof(Departure), pool);
        _causes = new ValueStore(Left.Handles.Width, pool);
        Order = new ValueStore(Left.Handles.Width, pool);
    }

    /// <summary>Where to resume after it. The epoch is 0 if it is for parameters since replaced.</summary>
    public WorldPosition Position { get; internal set; }

    /// <summary>Forget every entity, because all the matches now enter.</summary>
    public bool Reset { get; }

    /// <summary>The entities that have left, with their last values if those were asked for.</summary>
    public Rows Left { get; }

    /// <summary>For each row of <see cref="Left"/>: why.</summary>
    public ReadOnlySpan<Departure> Reasons => _reasons.As<Departure>();

    /// <summary>For each row of <see cref="Left"/>: the entity that took it along, or null.</summary>
    public ReadOnlySpan<Entity> Causes => _causes.As<Entity>();

    /// <summary>The entities that now match, with all that was selected.</summary>
    public Rows Entered { get; }

    /// <summary>The others that changed. <see cref="RowColumn.Changed"/> says in what.</summary>
    public Rows Changed { get; }

    /// <summary>For a watch with an order: all of its entities, in that order.</summary>
    public ReadOnlySpan<Entity> Ranking => Order.As<Entity>();

    internal ValueStore Order { get; }

    /// <inheritdoc/>
    public void Dispose()
    {
        Left.Dispose();
        Entered.Dispose();
        Changed.Dispose();
        _reasons.Release();
        _causes.Release();
        Order.Release();
    }

    /// <summary>Explains the rows that have been added to <see cref="Left"/> since the last call.</summary>
    internal void Explain(Departure reason, ReadOnlySpan<Entity> causes)
    {
        int first = _reasons.Count;
        _reasons.PadTo(Left.Count);
        _reasons.As<Departure>()[first..].Fill(reason);
        _causes.AddRange(causes);
        _causes.PadTo(Left.Count);
    }
}
