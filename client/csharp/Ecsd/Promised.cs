namespace Ecsd;

/// <summary>The result that a batch's command will have.</summary>
public class Promised<T>
{
    private readonly Command _command;
    private readonly Lazy<T> _value;

    internal Promised(Command command, Func<Outcome, T> read)
    {
        _command = command;
        _value = new Lazy<T>(() => read(command.Outcome!));
    }

    /// <summary>False until the batch has succeeded, and for a read in a recalled batch.</summary>
    public bool HasValue => _command.Outcome != null;

    /// <summary>The result.</summary>
    /// <exception cref="InvalidOperationException">It has none.</exception>
    public T Value =>
        HasValue
            ? _value.Value
            : throw new InvalidOperationException(
                "this command has no result: its batch has not succeeded, or the command only "
                    + "reads and the batch's first reply was lost");
}

/// <summary>What a batch will spawn.</summary>
public sealed class Spawned<T> : Promised<T>
{
    private readonly Func<T> _pending;

    internal Spawned(Command command, Func<Outcome, T> read, Func<T> pending)
        : base(command, read)
    {
        _pending = pending;
    }

    /// <summary>Stands for it in the same batch, as a target or in a handle field.</summary>
    public T Pending => _pending();
}
