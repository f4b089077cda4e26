namespace Ecsd;

/// <summary>Keeps a negative count from wrapping, or from meaning "no limit".</summary>
internal static class Counts
{
    public static long Checked(long count) =>
        count >= 0
            ? count
            : throw new ArgumentOutOfRangeException(nameof(count), count, "it cannot be negative");

    /// <summary>The protocol has -1 for none.</summary>
    public static long OrNone(long? count) => count is { } given ? Checked(given) : -1;
}
