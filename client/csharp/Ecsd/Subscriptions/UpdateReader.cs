namespace Ecsd;

/// <summary>Joins the frames of one watch, on one socket, into its updates.</summary>
internal sealed class UpdateReader(Selection selection, Request start, BufferPool pool)
{
    private readonly Shape?[] _shapes = [.. selection.Columns.Select(name => name.Shape)];
    private readonly ComponentDescription[] _selected = [.. selection.Columns.Select(start.Describe)];
    private readonly Dictionary<uint, ComponentDescription> _byId = start.ComponentsById();
    private readonly ValueStore _ranking = new(FieldDescription.SizeOf(FieldType.Handle), pool);
    private WatchUpdate? _update;

    /// <summary>Takes the frame's descriptions. Gives the reason if the watch cannot go on with them.</summary>
    public Failure? Learn(Wire.WatchUpdate frame)
    {
        for (int i = 0; i < frame.DescriptionsLength; i++)
        {
            var component = new ComponentDescription(frame.Descriptions(i)!.Value);
            _byId[component.Id] = component;
            if (Select(component) is { } failure)
            {
                return failure;
            }
        }
        return null;
    }

    /// <summary>Gives the update, once this is its last frame.</summary>
    public WatchUpdate? Add(Wire.WatchUpdate frame)
    {
        WatchUpdate update = _update ?? new WatchUpdate(pool, frame.Reset);
        for (int i = 0; i < frame.PartsLength; i++)
        {
            Add(frame.Parts(i)!.Value, update);
        }
        _update = frame.More ? update : null;
        if (frame.More)
        {
            return null;
        }
        Include(update.Removed);
        Include(update.Added);
        Include(update.Changed);
        // An absent ranking is the last one again, which it cannot be if an entity has left.
        if (frame.RankingLength > 0 || update.Reset || update.Removed.Count > 0)
        {
            _ranking.Clear();
            _ranking.AddRange(Vectors.Handles(frame.Ranking(0), frame.RankingLength));
        }
        update.Order.AddRange(_ranking.Count, _ranking.Data);
        return update;
    }

    private void Include(Rows rows) => rows.Include(_selected, selection.Names, selection.Ttls);

    private Failure? Select(ComponentDescription component)
    {
        int index = Array.FindIndex(_selected, each => each.Name == component.Name);
        if (index < 0)
        {
            return selection.Others
                ? null
                : new(ErrorCode.SchemaChanged, $"a watched component has been renamed to {component}");
        }
        component.WasMigrated = _selected[index].WasMigrated || _selected[index].Id != component.Id;
        _selected[index] = component;
        try
        {
            if (_shapes[index] is { } shape)
            {
                component.Require(shape);
            }
            return null;
        }
        catch (SchemaException error)
        {
            return error.Failure;
        }
    }

    private void Add(Wire.WatchPart part, WatchUpdate update)
    {
        Wire.Rows rows = part.Rows!.Value;
        switch (part.Event)
        {
            case Wire.WatchEvent.Entered:
                update.Added.Add(rows, _byId, selection.Names, selection.Ttls);
                break;
            case Wire.WatchEvent.Changed:
                update.Changed.Add(rows, _byId, part.Names, part.Ttls);
                break;
            case Wire.WatchEvent.Despawned or Wire.WatchEvent.Expired or Wire.WatchEvent.Unmatched:
                update.Removed.Add(rows, _byId, names: false, ttls: false);
                update.Explain((Departure)part.Event, Vectors.Handles(part.CascadeFrom(0), part.CascadeFromLength));
                break;
            default:
                throw Failure.Malformed("an unknown watch event");
        }
    }
}
