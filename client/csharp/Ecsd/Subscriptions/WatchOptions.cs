namespace Ecsd;

/// <summary>How a watch or a mirror reports changes. They are read once.</summary>
public sealed class WatchOptions
{
    /// <summary>The least time between updates. Changes in between are merged.</summary>
    public TimeSpan Interval { get; set; }

    /// <summary>Entities that leave come with the values that they last had.</summary>
    public bool LastValues { get; set; }

    /// <summary>With <see cref="Limit"/>: only the first entities in this order match.</summary>
    public string? OrderBy { get; set; }

    /// <summary>How many entities an ordered watch has at most.</summary>
    public int? Limit { get; set; }

    /// <summary>Besides those of the filter.</summary>
    public Parameters? Parameters { get; set; }

    /// <summary>Passes over listed entities that are not alive, which would refuse the watch.</summary>
    public bool Skip { get; set; }

    /// <summary>The position of the last update that was used from the same watch, on any client.</summary>
    public WorldPosition? Resume { get; set; }
}
