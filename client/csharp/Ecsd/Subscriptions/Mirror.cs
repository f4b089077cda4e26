namespace Ecsd;

/// <summary>
/// A local copy of a query's result, for a game to poll once a frame. It changes only inside
/// <see cref="Poll"/>, so its spans, columns and row numbers last until the next. Use it from one
/// thread at a time.
/// </summary>
public sealed class Mirror : Rows
{
    private readonly Watch _watch;
    private readonly Dictionary<Entity, int> _rowOf = [];
    private readonly ValueStore _ranking;

    /// <summary>For the rows that are being merged: where each goes.</summary>
    private readonly ValueStore _places;

    internal Mirror(Watch watch, BufferPool pool)
        : base(pool, isMirror: true)
    {
        _watch = watch;
        _ranking = new ValueStore(Handles.Width, pool);
        _places = new ValueStore(sizeof(int), pool);
        watch.IncludeColumns(this);
    }

    /// <summary>The moment that it shows. Null before the first poll, and while its parameters change.</summary>
    public WorldPosition? Position => _watch.Position;

    /// <summary>For a mirror with an order: its entities in that order.</summary>
    public ReadOnlySpan<Entity> Ranking => _ranking.As<Entity>();

    /// <summary>An entity's row, or -1 if it is not here.</summary>
    public int RowOf(Entity entity) => _rowOf.TryGetValue(entity, out int row) ? row : -1;

    /// <summary>Applies the updates that have arrived, and says whether there were any. It never waits.</summary>
    /// <param name="applied">Is told of each, after it is applied. The update lasts only for the call.</param>
    /// <exception cref="EcsdException">Its watch has ended. The rows stay as they were.</exception>
    public bool Poll(Action<WatchUpdate>? applied = null)
    {
        int count = 0;
        for (; count < WatchSubject.Window && _watch.TryTake() is { } update; count++)
        {
            using (update)
            {
                Apply(update);
                applied?.Invoke(update);
            }
        }
        return count > 0;
    }

    /// <inheritdoc cref="Watch.SetParametersAsync"/>
    public Task SetParametersAsync(Parameters parameters, CancellationToken cancellation = default) =>
        _watch.SetParametersAsync(parameters, cancellation);

    private protected override void Release()
    {
        _watch.Dispose();
        _ranking.Release();
        _places.Release();
        base.Release();
    }

    private void Apply(WatchUpdate update)
    {
        if (update.Reset)
        {
            // A migration may have changed the columns.
            AllColumns.ForEach(column => column.Release());
            AllColumns.Clear();
            Handles.Clear();
            _rowOf.Clear();
        }
        foreach (Entity entity in update.Removed.Entities)
        {
            Remove(entity);
        }
        Merge(update.Added);
        Merge(update.Changed);
        _ranking.Clear();
        _ranking.AddRange(update.Ranking);
    }

    private void Remove(Entity entity)
    {
        if (!_rowOf.Remove(entity, out int row))
        {
            return;
        }
        Handles.Remove(row);
        foreach (RowColumn column in AllColumns)
        {
            column.Remove(row);
        }
        if (row < Count)
        {
            _rowOf[Entities[row]] = row;
        }
    }

    private void Merge(Rows news)
    {
        _places.Clear();
        _places.PadTo(news.Count);
        Span<int> places = _places.As<int>();
        ReadOnlySpan<Entity> entities = news.Entities;
        for (int i = 0; i < entities.Length; i++)
        {
            if (!_rowOf.TryGetValue(entities[i], out places[i]))
            {
                _rowOf[entities[i]] = places[i] = Count;
                Handles.AddRange(entities.Slice(i, 1));
            }
        }
        PadColumns();
        foreach (RowColumn column in news.AllColumns)
        {
            ColumnOf(column.Component).Merge(column, places);
        }
    }
}
