using Google.FlatBuffers;

namespace Ecsd;

/// <summary>What stays the same through a watch's life, and the commands that ask for it.</summary>
internal sealed class WatchSubject(Targets targets, Selection selection, WatchOptions options)
{
    /// <summary>How many updates the server may send before one is taken.</summary>
    public const int Window = 2;

    private readonly Targets _targets = targets.Copy();
    private readonly bool _lastValues = options.LastValues;
    private readonly ulong _interval = (ulong)Microseconds.Of(options.Interval, nameof(options));
    private readonly long _limit = Counts.OrNone(options.Limit);
    private readonly string? _orderBy = (options.OrderBy == null) == (options.Limit == null)
        ? options.OrderBy
        : throw new ArgumentException("a watch takes an order and a limit together, or neither");

    public Selection Selection { get; } =
        selection ?? throw new ArgumentNullException(nameof(selection));

    public static Command Stop(uint id) =>
        new(Wire.Action.Unwatch, e => Wire.Unwatch.CreateUnwatch(e.Builder, id).Value);

    public static Command Change(uint id, Parameter[] parameters) =>
        new(Wire.Action.Rewatch, e => Wire.Rewatch.CreateRewatch(e.Builder, id).Value)
        {
            Parameters = parameters,
            Feature = Features.Rewatch,
        };

    public Command Start(uint id, Parameter[] parameters, bool skip, WorldPosition? resume) =>
        new(Wire.Action.Watch, e => Encode(e, id, skip, resume))
        {
            Targets = _targets,
            Selection = Selection,
            Parameters = parameters,
            Texts = [_orderBy],
            Feature = _orderBy == null ? null : Features.WatchOrder,
        };

    private int Encode(PieceEncoder e, uint id, bool skip, WorldPosition? resume)
    {
        FlatBufferBuilder builder = e.Builder;
        int target = e.Target();
        Offset<Wire.Selection> selection = e.Selection();
        StringOffset order = e.Text(_orderBy);
        Wire.Watch.StartWatch(builder);
        Wire.Watch.AddId(builder, id);
        Wire.Watch.AddTargetType(builder, e.TargetKind);
        Wire.Watch.AddTarget(builder, target);
        Wire.Watch.AddSelection(builder, selection);
        Wire.Watch.AddSkip(builder, skip);
        Wire.Watch.AddLastValues(builder, _lastValues);
        Wire.Watch.AddIntervalUs(builder, _interval);
        Wire.Watch.AddWindow(builder, Window);
        Wire.Watch.AddOrderBy(builder, order);
        Wire.Watch.AddLimit(builder, _limit);
        if (resume is (ulong epoch, ulong sequence))
        {
            Wire.Watch.AddResume(builder, Wire.Position.CreatePosition(builder, epoch, sequence));
        }
        return Wire.Watch.EndWatch(builder).Value;
    }
}
