namespace Ecsd;

/// <summary>What a server said of itself and of this connection.</summary>
public sealed class ServerInfo
{
    internal ServerInfo(Wire.Welcome welcome)
    {
        Version = welcome.ServerVersion ?? "";
        WorldId = (welcome.World!.Value.High, welcome.World!.Value.Low);
        Position = new(welcome.Position!.Value.Epoch, welcome.Position!.Value.Sequence);
        Features = Vectors.ToList(welcome.FeaturesLength, welcome.Features);
        FrameBytes = (long)Math.Min(welcome.Limits!.Value.FrameBytes, 1 << 29);
        IsReadOnly = welcome.ReadOnly;
        Leader = welcome.Leader;
        LogId = welcome.LogId != 0 ? welcome.LogId : Position.Epoch;
        Rights = welcome.Rights is { } rights ? new TokenRights(rights) : null;
    }

    /// <summary>Its release, such as 1.1.0.</summary>
    public string Version { get; }

    /// <summary>The id of its world, as 32 hexadecimal digits.</summary>
    public string World => $"{WorldId.High:x16}{WorldId.Low:x16}";

    /// <summary>What it has, such as <c>journal</c>.</summary>
    public IReadOnlyList<string> Features { get; }

    /// <summary>Whether this connection can change nothing.</summary>
    public bool IsReadOnly { get; }

    /// <summary>What the token allows. Null if the server is older than named rights.</summary>
    public TokenRights? Rights { get; }

    /// <summary>Null unless it is a replica: the address of the server that it follows.</summary>
    public string? Leader { get; }

    /// <summary>The numbers of log lines start again when this changes.</summary>
    internal ulong LogId { get; }

    internal (ulong High, ulong Low) WorldId { get; }

    internal WorldPosition Position { get; }

    /// <summary>Its limit, or the most that FlatBuffers' builder can grow to hold.</summary>
    internal long FrameBytes { get; }

    /// <summary>Its world can go back in time.</summary>
    internal bool IsReplay => Features.Contains(Ecsd.Features.Replay);
}

/// <summary>What a token allows.</summary>
public sealed class TokenRights
{
    internal TokenRights(Wire.Rights rights)
    {
        Token = rights.Token ?? "";
        Read = rights.ReadAll || rights.ReadUnlisted
            ? null
            : Vectors.ToList(rights.ReadLength, rights.Read);
        Write = rights.WriteAll || rights.WriteUnlisted
            ? null
            : Vectors.ToList(rights.WriteLength, rights.Write);
        May = Vectors.ToList(rights.MayLength, rights.May);
    }

    /// <summary>The token's name. Empty on a server that has no tokens.</summary>
    public string Token { get; }

    /// <summary>The components that it may read. Null for all, or for too many to name in a greeting.</summary>
    public IReadOnlyList<string>? Read { get; }

    /// <summary>The components that it may write. Null for all, or for too many to name in a greeting.</summary>
    public IReadOnlyList<string>? Write { get; }

    /// <summary>Its other rights, such as <c>spawn</c> and <c>names</c>.</summary>
    public IReadOnlyList<string> May { get; }
}
