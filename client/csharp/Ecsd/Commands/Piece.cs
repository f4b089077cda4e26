using System.Text;

namespace Ecsd;

/// <summary>A command for some of its entities, which fits in a frame.</summary>
/// <param name="Command">The whole command.</param>
/// <param name="First">The index of its first entity among the command's.</param>
/// <param name="Count">How many entities it has.</param>
/// <param name="Bytes">No less than its encoding takes.</param>
internal readonly record struct Piece(Command Command, int First, int Count, long Bytes)
{
    /// <summary>A frame of this size is still in the CPU's cache when it is sent.</summary>
    public const int PreferredBytes = 256 << 10;

    /// <summary>More than any table takes, with its vtable and its vectors' lengths and padding.</summary>
    private const int TableBytes = 128;

    /// <summary>Cuts a command into pieces of at most <c>room</c> bytes, where it can.</summary>
    public static IEnumerable<Piece> Cut(Command command, long room)
    {
        Values[] lists = [.. ListsOf(command)];
        long shared = SharedBytes(command);
        int rows = command.Rows ?? 0;
        if (command.Rows == null || (command.Traits & ~Traits.Writes) == Traits.None)
        {
            yield return new Piece(command, 0, rows, shared + lists.Sum(BytesOf));
            yield break;
        }
        if (command.Traits.HasFlag(Traits.CutFreely) && shared < PreferredBytes / 2)
        {
            room = Math.Min(room, PreferredBytes);
        }
        int first = 0;
        do
        {
            (int count, long bytes) = Fit(lists, first, rows - first, room - shared);
            yield return new Piece(command, first, count, shared + bytes);
            first += count;
        }
        while (first < rows);
    }

    /// <summary>Those that have an entry for each of its entities.</summary>
    private static IEnumerable<Values> ListsOf(Command command) =>
        command.Columns
            .SelectMany(column => new[]
            {
                column.IsUniform ? null : column.Values,
                column.Capacities is { Count: not 1 } each ? each : null,
            })
            .Append(command.Targets?.Listed)
            .Append(command.Names)
            .OfType<Values>();

    /// <summary>What each piece repeats.</summary>
    private static long SharedBytes(Command command) =>
        (4 * TableBytes)
        + (command.AllComponents.Count() * 48L)
        + command.Columns.Sum(column => TableBytes + BytesOf(column.Path)
            + (column.IsUniform ? column.Values.Data.Length : 0))
        + command.Parameters.Sum(each => TableBytes + BytesOf(each.Name) + BytesOf(each.Values))
        + command.Texts.Concat(command.Filters.Select(filter => filter.Condition)).Sum(BytesOf);

    private static long BytesOf(string? text) => text == null ? 0 : Encoding.UTF8.GetByteCount(text);

    private static long BytesOf(Values values) => Fit([values], 0, values.Count, long.MaxValue).Bytes;

    /// <summary>How many of the rows that are left fit. The first always does.</summary>
    private static (int Count, long Bytes) Fit(Values[] lists, int first, int left, long room)
    {
        Values[] variable = Array.FindAll(lists, list => list.Width == Values.Variable);
        long width = lists.Sum(list => list.Width == Values.Variable ? sizeof(uint) : list.Width);
        if (variable.Length == 0)
        {
            int fitting = (int)Math.Min(left, width == 0 ? left : Math.Max(room / width, 1));
            return (fitting, fitting * width);
        }
        (int count, long bytes) = (0, 0);
        for (; count < left; count++)
        {
            long row = width;
            foreach (Values list in variable)
            {
                row += list[first + count].Length;
            }
            if (count > 0 && bytes + row > room)
            {
                break;
            }
            bytes += row;
        }
        return (count, bytes);
    }
}
