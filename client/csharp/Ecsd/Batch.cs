namespace Ecsd;

/// <summary>
/// Commands that run as one atomic request. Each sees what the earlier ones did, and if one is
/// refused, none has any effect. Use a batch from one thread at a time.
/// </summary>
public sealed partial class Batch
{
    private readonly Connection _connection;
    private readonly List<Command> _commands = [];
    private int _spawned;

    internal Batch(Connection connection, string? note)
    {
        _connection = connection;
        Note = note;
    }

    /// <summary>Up to 1,024 bytes that the journal keeps with its changes.</summary>
    public string? Note { get; set; }

    /// <summary>Whether what it writes to sampled components is journaled too.</summary>
    public bool JournalAll { get; set; }

    /// <summary>Sends its commands, which leaves it empty. Requests run in the order of these calls.</summary>
    /// <param name="cancellation">Stops the wait. A request that has been sent may still be applied.</param>
    public Task<Reply> ExecuteAsync(CancellationToken cancellation = default)
    {
        var request = new Request([.. _commands]) { Note = Note, JournalAll = JournalAll };
        _commands.Clear();
        _spawned = 0;
        return _connection.RunAsync(new Call(request), cancellation);
    }

    /// <summary>Refuses the batch unless every target is alive, and matches the filter if one is given.</summary>
    public void Expect(Targets targets, Filter? filter = null) => Expect(targets, filter, []);

    /// <summary>Refuses the batch unless every target holds exactly these values.</summary>
    public void ExpectValues(Targets targets, Columns columns) => Expect(targets, null, [.. columns]);

    /// <summary>Refuses the batch unless each target has its name. An empty one stands for none.</summary>
    public void ExpectNames(Targets targets, params string[] names) =>
        Expect(targets, null, [], Values.OfTexts(names));

    /// <summary>Refuses the batch unless the number of matches is within bounds.</summary>
    public void ExpectCount(Filter filter, long atLeast = 0, long? atMost = null)
    {
        (ulong least, long most) = ((ulong)Counts.Checked(atLeast), Counts.OrNone(atMost));
        Add(new Command(Wire.Action.ExpectCount, e =>
            Wire.ExpectCount.CreateExpectCount(e.Builder, e.Filter(), least, most).Value)
        {
            Filter = filter,
            Parameters = filter.Parameters,
        });
    }

    /// <summary>Adds a line to the server's log. The result is false if a rate limit suppressed it.</summary>
    public Promised<bool> WriteLog(string text, LogLevel level = LogLevel.Info) =>
        Add(
            new Command(Wire.Action.WriteLog, e =>
                Wire.WriteLog.CreateWriteLog(e.Builder, (Wire.LogLevel)level, e.Text(text)).Value)
            {
                Texts = [text],
            },
            outcome => outcome.Count > 0);

    private static Parameter[] ParametersOf(Targets targets, Parameters? more = null) =>
        Parameters.Join(
            (targets ?? throw new ArgumentNullException(nameof(targets))).Filter?.Parameters, more);

    private void Expect(Targets targets, Filter? filter, Column[] columns, Values? names = null) =>
        Add(new Command(Wire.Action.Expect, e => Wire.Expect.CreateExpect(
            e.Builder, e.TargetKind, e.Target(), e.Filter(), e.Columns(), namesOffset: e.Names()).Value)
        {
            Targets = targets,
            Filter = filter,
            Columns = columns,
            Names = names,
            Parameters = [.. ParametersOf(targets).Union(filter?.Parameters ?? [])],
            Feature = columns.Length > 0 || names != null ? Features.ExpectValues : null,
        });

    private Promised<T> Add<T>(Command command, Func<Outcome, T> read) => new(Add(command), read);

    private Command Add(Command command)
    {
        foreach (Column column in command.Columns.Where(column => !column.IsUniform))
        {
            CheckCount(column.Values, command.Rows, $"values of {column.Component}");
        }
        if (command.Names != null)
        {
            CheckCount(command.Names, command.Rows, "names");
        }
        _commands.Add(command);
        return command;
    }

    private static void CheckCount(Values list, int? entities, string what)
    {
        if (list.Count != entities)
        {
            throw new ArgumentException(entities == null
                ? $"a filter's matches have no order, so they cannot be given a list of {what}"
                : $"there are {list.Count} {what} for {entities} entities");
        }
    }
}
