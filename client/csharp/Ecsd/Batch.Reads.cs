namespace Ecsd;

// The commands that read.
public sealed partial class Batch
{
    /// <summary>Reads the targets, in their order.</summary>
    /// <param name="targets">The entities.</param>
    /// <param name="selection">What to read.</param>
    /// <param name="skip">Passes over a target that is not alive or lacks a component.</param>
    /// <param name="dependents">Also reads all that would be despawned with the targets.</param>
    public Promised<Rows> Get(
        Targets targets, Selection selection, bool skip = false, bool dependents = false) =>
        Add(GetCommand(targets, selection, skip, dependents), outcome => outcome.Rows);

    /// <summary>Reads one entity's struct.</summary>
    /// <param name="entity">Its handle or its name.</param>
    /// <param name="component">Needed only if the type's name does not say.</param>
    public Promised<T> Get<T>(Targets entity, ComponentName component = default) where T : unmanaged
    {
        if (entity.Listed?.Count != 1)
        {
            throw new ArgumentException("this reads one entity; for more, give a selection");
        }
        return Add(GetCommand(entity, Selection.Of(component.Or<T>()), false, false), outcome =>
        {
            using Rows rows = outcome.Rows;
            return rows.Span<T>(component)[0];
        });
    }

    /// <summary>Reads the entities that have the selection's components and match the filter.</summary>
    /// <param name="selection">What to read.</param>
    /// <param name="filter">Which entities.</param>
    /// <param name="orderBy">Keys, such as <c>Score.xp desc, @name</c>.</param>
    /// <param name="offset">How many matches to pass over.</param>
    /// <param name="limit">The most rows to read.</param>
    /// <param name="parameters">Besides those of the filter.</param>
    public Promised<Rows> Query(
        Selection selection, Filter? filter = null, string? orderBy = null, long offset = 0,
        long? limit = null, Parameters? parameters = null)
    {
        (ulong first, long most) = ((ulong)Counts.Checked(offset), Counts.OrNone(limit));
        return Add(
            new Command(Wire.Action.Query, e => Wire.Query.CreateQuery(
                e.Builder, e.Filter(), e.Selection(), first, most, e.Text(orderBy)).Value)
            {
                Filter = filter ?? Filter.All,
                Selection = selection ?? throw new ArgumentNullException(nameof(selection)),
                Parameters = Parameters.Join(filter?.Parameters, parameters),
                Texts = [orderBy],
                Feature = orderBy == null ? null : Features.Queries,
            },
            outcome => outcome.Rows);
    }

    /// <summary>Counts the entities that match.</summary>
    public Promised<long> Count(Filter? filter = null) =>
        Add(
            new Command(Wire.Action.Query, e => Wire.Query.CreateQuery(e.Builder, e.Filter()).Value)
            {
                Filter = filter ?? Filter.All,
                Parameters = filter?.Parameters ?? [],
            },
            outcome => outcome.Count);

    /// <summary>Sums up the entities that match, on the server.</summary>
    /// <param name="aggregates">Such as <c>sum(Wallet.gold) as gold, count() as n</c>.</param>
    /// <param name="filter">Which entities.</param>
    /// <param name="by">What to group by, such as <c>Member.guild as guild</c>.</param>
    /// <param name="parameters">Besides those of the filter.</param>
    public Promised<Groups> Aggregate(
        string aggregates, Filter? filter = null, string? by = null, Parameters? parameters = null) =>
        Add(
            new Command(Wire.Action.Aggregate, e => Wire.Aggregate.CreateAggregate(
                e.Builder, e.Filter(), e.Text(by), e.Text(aggregates)).Value)
            {
                Filter = filter ?? Filter.All,
                Parameters = Parameters.Join(filter?.Parameters, parameters),
                Texts = [aggregates, by],
                Feature = Features.Queries,
            },
            outcome => outcome.Groups);

    private static Command GetCommand(Targets targets, Selection selection, bool skip, bool dependents) =>
        new(Wire.Action.Get, e => Wire.Get.CreateGet(
            e.Builder, e.TargetKind, e.Target(), e.Selection(), skip, dependents).Value)
        {
            Targets = targets,
            Selection = selection ?? throw new ArgumentNullException(nameof(selection)),
            Parameters = ParametersOf(targets),
            Feature = dependents ? Features.Relations : null,
        };
}
