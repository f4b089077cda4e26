namespace Ecsd;

// What the receiving thread does while it has a socket.
internal sealed partial class Connection
{
    private readonly Frame _frame = new();

    /// <summary>For the reply whose frames are arriving.</summary>
    private ReplyReader? _reply;

    /// <summary>Of the frames so far of that reply, or of a watch update.</summary>
    private long _heldBytes;

    /// <summary>Of the last reply of several frames. A loop's next is much the same, so it need not grow.</summary>
    private long _likelyBytes;

    /// <summary>Gives the reason why the socket is of no more use.</summary>
    private Failure Serve(Link link)
    {
        (_reply, _heldBytes) = (null, 0);
        Thread sender = Start(() => SendAll(link), "ecsd sender");
        Failure loss = Attempt(() =>
        {
            while (true)
            {
                link.Receive(_frame, Settings.MaxReplyBytes);
                Dispatch(_frame.Message);
            }
        })!;
        lock (Gate)
        {
            Outage ??= loss;
            Monitor.PulseAll(Gate);
        }
        link.Abort(loss);
        sender.Join();
        return loss;
    }

    /// <summary>Runs code that reads frames, and gives its failure, if any.</summary>
    private static Failure? Attempt(Action read)
    {
        try
        {
            read();
            return null;
        }
        catch (EcsdException error)
        {
            return error.Failure;
        }
        catch (OutOfMemoryException error)
        {
            return new Failure(ErrorCode.LimitExceeded, "memory ran out") { Cause = error };
        }
        catch (Exception error)
        {
            // FlatBuffers checks an offset only when it is followed.
            return Failure.Malformed($"a message that cannot be read ({error.Message})", error).Failure;
        }
    }

    private void Dispatch(Wire.Message message)
    {
        switch (message.BodyType)
        {
            case Wire.Body.Reply:
                Receive(message.BodyAsReply());
                break;
            case Wire.Body.WatchUpdate:
                Wire.WatchUpdate update = message.BodyAsWatchUpdate();
                Hold(update.More);
                lock (Gate)
                {
                    _watchedSequence = Server.IsReplay ? 0 : update.Sequence;
                }
                SubscriberOf(update.Id)?.Receive(message);
                break;
            case Wire.Body.LogLines:
                SubscriberOf(LogSubscriber)?.Receive(message);
                break;
            case Wire.Body.Error:
                Failure farewell = Failure.Of(message.BodyAsError());
                Settings.Roster.Heed(farewell.Leader, _address);
                throw farewell.ToException();
            default:
                throw Failure.Malformed("a kind of message that was not asked for");
        }
    }

    /// <summary>Null if it has ended while the message was on its way.</summary>
    private ISubscriber? SubscriberOf(uint id)
    {
        lock (Gate)
        {
            return Subscribers.GetValueOrDefault(id);
        }
    }

    private void Hold(bool more)
    {
        if (_heldBytes + _frame.Length > Settings.MaxReplyBytes)
        {
            throw Failure.Raise(
                ErrorCode.LimitExceeded,
                $"a reply is larger than the client's MaxReplyBytes of {Settings.MaxReplyBytes}");
        }
        _heldBytes = more ? _heldBytes + _frame.Length : 0;
    }

    private void Receive(Wire.Reply frame)
    {
        Call call;
        lock (Gate)
        {
            call = _sent.First?.Value is { } oldest && oldest.Number == frame.Number
                && (oldest.MayHaveRun || frame.Error != null)
                    ? oldest
                    : throw Failure.Malformed("a reply to a request that was not the next");
        }
        bool isFirst = _reply == null;
        if (!isFirst && !frame.More)
        {
            _likelyBytes = Math.Min(_heldBytes + _frame.Length, MaxPooledBytes);
        }
        Hold(frame.More);
        _reply ??= new ReplyReader(call.Request, Pool);
        _reply.Add(frame);
        if (frame.More)
        {
            _reply.Reserve(isFirst ? (double)_likelyBytes / _frame.Length : 1);
            return;
        }
        Failure? refusal = frame.Error is { } error ? Explain(Failure.Of(error), call) : null;
        if (refusal == null)
        {
            _reply.Finish(frame.Recalled);
        }
        _reply = null;
        Retire(call, new Reply(frame.Sequence, frame.Recalled), refusal);
    }

    private static Failure Explain(Failure refusal, Call call)
    {
        if (refusal.Command is { } piece && piece < call.Request.Pieces.Count)
        {
            int index = Array.IndexOf(call.Request.Commands, call.Request.Pieces[piece].Command);
            return refusal with { Command = index < 0 ? null : index };
        }
        // This one may have come before the server looked for the original.
        return call.RetryFrom != null && call.Request.Writes && refusal.Code == ErrorCode.LimitExceeded
            ? refusal.AsUnknownOutcome()
            : refusal with { Command = null };
    }

    private void Retire(Call call, Reply reply, Failure? refusal)
    {
        lock (Gate)
        {
            // A recalled reply shows an earlier moment, but only a replayed world goes back.
            if (reply.Sequence > _answered.Sequence || Server.IsReplay)
            {
                _answered = _answered with { Sequence = reply.Sequence };
            }
            (_patience, _pause) = (Settings.ReconnectTimeout, TimeSpan.Zero);
            if (refusal == null)
            {
                call.Accepted?.Invoke();
                call.Succeed(reply);
            }
            else
            {
                if (refusal.Code == ErrorCode.SchemaChanged)
                {
                    Catalog.Forget();
                }
                call.Refused?.Invoke(refusal);
                call.Fail(refusal.ToException());
            }
            call.Place.List?.Remove(call.Place);
            if (_waiting.Count > 0)
            {
                Monitor.PulseAll(Gate);
            }
        }
    }
}
