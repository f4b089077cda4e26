namespace Ecsd;

/// <summary>The server's log as it is written. It has a connection of its own.</summary>
public sealed class LogFollower : Subscription<LogLine>, ISubscriber
{
    private const int MaxBacklogBytes = 16 << 20;

    private readonly LogLevel _level;
    private long _backlogBytes;

    /// <summary>Lines lost before the oldest that is held, and after the newest.</summary>
    private (ulong Before, ulong After) _missed;

    /// <summary>Where to resume. Null while a request to follow is unanswered.</summary>
    private (ulong LogId, ulong Line)? _next;

    private LogFollower(Connection connection, LogLevel level)
        : base(connection)
    {
        _level = level;
    }

    void ISubscriber.Receive(Wire.Message message)
    {
        LogPage page = LogPage.Read(message.BodyAsLogLines());
        lock (Connection.Gate)
        {
            Add(page);
        }
    }

    void ISubscriber.Lose()
    {
        if (_next is (ulong logId, ulong line))
        {
            // A server that has restarted numbers its lines afresh, and all of them are new.
            Connection.Post(Follow(() => Connection.Server.LogId == logId ? line : 0, tail: -1));
        }
    }

    void ISubscriber.End(Failure reason) => Fail(reason);

    internal static async Task<LogFollower> StartAsync(
        Settings settings, LogLevel level, long tail, CancellationToken cancellation)
    {
        Connection connection = await Connection.OpenAsync(settings, cancellation).ConfigureAwait(false);
        var follower = new LogFollower(connection, level);
        try
        {
            lock (connection.Gate)
            {
                connection.Subscribers[Connection.LogSubscriber] = follower;
            }
            await connection.RunAsync(follower.Follow(() => 0, tail), cancellation).ConfigureAwait(false);
            return follower;
        }
        catch
        {
            follower.Dispose();
            throw;
        }
    }

    private protected override LogLine Take()
    {
        LogLine line = Arrived.Dequeue();
        _backlogBytes -= BytesOf(line);
        line = line with { Missed = line.Missed + _missed.Before };
        _missed.Before = 0;
        return line;
    }

    private protected override void Stop() => Connection.Dispose();

    private static long BytesOf(LogLine line) => 128 + (2 * (line.Source.Length + line.Text.Length));

    private Call Follow(Func<ulong> first, long tail)
    {
        _next = null;
        var command = new Command(Wire.Action.ReadLog, e => Wire.ReadLog.CreateReadLog(
            e.Builder, first(), tail, (Wire.LogLevel)_level, follow: true).Value);
        return new Call(new Request(command))
        {
            Accepted = () => command.Outcome!.Log.ForEach(Add),
            Refused = Fail,
        };
    }

    private void Add(LogPage page)
    {
        _next = (Connection.Server.LogId, page.Next);
        _missed.After += page.Missed;
        foreach (LogLine line in HasEnded ? [] : page.Lines)
        {
            Arrived.Enqueue(line with { Missed = _missed.After });
            _missed.After = 0;
            _backlogBytes += BytesOf(line);
        }
        while (_backlogBytes > MaxBacklogBytes && Arrived.Count > 0)
        {
            _missed.Before = Take().Missed + 1;
        }
        Announce();
    }
}
