namespace Ecsd;

/// <summary>
/// Says which entities match: <c>Filter.All.With("Enemy").Where("Health.hp &lt; 10")</c>. Each
/// method gives a new filter.
/// </summary>
public sealed class Filter
{
    private Filter(
        ComponentName[] allOf, ComponentName[] noneOf, string? condition, Parameter[] parameters)
    {
        AllOf = allOf;
        NoneOf = noneOf;
        Condition = condition;
        Parameters = parameters;
    }

    /// <summary>Matches every entity.</summary>
    public static Filter All { get; } = new([], [], null, []);

    internal ComponentName[] AllOf { get; }

    internal ComponentName[] NoneOf { get; }

    internal string? Condition { get; }

    internal Parameter[] Parameters { get; }

    /// <summary>Only entities that have all of these.</summary>
    public Filter With(params ComponentName[] components) =>
        new([.. AllOf, .. components], NoneOf, Condition, Parameters);

    /// <summary>Only entities that have none of these.</summary>
    public Filter Without(params ComponentName[] components) =>
        new(AllOf, [.. NoneOf, .. components], Condition, Parameters);

    /// <summary>Only entities that pass this test, and any earlier one.</summary>
    /// <param name="condition">A test. Never paste a variable into it, but write <c>$name</c>.</param>
    /// <param name="parameters">They serve all of a command's texts, such as its order.</param>
    public Filter Where(string condition, Parameters? parameters = null)
    {
        _ = condition ?? throw new ArgumentNullException(nameof(condition));
        return new(
            AllOf, NoneOf, Condition == null ? condition : $"({Condition}) and ({condition})",
            Ecsd.Parameters.Join(Parameters, parameters));
    }
}
