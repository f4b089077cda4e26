namespace Ecsd;

// How the connection finds a cluster's leader, and notices when that has been replaced.
internal sealed partial class Connection
{
    /// <summary>How long a leader is silent before the client looks into it.</summary>
    private static readonly TimeSpan QuietTime = TimeSpan.FromSeconds(1);

    /// <summary>Of the present socket, or of the one that is being dialled.</summary>
    private Address _address = null!;

    /// <summary>The other members are not asked before this.</summary>
    private TimeSpan _askOthersAt;

    private ServerInfo Seek(Func<TimeSpan, ServerInfo> greet, TimeSpan timeout, TimeSpan deadline) =>
        Settings.Roster.Find(
            (address, limit) =>
            {
                _address = address;
                return greet(Min(timeout, limit ?? timeout));
            },
            deadline);

    private ServerInfo UnlessReplica(ServerInfo server) =>
        Settings.Roster.HasChoice && !string.IsNullOrEmpty(server.Leader)
            ? throw Failure.Raise(ErrorCode.NoConnection, "it is a replica; to read from it, give its address alone")
            : server;

    /// <summary>The caller holds the lock.</summary>
    private void MindSilence()
    {
        if (_link.Silence < QuietTime)
        {
            return;
        }
        if (_sent.Count > 0 && Link.Now > _askOthersAt)
        {
            _askOthersAt = TimeSpan.MaxValue;
            (Link link, Address address, ServerInfo server) = (_link, _address, Server);
            Start(() => AskOthers(link, address, server), "ecsd lookout");
        }
        else if (_sent.Count + _waiting.Count == 0 && Subscribers.Count > 0)
        {
            // This costs less than a greeting to each of the others.
            Post(_probe = new Call(new Request()));
        }
    }

    private void AskOthers(Link link, Address address, ServerInfo server)
    {
        ServerInfo? other = null;
        _ = Attempt(() => other = Settings.Roster.AskOthers(address, Look));
        lock (Gate)
        {
            _askOthersAt = Link.Now + QuietTime;
        }
        if (other != null && other.WorldId == server.WorldId && other.Position.Epoch != server.Position.Epoch)
        {
            link.Abort(new Failure(ErrorCode.NoConnection, "the server is silent, and another member leads"));
        }
    }

    /// <summary>Greets a server on a socket of its own.</summary>
    private ServerInfo Look(Address address, TimeSpan? limit)
    {
        using var link = new Link();
        var late = new Failure(ErrorCode.NoConnection, "it did not answer in time");
        using var timer = new Timer(_ => link.Abort(late), null, limit ?? QuietTime, Timeout.InfiniteTimeSpan);
        link.Connect(Settings, address);
        return UnlessReplica(new Greeting(Settings).Exchange(link, new Frame(), null, default));
    }
}
