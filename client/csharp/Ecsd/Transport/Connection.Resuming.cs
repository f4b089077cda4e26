namespace Ecsd;

// How the receiving thread gets a socket, notices a silent one, and carries on after a loss.
internal sealed partial class Connection
{
    private static readonly TimeSpan LeastPause = TimeSpan.FromMilliseconds(10);
    private static readonly TimeSpan LongestPause = TimeSpan.FromSeconds(1);

    /// <summary>So that the last attempt too can succeed, or find the true reason why not.</summary>
    private static readonly TimeSpan LeastAttempt = TimeSpan.FromMilliseconds(250);

    private static readonly TimeSpan CheckInterval = TimeSpan.FromMilliseconds(250);

    private readonly Greeting _greeting;

    /// <summary>What is left of the time for reconnecting. Only a reply renews it.</summary>
    private TimeSpan _patience;

    private TimeSpan _pause;

    /// <summary>While it connects: when that attempt fails.</summary>
    private TimeSpan? _dialDeadline;

    /// <summary>The last request that was sent only to hear from a quiet server.</summary>
    private Call? _probe;

    private static TimeSpan Min(TimeSpan a, TimeSpan b) => a < b ? a : b;

    private static TimeSpan Max(TimeSpan a, TimeSpan b) => a > b ? a : b;

    private void Run()
    {
        using var timer = new Timer(_ => CheckTimes(), null, CheckInterval, CheckInterval);
        TimeSpan timeout = Settings.ConnectTimeout;
        Failure? end = Attempt(() => Adopt(Seek(limit => Dial(null, default, limit), timeout, Link.Now + timeout)));
        if (end == null)
        {
            _opened.TrySetResult(this);
        }
        else
        {
            _opened.TrySetException(ExplainFirstDial(end));
        }
        while (end == null)
        {
            end = Resume(Serve(_link));
        }
        Close(end);
        _link.Dispose();
    }

    private Exception ExplainFirstDial(Failure failure)
    {
        if (failure.Code == ErrorCode.InvalidArgument)
        {
            return new ArgumentException(failure.Message);
        }
        string problem = $"cannot connect to {Settings.Roster}: {failure.Message}";
        return (failure with { Message = problem }).ToException();
    }

    private ServerInfo Dial(ServerInfo? last, WorldPosition seen, TimeSpan timeout)
    {
        _link.Dispose();
        lock (Gate)
        {
            _link = _closedBy == null ? new Link() : throw _closedBy.ToException();
            _dialDeadline = Link.Now + timeout;
        }
        _link.Connect(Settings, _address);
        return UnlessReplica(_greeting.Exchange(_link, _frame, last, seen));
    }

    private void Adopt(ServerInfo server)
    {
        lock (Gate)
        {
            (Server, _answered, _watchedSequence) = (server, server.Position, 0);
            (Outage, _dialDeadline) = (_closedBy, null);
            // With nothing to retry, this socket has done all that was asked of it.
            _patience = _waiting.Count == 0 ? Settings.ReconnectTimeout : _patience;
        }
    }

    private void CheckTimes()
    {
        lock (Gate)
        {
            if (Link.Now > _dialDeadline)
            {
                _link.Abort(new Failure(ErrorCode.NoConnection, "it did not answer in time"));
            }
            if (Outage != null || _dialDeadline != null)
            {
                return;
            }
            if (_sent.First?.Value is { } oldest && _link.Silence > Settings.Timeout)
            {
                // The server may only be slow, and a retry would give it the same work again.
                _link.Abort(new Failure(
                    oldest == _probe ? ErrorCode.NoConnection : ErrorCode.TimedOut,
                    $"the server was silent for {Settings.Timeout.TotalSeconds} s"));
            }
            else if (_sent.Count + _waiting.Count == 0 && _link.Silence > Settings.Timeout / 2)
            {
                Post(_probe = new Call(new Request()));
            }
            else if (Settings.Roster.HasChoice)
            {
                MindSilence();
            }
        }
    }

