namespace Ecsd;

/// <summary>How a request ended.</summary>
/// <param name="Sequence">The moment that it shows: its own number, if it changed the world.</param>
/// <param name="Recalled">Its first reply was lost, so only its writes have results.</param>
public readonly record struct Reply(ulong Sequence, bool Recalled);

/// <summary>A request on its way, over as many sockets as it takes. The connection's lock guards it.</summary>
internal sealed class Call
{
    private readonly TaskCompletionSource<Reply> _end =
        new(TaskCreationOptions.RunContinuationsAsynchronously);

    public Call(Request request)
    {
        Request = request;
        Place = new LinkedListNode<Call>(this);
    }

    public Request Request { get; }

    /// <summary>In the list of those that are waiting, or of those that have been sent.</summary>
    public LinkedListNode<Call> Place { get; }

    /// <summary>Runs under the lock if the server accepts it, before any later message is read.</summary>
    public Action? Accepted { get; init; }

    /// <summary>Runs under the lock if the server refuses it.</summary>
    public Action<Failure>? Refused { get; init; }

    /// <summary>Zero until it is first sent.</summary>
    public ulong Number { get; set; }

    /// <summary>The call that fetches the descriptions that this one needs.</summary>
    public Call? Lookup { get; set; }

    /// <summary>Its last frame has begun to go out on some socket.</summary>
    public bool MayHaveRun { get; set; }

    /// <summary>If a socket was lost after that: a position from before it could have run.</summary>
    public WorldPosition? RetryFrom { get; set; }

    public Task<Reply> Task => _end.Task;

    /// <summary>If so, its caller's memory is no longer lent.</summary>
    public bool HasEnded => _end.Task.IsCompleted;

    public bool MayHaveWritten => MayHaveRun && Request.Writes;

    public void Succeed(Reply reply) => _end.TrySetResult(reply);

    public void Cancel(CancellationToken token) => _end.TrySetCanceled(token);

    public void Fail(Exception error)
    {
        _end.TrySetException(error);
        // Marks it as observed, since nobody awaits the client's own calls.
        _ = _end.Task.Exception;
    }

    /// <summary>Ends it with no answer from the server.</summary>
    public void GiveUp(Failure reason) =>
        Fail((MayHaveWritten ? reason.AsUnknownOutcome() : reason).ToException());
}
