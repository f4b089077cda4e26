namespace Ecsd;

/// <summary>The protocol's unit of time.</summary>
internal static class Microseconds
{
    private const long Ticks = TimeSpan.TicksPerMillisecond / 1000;

    public static long Of(TimeSpan time, string argument) =>
        time >= TimeSpan.Zero
            ? time.Ticks / Ticks
            : throw new ArgumentOutOfRangeException(argument, time, "it cannot be negative");

    public static TimeSpan ToTimeSpan(long count) =>
        count <= long.MaxValue / Ticks ? new TimeSpan(count * Ticks) : TimeSpan.MaxValue;
}