    /// <summary>Gets another socket, or gives the reason why the connection must close.</summary>
    private Failure? Resume(Failure loss)
    {
        if (Settings.ReconnectTimeout == TimeSpan.Zero
            || loss.Code is not (ErrorCode.NoConnection or ErrorCode.ShuttingDown))
        {
            return loss;
        }
        TakeBackSent();
        Failure last = loss;
        while (_patience > TimeSpan.Zero)
        {
            if (AwaitAttempt() is not { } deadline)
            {
                return loss;
            }
            TimeSpan timeout = Min(Settings.ConnectTimeout, Max(deadline - Link.Now, LeastAttempt));
            ServerInfo? server = null;
            Failure? refusal = Attempt(() => server = Seek(GreetAgain, timeout, deadline));
            _patience = deadline - Link.Now;
            if (refusal == null)
            {
                Adopt(server!);
                return null;
            }
            if (!Roster.MayPass(refusal))
            {
                return new(refusal.Code, $"{loss.Message}, and it cannot be resumed: {refusal.Message}");
            }
            last = refusal;
        }
        double seconds = Settings.ReconnectTimeout.TotalSeconds;
        return new(loss.Code, $"{loss.Message}, and {seconds} s of reconnecting did not help: {last.Message}");
    }

    /// <summary>Puts the unanswered calls back at the head of those that wait, in their order.</summary>
    private void TakeBackSent()
    {
        lock (Gate)
        {
            while (_sent.Last?.Value is { } call)
            {
                _sent.RemoveLast();
                if (!call.HasEnded && call != _probe)
                {
                    call.RetryFrom ??= call.MayHaveRun ? _answered : null;
                    _waiting.AddFirst(call.Place);
                }
            }
            _taken.Clear();
            Subscribers.Values.ToList().ForEach(subscriber => subscriber.Lose());
        }
    }

    /// <summary>
    /// Waits for a call that needs a socket, and then for the pause. Gives the time at which to
    /// stop trying, or null if the connection has been closed.
    /// </summary>
    private TimeSpan? AwaitAttempt()
    {
        lock (Gate)
        {
            while (_closedBy == null && _waiting.Count == 0)
            {
                Monitor.Wait(Gate);
                (_patience, _pause) = (Settings.ReconnectTimeout, TimeSpan.Zero);
            }
            TimeSpan start = Link.Now;
            // Clients that lost the same server come back at different times.
            TimeSpan due = start + Min(_pause * (1 - (_greeting.Jitter / 2)), _patience);
            while (_closedBy == null && due - Link.Now is { Ticks: > 0 } left)
            {
                Monitor.Wait(Gate, left);
            }
            _pause = Min(Max(_pause * 2, LeastPause), LongestPause);
            return _closedBy == null ? start + _patience : null;
        }
    }

    /// <summary>
    /// A greeting has one position. The server needs an early one to judge retries, and the latest
    /// to tell whether history was lost. Where the two differ, it takes two greetings.
    /// </summary>
    private ServerInfo GreetAgain(TimeSpan timeout)
    {
        // Any client may have moved a replayed world back since.
        WorldPosition seen = Server.IsReplay ? Position with { Sequence = 0 } : Position;
        WorldPosition? retryFrom;
        lock (Gate)
        {
            retryFrom = _waiting.Select(call => call.RetryFrom).FirstOrDefault(from => from != null);
        }
        ServerInfo first = Dial(Server, seen, timeout);
        if (Server.IsReplay || retryFrom == null || retryFrom == seen)
        {
            return first;
        }
        ServerInfo second = Dial(Server, retryFrom.Value, timeout);
        return second.Position.Epoch == first.Position.Epoch
            ? second
            : throw Failure.Raise(ErrorCode.NoConnection, "the server restarted again");
    }
}
