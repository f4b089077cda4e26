namespace Ecsd;

/// <summary>
/// What the server sends until it is told to stop. Read it with <c>await foreach</c>, or poll it.
/// It goes on by itself after a lost connection.
/// </summary>
public abstract class Subscription<T> : IAsyncEnumerable<T>, IDisposable where T : class
{
    private readonly SemaphoreSlim _news = new(0);
    private Failure? _failure;
    private bool _isDisposed;

    private protected Subscription(Connection connection) => Connection = connection;

    private protected Connection Connection { get; }

    private protected Queue<T> Arrived { get; } = new();

    private protected bool HasEnded => _failure != null || _isDisposed;

    /// <summary>Gives the next item if one has arrived, and otherwise null. It never waits.</summary>
    /// <exception cref="EcsdException">It has ended, and all that came before has been taken.</exception>
    public T? TryTake()
    {
        lock (Connection.Gate)
        {
            return Peek() ? Take() : null;
        }
    }

    /// <summary>Waits for the next item. If that is cancelled, the item is not lost.</summary>
    public async Task<T> NextAsync(CancellationToken cancellation = default)
    {
        T? item;
        do
        {
            await AwaitArrivalAsync(cancellation).ConfigureAwait(false);
        }
        while ((item = TryTake()) == null);
        return item;
    }

    /// <summary>Gives each item as it arrives, until this is disposed of.</summary>
    public async IAsyncEnumerator<T> GetAsyncEnumerator(CancellationToken cancellationToken = default)
    {
        while (true)
        {
            T item;
            try
            {
                item = await NextAsync(cancellationToken).ConfigureAwait(false);
            }
            catch (ObjectDisposedException)
            {
                yield break;
            }
            yield return item;
        }
    }

    /// <summary>Tells the server to stop.</summary>
    public void Dispose()
    {
        lock (Connection.Gate)
        {
            _isDisposed = true;
            Arrived.Clear();
            Stop();
            Announce();
        }
        GC.SuppressFinalize(this);
    }

    internal async Task AwaitArrivalAsync(CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        while (!Peek())
        {
            await _news.WaitAsync(cancellation).ConfigureAwait(false);
        }
    }

    // The lock is held for each of the next four.

    private protected abstract T Take();

    private protected abstract void Stop();

    private protected void Announce()
    {
        if (_news.CurrentCount == 0)
        {
            _news.Release();
        }
    }

    private protected void Fail(Failure reason)
    {
        _failure ??= reason;
        Stop();
        Announce();
    }

    private bool Peek()
    {
        lock (Connection.Gate)
        {
            if (Arrived.Count == 0 && !HasEnded)
            {
                return false;
            }
            // Another reader may be waiting too.
            Announce();
            return Arrived.Count > 0 ? true
                : _isDisposed ? throw new ObjectDisposedException(GetType().Name)
                : throw _failure!.ToException();
        }
    }
}
