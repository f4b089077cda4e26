namespace Ecsd;

/// <summary>An error as a value, so that each caller who is told gets its own exception.</summary>
internal sealed record Failure(ErrorCode Code, string Message)
{
    public int? Command { get; init; }

    public string? Leader { get; init; }

    public Exception? Cause { get; init; }

    public static Failure Of(Wire.Error error) =>
        new((ErrorCode)error.Code, error.Message ?? "")
        {
            Command = error.Command < 0 ? null : error.Command,
            Leader = error.Leader,
        };

    public static EcsdException Malformed(string what, Exception? cause = null) =>
        new Failure(ErrorCode.Malformed, $"the server sent {what}") { Cause = cause }.ToException();

    public static EcsdException Raise(ErrorCode code, string message) =>
        new Failure(code, message).ToException();

    /// <summary>What to say of a write that may have run, but will get no reply.</summary>
    public Failure AsUnknownOutcome() =>
        new(ErrorCode.OutcomeUnknown, $"the request may or may not have been applied: {Message}");

    public EcsdException ToException() => Code switch
    {
        ErrorCode.NoConnection or ErrorCode.TimedOut or ErrorCode.ShuttingDown =>
            new ConnectionException(this),
        ErrorCode.OutcomeUnknown => new OutcomeUnknownException(this),
        ErrorCode.AccessDenied or ErrorCode.ReadOnly => new AccessDeniedException(this),
        ErrorCode.NullHandle or ErrorCode.UnissuedHandle or ErrorCode.StaleHandle
            or ErrorCode.UnknownName => new NoSuchEntityException(this),
        ErrorCode.UnknownComponent or ErrorCode.SchemaChanged or ErrorCode.LayoutMismatch =>
            new SchemaException(this),
        ErrorCode.ExpectationFailed => new ExpectationFailedException(this),
        ErrorCode.DuplicateKey or ErrorCode.OutOfBounds or ErrorCode.DanglingReference
            or ErrorCode.StillReferenced or ErrorCode.NameTaken => new RuleViolationException(this),
        ErrorCode.NotLeader => new NotLeaderException(this),
        ErrorCode.Behind => new BehindException(this),
        ErrorCode.TooFewCopies => new TooFewCopiesException(this),
        _ => new EcsdException(this),
    };
}
