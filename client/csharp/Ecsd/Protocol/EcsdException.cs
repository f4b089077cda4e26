namespace Ecsd;

/// <summary>
/// A call failed. It has not changed the world, unless this is an
/// <see cref="OutcomeUnknownException"/>.
/// </summary>
public class EcsdException : Exception
{
    internal EcsdException(Failure failure)
        : base(failure.Message, failure.Cause)
    {
        Failure = failure;
    }

    /// <summary>The reason, which is the same in every release.</summary>
    public ErrorCode Code => Failure.Code;

    /// <summary>The index in its batch of the command at fault, if one is.</summary>
    public int? Command => Failure.Command;

    /// <summary>If a replica has refused a write: the address of the server that it follows.</summary>
    public string? Leader => Failure.Leader;

    internal Failure Failure { get; }
}

/// <summary>The server cannot be reached or does not answer, or the client is closed.</summary>
public sealed class ConnectionException : EcsdException
{
    internal ConnectionException(Failure failure) : base(failure) { }
}

/// <summary>The request may or may not have been applied.</summary>
public sealed class OutcomeUnknownException : EcsdException
{
    internal OutcomeUnknownException(Failure failure) : base(failure) { }
}

/// <summary>The token is wrong, or does not allow the command.</summary>
public sealed class AccessDeniedException : EcsdException
{
    internal AccessDeniedException(Failure failure) : base(failure) { }
}

/// <summary>A handle or a name stands for no living entity.</summary>
public sealed class NoSuchEntityException : EcsdException
{
    internal NoSuchEntityException(Failure failure) : base(failure) { }
}

/// <summary>A component is unknown, has been migrated, or differs from its C# type.</summary>
public sealed class SchemaException : EcsdException
{
    internal SchemaException(Failure failure) : base(failure) { }
}

/// <summary>One of a batch's expectations did not hold.</summary>
public sealed class ExpectationFailedException : EcsdException
{
    internal ExpectationFailedException(Failure failure) : base(failure) { }
}

/// <summary>The request would break a rule of the schema, or take another entity's name.</summary>
public sealed class RuleViolationException : EcsdException
{
    internal RuleViolationException(Failure failure) : base(failure) { }
}

/// <summary>The server is a replica. Writes go to its <see cref="EcsdException.Leader"/>.</summary>
public sealed class NotLeaderException : EcsdException
{
    internal NotLeaderException(Failure failure) : base(failure) { }
}

/// <summary>A replica did not reach a position in time. It is safe to try again.</summary>
public sealed class BehindException : EcsdException
{
    internal BehindException(Failure failure) : base(failure) { }
}

/// <summary>A cluster's leader reaches too few members. It is safe to try again.</summary>
public sealed class TooFewCopiesException : EcsdException
{
    internal TooFewCopiesException(Failure failure) : base(failure) { }
}
