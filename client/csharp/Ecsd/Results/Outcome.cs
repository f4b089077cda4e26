namespace Ecsd;

/// <summary>What a write did.</summary>
/// <param name="Count">How many targets it was applied to.</param>
/// <param name="Skipped">Those that a write with <c>skip</c> passed over.</param>
public sealed record Applied(long Count, IReadOnlyList<SkippedTarget> Skipped);

/// <summary>Gathers the parts of one command's result.</summary>
internal sealed class Outcome(BufferPool pool)
{
    private Rows? _rows;
    private Groups? _groups;
    private List<SkippedTarget>? _skipped;

    public long Count { get; set; }

    public Rows Rows => _rows ??= new Rows(pool);

    public Groups Groups => _groups ??= new Groups();

    public List<SkippedTarget> Skipped => _skipped ??= [];

    public List<ComponentDescription> Descriptions { get; } = [];

    public List<LogPage> Log { get; } = [];

    public Applied Applied => new(Count, Skipped);
}
