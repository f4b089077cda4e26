using System.Text;
using Google.FlatBuffers;

namespace Ecsd;

/// <summary>Commands that run as one: which components they mean, and their frames.</summary>
internal sealed class Request
{
    /// <summary>What a frame takes besides its commands and its note.</summary>
    private const int EnvelopeBytes = 512;

    private readonly Dictionary<string, ComponentDescription> _components = [];

    /// <summary>For each frame, the index of the first piece that comes after it.</summary>
    private readonly List<int> _frameEnds = [];

    public Request(params Command[] commands)
    {
        Commands = commands;
        Writes = commands.Any(command => command.Traits.HasFlag(Traits.Writes));
    }

    public Command[] Commands { get; }

    public bool Writes { get; }

    public string? Note { get; init; }

    public bool JournalAll { get; init; }

    public WorldPosition? NotBefore { get; init; }

    /// <summary>The commands as the server counts them.</summary>
    public List<Piece> Pieces { get; } = [];

    /// <summary>Zero until it has been planned.</summary>
    public int FrameCount => _frameEnds.Count;

    /// <summary>A last frame that makes the server drop those that came before it.</summary>
    public static ArraySegment<byte> Abandon(FlatBufferBuilder builder, ulong number)
    {
        builder.Clear();
        VectorOffset needed = Texts(builder, [Features.Abandoned]);
        Wire.Request.StartRequest(builder);
        Wire.Request.AddNumber(builder, number);
        Wire.Request.AddFeatures(builder, needed);
        return Frame.Finish(builder, Wire.Body.Request, Wire.Request.EndRequest(builder).Value);
    }

    public ComponentDescription Describe(ComponentName name) => _components[name.ToString()];

    public Dictionary<uint, ComponentDescription> ComponentsById() =>
        _components.Values.GroupBy(each => each.Id).ToDictionary(same => same.Key, Enumerable.First);

    /// <summary>Takes what the catalog has. Gives each other name, and the first command with it.</summary>
    public Dictionary<string, int> Resolve(Catalog catalog)
    {
        var missing = new Dictionary<string, int>();
        for (int index = 0; index < Commands.Length; index++)
        {
            foreach (string name in Commands[index].AllComponents.Select(each => each.ToString()))
            {
                if (catalog.Find(name) is { } known)
                {
                    _components[name] = known;
                }
                else if (!_components.ContainsKey(name))
                {
                    missing.TryAdd(name, index);
                }
            }
        }
        return missing;
    }

    /// <summary>Checks its types, and shares its commands out among frames of at most this size.</summary>
    public void Plan(long frameBytes)
    {
        long room = frameBytes - EnvelopeBytes - Encoding.UTF8.GetByteCount(Note ?? "");
        // Only a description in the same request is sure to explain every column's id.
        if (Commands.Any(command => command.Selection is { Others: true }))
        {
            Pieces.AddRange(Piece.Cut(Command.Describe(), room));
        }
        for (int index = 0; index < Commands.Length; index++)
        {
            try
            {
                Check(Commands[index]);
                foreach (Piece piece in Piece.Cut(Commands[index], room))
                {
                    Pieces.Add(piece.Bytes <= room ? piece : throw TooLarge(piece, frameBytes));
                }
            }
            catch (EcsdException error)
            {
                throw (error.Failure with { Command = index }).ToException();
            }
        }
        long filled = 0;
        for (int index = 0; index < Pieces.Count; filled += Pieces[index++].Bytes)
        {
            if (filled > 0 && filled + Pieces[index].Bytes > Math.Min(room, Piece.PreferredBytes))
            {
                _frameEnds.Add(index);
                filled = 0;
            }
        }
        _frameEnds.Add(Pieces.Count);
    }

    public ArraySegment<byte> Encode(FlatBufferBuilder builder, int frame, ulong number, bool retry)
    {
        builder.Clear();
        int first = frame == 0 ? 0 : _frameEnds[frame - 1];
        var commands = new Offset<Wire.Command>[_frameEnds[frame] - first];
        var features = new HashSet<string?>
        {
            JournalAll ? Features.Sampled : null,
            NotBefore != null ? Features.NotBefore : null,
        };
        for (int i = 0; i < commands.Length; i++)
        {
            Piece piece = Pieces[first + i];
            commands[i] = new PieceEncoder(builder, piece, _components).Encode();
            features.Add(piece.Command.Feature);
            features.Add(piece.Command.Parameters.Length > 0 ? Features.Queries : null);
        }
        bool isLast = frame == FrameCount - 1;
        VectorOffset listed = builder.CreateVectorOfTables(commands);
        VectorOffset needed = Texts(builder, features.OfType<string>());
        StringOffset note = builder.CreateString(isLast ? Note : null);
        Wire.Request.StartRequest(builder);
        if (isLast && NotBefore is (ulong epoch, ulong sequence))
        {
            Wire.Request.AddNotBefore(builder, Wire.Position.CreatePosition(builder, epoch, sequence));
        }
        Wire.Request.AddNumber(builder, number);
        Wire.Request.AddCommands(builder, listed);
        Wire.Request.AddFeatures(builder, needed);
        Wire.Request.AddNote(builder, note);
        Wire.Request.AddMore(builder, !isLast);
        Wire.Request.AddRetry(builder, retry && isLast);
        Wire.Request.AddJournalAll(builder, JournalAll && isLast);
        return Frame.Finish(builder, Wire.Body.Request, Wire.Request.EndRequest(builder).Value);
    }

    private static VectorOffset Texts(FlatBufferBuilder builder, IEnumerable<string> texts) =>
        Wire.Request.CreateFeaturesVector(builder, texts.Select(builder.CreateString).ToArray());

    private static EcsdException TooLarge(Piece piece, long frameBytes) =>
        Failure.Raise(
            ErrorCode.LimitExceeded,
            $"this {piece.Command.Action} has {piece.Bytes} bytes that cannot be split, and the "
                + $"server's --max-frame-bytes is {frameBytes}; use several commands in a batch");

    private void Check(Command command)
    {
        foreach (Column column in command.Columns)
        {
            column.Check(Describe(column.Component));
        }
        foreach (ComponentName name in command.Selection?.Columns ?? [])
        {
            if (name.Shape is { } shape)
            {
                Describe(name).Require(shape);
            }
        }
    }
}
