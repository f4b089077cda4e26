namespace Ecsd;

/// <summary>
/// A connection to a world. Any thread may use it. Each call is one atomic request, and requests
/// run in the order of the calls, so there is no need to await one before making the next.
/// </summary>
public sealed partial class EcsdClient : IDisposable
{
    private readonly Connection _connection;

    private EcsdClient(Connection connection) => _connection = connection;

    /// <summary>What the server said when the client last connected.</summary>
    public ServerInfo Server => _connection.Server;

    /// <summary>The latest moment that this client has seen.</summary>
    public WorldPosition Position => _connection.Position;

    /// <summary>False once it is disposed of, has timed out, or could not reconnect.</summary>
    public bool IsOpen => _connection.IsOpen;

    /// <summary>Why it has no connection at present, or null if it has one.</summary>
    public string? Outage => _connection.Outage?.Message;

    /// <summary>Up to 1,024 bytes that the journal keeps with each of its later changes.</summary>
    public string? Note { get; set; }

    /// <summary>Connects. It tries only once.</summary>
    /// <exception cref="ArgumentException">An option, or a file that it names, is wrong.</exception>
    public static async Task<EcsdClient> ConnectAsync(
        ClientOptions? options = null, CancellationToken cancellation = default) =>
        new(await Connection.OpenAsync(new Settings(options ?? new()), cancellation).ConfigureAwait(false));

    /// <summary>
    /// Ends once a replica has reached a position, such as that of a writer to its leader. Nothing
    /// that this client then asks is answered from an earlier moment.
    /// </summary>
    /// <exception cref="BehindException">The replica took too long.</exception>
    public async Task WaitForAsync(WorldPosition position, CancellationToken cancellation = default)
    {
        cancellation.ThrowIfCancellationRequested();
        if (!Server.Features.Contains(Features.NotBefore))
        {
            throw Failure.Raise(
                ErrorCode.UnsupportedFeature,
                "this server is too old to wait for a position; upgrade ecsd first");
        }
        WorldPosition seen = Position;
        if (!IsOpen || position.Epoch != seen.Epoch || position.Sequence > seen.Sequence)
        {
            var call = new Call(new Request { NotBefore = position });
            await _connection.RunAsync(call, cancellation).ConfigureAwait(false);
        }
    }

    /// <summary>Ends once the server has answered a request of no commands.</summary>
    public Task PingAsync(CancellationToken cancellation = default) =>
        _connection.RunAsync(new Call(new Request()), cancellation);

    /// <summary>Begins a request of several commands.</summary>
    public Batch CreateBatch() => new(_connection, Note);

    /// <summary>Describes every component and template that the token may read.</summary>
    public async Task<IReadOnlyList<ComponentDescription>> DescribeAsync(
        CancellationToken cancellation = default)
    {
        Command command = Command.Describe();
        var call = new Call(new Request(command))
        {
            Accepted = () => _connection.Catalog.Show(command.Outcome!.Descriptions),
        };
        await _connection.RunAsync(call, cancellation).ConfigureAwait(false);
        return command.Outcome!.Descriptions;
    }

    /// <summary>Follows a filter's matches, or a list of entities. The first update is a reset.</summary>
    public async Task<Watch> WatchAsync(
        Selection selection, Targets? targets = null, WatchOptions? options = null,
        CancellationToken cancellation = default)
    {
        options ??= new WatchOptions();
        var watch = new Watch(_connection, targets ?? Filter.All, selection, options);
        await watch.StartAsync(options.Skip, cancellation).ConfigureAwait(false);
        return watch;
    }

    /// <summary>Keeps a local copy of the same. It is empty until its first poll, which fills it.</summary>
    public async Task<Mirror> MirrorAsync(
        Selection selection, Targets? targets = null, WatchOptions? options = null,
        CancellationToken cancellation = default)
    {
        if (options?.Resume != null)
        {
            throw new ArgumentException("a new mirror is empty, so it cannot resume");
        }
        Watch watch = await WatchAsync(selection, targets, options, cancellation).ConfigureAwait(false);
        try
        {
            await watch.AwaitArrivalAsync(cancellation).ConfigureAwait(false);
            return new Mirror(watch, _connection.Pool);
        }
        catch
        {
            watch.Dispose();
            throw;
        }
    }

    /// <summary>Reads the lines that the server still has, or only the newest <c>tail</c> of them.</summary>
    public async Task<IReadOnlyList<LogLine>> ReadLogAsync(
        LogLevel level = LogLevel.Debug, int? tail = null, CancellationToken cancellation = default)
    {
        long newest = Counts.OrNone(tail);
        var command = new Command(Wire.Action.ReadLog, e =>
            Wire.ReadLog.CreateReadLog(e.Builder, 0, newest, (Wire.LogLevel)level).Value);
        await _connection.RunAsync(new Call(new Request(command)), cancellation).ConfigureAwait(false);
        return [.. command.Outcome!.Log.SelectMany(page => page.Lines)];
    }

    /// <summary>Gives the lines of <see cref="ReadLogAsync"/>, and then each new line.</summary>
    public Task<LogFollower> FollowLogAsync(
        LogLevel level = LogLevel.Debug, int? tail = null, CancellationToken cancellation = default) =>
        LogFollower.StartAsync(_connection.Settings, level, Counts.OrNone(tail), cancellation);

    /// <summary>Closes the connection at once. Its watches can be resumed by another client.</summary>
    public void Dispose() => _connection.Dispose();

    private async Task<T> RunAsync<T>(Func<Batch, Promised<T>> add, CancellationToken cancellation)
    {
        Batch batch = CreateBatch();
        Promised<T> result = add(batch);
        await batch.ExecuteAsync(cancellation).ConfigureAwait(false);
        return result.Value;
    }
}
