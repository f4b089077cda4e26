namespace Ecsd;

/// <summary>Why a call failed. A later server may send other numbers.</summary>
public enum ErrorCode
{
#pragma warning disable CS1591 // docs/reference/protocol.md explains the server's codes.
    Unknown = Wire.ErrorCode.Unknown,
    Malformed = Wire.ErrorCode.Malformed,
    UnsupportedVersion = Wire.ErrorCode.UnsupportedVersion,
    UnsupportedFeature = Wire.ErrorCode.UnsupportedFeature,
    LimitExceeded = Wire.ErrorCode.LimitExceeded,
    InvalidArgument = Wire.ErrorCode.InvalidArgument,
    InvalidExpression = Wire.ErrorCode.InvalidExpression,
    NullHandle = Wire.ErrorCode.NullHandle,
    UnissuedHandle = Wire.ErrorCode.UnissuedHandle,
    StaleHandle = Wire.ErrorCode.StaleHandle,
    UnknownName = Wire.ErrorCode.UnknownName,
    NameTaken = Wire.ErrorCode.NameTaken,
    UnknownComponent = Wire.ErrorCode.UnknownComponent,
    MissingComponent = Wire.ErrorCode.MissingComponent,
    SchemaChanged = Wire.ErrorCode.SchemaChanged,
    DefinitionConflict = Wire.ErrorCode.DefinitionConflict,
    ExpectationFailed = Wire.ErrorCode.ExpectationFailed,
    WrongWorld = Wire.ErrorCode.WrongWorld,
    HistoryLost = Wire.ErrorCode.HistoryLost,
    ShuttingDown = Wire.ErrorCode.ShuttingDown,
    TimedOut = Wire.ErrorCode.TimedOut,
    ReadOnly = Wire.ErrorCode.ReadOnly,
    DiskFull = Wire.ErrorCode.DiskFull,
    DiskError = Wire.ErrorCode.DiskError,
    Damaged = Wire.ErrorCode.Damaged,
    OutcomeUnknown = Wire.ErrorCode.OutcomeUnknown,
    NotApplied = Wire.ErrorCode.NotApplied,
    Superseded = Wire.ErrorCode.Superseded,
    CollectionFull = Wire.ErrorCode.CollectionFull,
    NoElement = Wire.ErrorCode.NoElement,
    DataLoss = Wire.ErrorCode.DataLoss,
    AccessDenied = Wire.ErrorCode.AccessDenied,
    DuplicateKey = Wire.ErrorCode.DuplicateKey,
    OutOfBounds = Wire.ErrorCode.OutOfBounds,
    DanglingReference = Wire.ErrorCode.DanglingReference,
    StillReferenced = Wire.ErrorCode.StillReferenced,
    NotLeader = Wire.ErrorCode.NotLeader,
    Behind = Wire.ErrorCode.Behind,
    TooFewCopies = Wire.ErrorCode.TooFewCopies,
#pragma warning restore CS1591

    /// <summary>The server could not be reached, or the client is closed.</summary>
    NoConnection = 1000,

    /// <summary>A C# type differs from the server's description.</summary>
    LayoutMismatch = 1001,
}
