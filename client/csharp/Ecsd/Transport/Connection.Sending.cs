using Google.FlatBuffers;

namespace Ecsd;

// The sending thread: it fetches the descriptions that each call needs, and sends its frames.
internal sealed partial class Connection
{
    /// <summary>Fewer than the changes that the server remembers for one client's retries.</summary>
    private const int MaxSentCalls = 1024;

    private const int MaxKeptBuilderBytes = 4 * Piece.PreferredBytes;

    /// <summary>The id of a watch for each of its updates that the program has taken.</summary>
    private readonly Queue<uint> _taken = new();

    private FlatBufferBuilder _builder = new(1024);
    private ulong _lastNumber;

    /// <summary>Lets the server send one more of a watch's updates. The caller holds the lock.</summary>
    public void Acknowledge(uint watch)
    {
        _taken.Enqueue(watch);
        Monitor.PulseAll(Gate);
    }

    private void SendAll(Link link)
    {
        try
        {
            while (AwaitWork(out Call? call, out uint watch))
            {
                if (call == null)
                {
                    _builder.Clear();
                    int taken = Wire.Taken.CreateTaken(_builder, watch, 1).Value;
                    link.Send(Frame.Finish(_builder, Wire.Body.Taken, taken));
                }
                else if (Plan(call) && Begin(call, link))
                {
                    Send(call, link);
                }
                if (_builder.DataBuffer.Length > MaxKeptBuilderBytes)
                {
                    _builder = new FlatBufferBuilder(1024);
                }
            }
        }
        catch (EcsdException)
        {
            // The receiver meets the same loss, after any message that says why.
        }
        catch (Exception error)
        {
            // Such as memory running out, which on this thread would end the whole program.
            Close(new Failure(ErrorCode.Unknown, $"sending failed: {error.Message}") { Cause = error });
        }
    }

    /// <summary>Gives the next call or acknowledgement, or false once the socket is lost.</summary>
    private bool AwaitWork(out Call? call, out uint watch)
    {
        lock (Gate)
        {
            (call, watch) = (null, 0);
            while (Outage == null && !_taken.TryDequeue(out watch) && (call = NextCall()) == null)
            {
                Monitor.Wait(Gate);
            }
            return Outage == null;
        }
    }

    private Call? NextCall()
    {
        if (_waiting.First?.Value is not { } call || call.Lookup is { HasEnded: false }
            || _sent.Count >= MaxSentCalls)
        {
            return null;
        }
        if (call.Request.FrameCount > 0
            || call.Request.Resolve(Catalog) is not { Count: > 0 } missing)
        {
            return call;
        }
        call.Lookup = LookUp([.. missing], call);
        _waiting.AddFirst(call.Lookup.Place);
        return call.Lookup;
    }

    /// <summary>It has a command for each name, so that a refusal says which is unknown.</summary>
    private Call LookUp(KeyValuePair<string, int>[] names, Call asker)
    {
        Command[] commands = [.. names.Select(name => Command.Describe(name.Key))];
        return new Call(new Request(commands))
        {
            Accepted = () =>
            {
                for (int i = 0; i < names.Length; i++)
                {
                    Catalog.Learn(names[i].Key, commands[i].Outcome!.Descriptions.Single());
                }
            },
            Refused = refusal =>
            {
                int? command = refusal.Command is { } index ? names[index].Value : null;
                Drop(asker, (refusal with { Command = command }).ToException());
            },
        };
    }

    private bool Plan(Call call)
    {
        try
        {
            if (call.Request.FrameCount == 0)
            {
                call.Request.Plan(Server.FrameBytes);
            }
            return true;
        }
        catch (Exception error)
        {
            lock (Gate)
            {
                // The descriptions may be what is out of date.
                Catalog.Forget();
                Drop(call, error);
                call.Refused?.Invoke(new Failure(ErrorCode.InvalidArgument, error.Message));
            }
            return false;
        }
    }

    private static void Drop(Call call, Exception error)
    {
        call.Place.List?.Remove(call.Place);
        call.Fail(error);
    }

    private bool Begin(Call call, Link link)
    {
        lock (Gate)
        {
            if (call.HasEnded || Outage != null)
            {
                return false;
            }
            if (_sent.Count == 0)
            {
                link.Touch();
            }
            _waiting.Remove(call.Place);
            _sent.AddLast(call.Place);
            call.Number = call.Number == 0 ? ++_lastNumber : call.Number;
            return true;
        }
    }

    private void Send(Call call, Link link)
    {
        bool isRetry = call.MayHaveRun;
        for (int index = 0; index < call.Request.FrameCount; index++)
        {
            ArraySegment<byte> frame = default;
            Exception? fault = null;
            try
            {
                frame = call.Request.Encode(_builder, index, call.Number, isRetry);
            }
            catch (Exception error)
            {
                // Such as rows that were disposed of too soon.
                fault = isRetry && call.Request.Writes
                    ? new Failure(ErrorCode.Unknown, error.Message).AsUnknownOutcome().ToException()
                    : error;
            }
            if (!MayGoOn(call, fault, isLast: index == call.Request.FrameCount - 1))
            {
                link.Send(Request.Abandon(_builder, call.Number));
                return;
            }
            link.Send(frame);
        }
    }

    /// <summary>Asked after a frame is made, which is sound only if the call lasted until then.</summary>
    private bool MayGoOn(Call call, Exception? fault, bool isLast)
    {
        lock (Gate)
        {
            if (fault != null)
            {
                call.Fail(fault);
            }
            call.MayHaveRun |= isLast && !call.HasEnded;
            return !call.HasEnded;
        }
    }
}
