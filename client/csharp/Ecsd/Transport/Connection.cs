namespace Ecsd;

/// <summary>Gets the messages that the server sends unasked.</summary>
internal interface ISubscriber
{
    /// <summary>Called without the lock. The message lasts only for the call.</summary>
    void Receive(Wire.Message message);

    /// <summary>The socket is lost, and the server has stopped sending. Called under the lock.</summary>
    void Lose();

    /// <summary>The connection has closed for good. Called under the lock.</summary>
    void End(Failure reason);
}

/// <summary>Runs requests in order, each exactly once, across lost sockets.</summary>
/// <remarks>
/// One thread connects, receives and reconnects, and each socket has a second thread that sends.
/// Neither runs the program's code.
/// </remarks>
internal sealed partial class Connection : IDisposable
{
    /// <summary>The subscriber that gets log lines. Watches have the other numbers.</summary>
    public const uint LogSubscriber = 0;

    private const int MaxWaitingCalls = 1 << 16;
    private const int MaxPooledBytes = 128 << 20;

    private readonly LinkedList<Call> _waiting = new();
    private readonly LinkedList<Call> _sent = new();
    private readonly TaskCompletionSource<Connection> _opened =
        new(TaskCreationOptions.RunContinuationsAsynchronously);

    private Link _link = new();
    private Failure? _closedBy;

    /// <summary>As of the last reply. Every request that has none runs after it.</summary>
    private WorldPosition _answered;

    private ulong _watchedSequence;
    private uint _lastWatch;

    private Connection(Settings settings)
    {
        Settings = settings;
        _greeting = new Greeting(settings);
        _patience = settings.ReconnectTimeout;
    }

    /// <summary>Guards all that the threads share, in this class and in its subscribers.</summary>
    public object Gate { get; } = new();

    public Settings Settings { get; }

    public BufferPool Pool { get; } = new(MaxPooledBytes);

    public Catalog Catalog { get; } = new();

    public Dictionary<uint, ISubscriber> Subscribers { get; } = [];

    public ServerInfo Server { get; private set; } = null!;

    /// <summary>Why it has no socket, or null while it has one.</summary>
    public Failure? Outage { get; private set; }

    public bool IsOpen => Volatile.Read(ref _closedBy) == null;

    public WorldPosition Position
    {
        get
        {
            lock (Gate)
            {
                return _answered with { Sequence = Math.Max(_answered.Sequence, _watchedSequence) };
            }
        }
    }

    public static async Task<Connection> OpenAsync(Settings settings, CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        var connection = new Connection(settings);
        Start(connection.Run, "ecsd receiver");
        using (cancellation.Register(() => connection._opened.TrySetCanceled(cancellation)))
        {
            try
            {
                return await connection._opened.Task.ConfigureAwait(false);
            }
            catch (OperationCanceledException)
            {
                connection.Dispose();
                throw;
            }
        }
    }

    /// <summary>The call takes its place in the order before this returns.</summary>
    public async Task<Reply> RunAsync(Call call, CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        lock (Gate)
        {
            if (_waiting.Count >= MaxWaitingCalls)
            {
                throw Failure.Raise(
                    ErrorCode.LimitExceeded,
                    $"{MaxWaitingCalls} requests are waiting to be sent; await some of them");
            }
            Post(call);
        }
        return await AwaitAsync(call, cancellation).ConfigureAwait(false);
    }

    /// <summary>For a call that has been posted. The caller must not hold the lock.</summary>
    public async Task<Reply> AwaitAsync(Call call, CancellationToken cancellation)
    {
        using (cancellation.Register(() => Cancel(call, cancellation)))
        {
            return await call.Task.ConfigureAwait(false);
        }
    }

    /// <summary>Adds a call to those that are waiting. The caller holds the lock.</summary>
    public void Post(Call call)
    {
        if (_closedBy is { } reason)
        {
            // After any other error, a new client may help.
            bool lasts =
                reason.Code is ErrorCode.WrongWorld or ErrorCode.HistoryLost or ErrorCode.AccessDenied;
            call.Fail(Failure.Raise(
                lasts ? reason.Code : ErrorCode.NoConnection,
                $"this client is closed, because {reason.Message}"));
            return;
        }
        _waiting.AddLast(call.Place);
        Monitor.PulseAll(Gate);
    }

    /// <summary>Gives a watch an id that is not in use. The caller holds the lock.</summary>
    public uint Subscribe(ISubscriber watch)
    {
        do
        {
            _lastWatch++;
        }
        while (_lastWatch == LogSubscriber || !Subscribers.TryAdd(_lastWatch, watch));
        return _lastWatch;
    }

    public void Dispose() => Close(new Failure(ErrorCode.NoConnection, "it was disposed of"));

    private static Thread Start(ThreadStart work, string name)
    {
        var thread = new Thread(work) { IsBackground = true, Name = name };
        thread.Start();
        return thread;
    }

    private void Close(Failure reason)
    {
        lock (Gate)
        {
            if (_closedBy != null)
            {
                return;
            }
            Outage = _closedBy = reason;
            _link.Abort(reason);
            foreach (Call call in _sent.Concat(_waiting))
            {
                call.GiveUp(reason);
            }
            _sent.Clear();
            _waiting.Clear();
            Subscribers.Values.ToList().ForEach(subscriber => subscriber.End(reason));
            Pool.Close();
            Monitor.PulseAll(Gate);
        }
    }

    /// <summary>One that has been sent keeps its place, since its reply will still come.</summary>
    private void Cancel(Call call, CancellationToken cancellation)
    {
        lock (Gate)
        {
            call.Cancel(cancellation);
            if (call.Place.List == _waiting)
            {
                _waiting.Remove(call.Place);
                Monitor.PulseAll(Gate);
            }
        }
    }
}
