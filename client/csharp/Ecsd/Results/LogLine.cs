namespace Ecsd;

#pragma warning disable CS1591 // The names say it all.
public enum LogLevel { Debug, Info, Warn, Error }
#pragma warning restore CS1591

/// <summary>A line of the server's log.</summary>
/// <param name="Number">Counted from 1 at each start of the server.</param>
/// <param name="Time">When it was written.</param>
/// <param name="Level">How much it matters.</param>
/// <param name="Source">The name of the client that wrote it, or <c>ecsd</c>.</param>
/// <param name="Text">What it says.</param>
/// <param name="Missed">How many lines just before it were lost, because nobody took them.</param>
public sealed record LogLine(
    ulong Number, DateTimeOffset Time, LogLevel Level, string Source, string Text, ulong Missed);

/// <summary>Lines as one message has them.</summary>
/// <param name="Lines">None of them has a count of those missed.</param>
/// <param name="Missed">How many were overwritten just before these.</param>
/// <param name="Next">The number to resume from.</param>
internal sealed record LogPage(List<LogLine> Lines, ulong Missed, ulong Next)
{
    public static LogPage Read(Wire.LogLines page) =>
        new(Vectors.ToList(page.LinesLength, i => Read(page.Lines(i)!.Value)), page.Missed, page.Next);

    private static LogLine Read(Wire.LogLine line) =>
        new(line.Number, DateTimeOffset.UnixEpoch + Microseconds.ToTimeSpan(line.TimeUs),
            (LogLevel)Math.Min((int)line.Level, (int)LogLevel.Error), line.Source ?? "",
            line.Text ?? "", 0);
}
