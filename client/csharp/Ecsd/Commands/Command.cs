namespace Ecsd;

/// <summary>What a command does to the world, and how it may be cut into pieces.</summary>
[Flags]
internal enum Traits
{
    None = 0,
    Writes = 1,

    /// <summary>No one can tell that it was cut, so it goes in pieces that fit the CPU's cache.</summary>
    CutFreely = 2,

    /// <summary>It is cut only where it is larger than the server's frames.</summary>
    CutIfNeeded = 4,
}

/// <summary>
/// One command of a request. It holds its arguments and not their encoding, so that a large one
/// is encoded a frame at a time, and a retry needs no copy.
/// </summary>
/// <param name="action">The protocol's name for it.</param>
/// <param name="encode">Writes the action's table from the parts that the encoder offers.</param>
internal sealed class Command(Wire.Action action, Func<PieceEncoder, int> encode)
{
    public Wire.Action Action => action;

    public Func<PieceEncoder, int> Encode => encode;

    public Targets? Targets { get; init; }

    /// <summary>For a spawn: how many entities.</summary>
    public int? Count { get; init; }

    public Column[] Columns { get; init; } = [];

    /// <summary>A name for each entity.</summary>
    public Values? Names { get; init; }

    public Filter? Filter { get; init; }

    public Selection? Selection { get; init; }

    /// <summary>Those that it names outside its other parts.</summary>
    public ComponentName[] Components { get; init; } = [];

    public Parameter[] Parameters { get; init; } = [];

    /// <summary>Its expressions and other strings, apart from those of its filters.</summary>
    public string?[] Texts { get; init; } = [];

    /// <summary>What an older server may lack.</summary>
    public string? Feature { get; init; }

    /// <summary>Null until it is answered, and after a retry that lost its result.</summary>
    public Outcome? Outcome { get; set; }

    public Traits Traits => action switch
    {
        Wire.Action.Spawn or Wire.Action.Set or Wire.Action.Remove or Wire.Action.SetTtl
            or Wire.Action.Push or Wire.Action.Pop or Wire.Action.Trim or Wire.Action.SetAt
            or Wire.Action.Insert or Wire.Action.EraseAt or Wire.Action.EraseValue =>
            Traits.Writes | Traits.CutFreely,
        Wire.Action.Despawn or Wire.Action.Rename => Traits.Writes | Traits.CutIfNeeded,
        // A later piece would see what an earlier one changed.
        Wire.Action.Update => Traits.Writes,
        Wire.Action.Expect => Traits.CutFreely,
        Wire.Action.Get when Feature != Features.Relations => Traits.CutFreely,
        _ => Traits.None,
    };

    /// <summary>How many entities it lists or spawns. Null for a filter.</summary>
    public int? Rows => Count ?? Targets?.Listed?.Count;

    public IEnumerable<Filter> Filters => new[] { Filter, Targets?.Filter }.OfType<Filter>();

    public IEnumerable<ComponentName> AllComponents =>
        Components
            .Concat(Columns.Select(column => column.Component))
            .Concat(Filters.SelectMany(filter => filter.AllOf.Concat(filter.NoneOf)))
            .Concat(Selection?.Columns ?? [])
            .Concat(Selection?.Ranges.Select(range => range.Collection) ?? []);

    /// <summary>Describes the named components or, with no names, all.</summary>
    public static Command Describe(params string[] names) =>
        new(Wire.Action.Describe, e => Wire.Describe.CreateDescribe(e.Builder, e.Names()).Value)
        {
            Names = names.Length == 0 ? null : Values.OfTexts(names),
        };
}

/// <summary>Names in <c>Welcome.features</c> and <c>Request.features</c>.</summary>
internal static class Features
{
    public const string ExpectValues = "expect_values";
    public const string Insert = "insert";
    public const string NotBefore = "not_before";
    public const string Queries = "queries";
    public const string Relations = "relations";
    public const string Replay = "replay";
    public const string Rewatch = "rewatch";
    public const string Sampled = "sampled";
    public const string WatchOrder = "watch_order";

    /// <summary>No server has this, so it refuses a request that needs it, and runs none of it.</summary>
    public const string Abandoned = "abandoned_by_its_client";
}
