namespace Ecsd;

/// <summary>Sorts the frames of one reply into the outcomes of its request's commands.</summary>
internal sealed class ReplyReader(Request request, BufferPool pool)
{
    private readonly Dictionary<Command, Outcome> _outcomes = [];
    private readonly Dictionary<uint, ComponentDescription> _byId = request.ComponentsById();

    public void Add(Wire.Reply frame)
    {
        for (int i = 0; i < frame.ResultsLength; i++)
        {
            Wire.ResultPart part = frame.Results(i)!.Value;
            Piece piece = request.Pieces[(int)part.Command];
            if (!_outcomes.TryGetValue(piece.Command, out Outcome? outcome))
            {
                _outcomes[piece.Command] = outcome = new Outcome(pool);
            }
            outcome.Count += checked((long)part.Count);
            Add(part, piece, outcome);
        }
    }

    /// <summary>Makes room for so many times the rows that have come.</summary>
    public void Reserve(double factor)
    {
        foreach (Rows rows in _outcomes.Where(each => each.Key.Selection != null).Select(each => each.Value.Rows))
        {
            rows.Reserve((int)(rows.Count * factor));
        }
    }

    /// <summary>Gives each command its outcome. A recalled reply has none for those that read.</summary>
    public void Finish(bool isRecalled)
    {
        foreach (Command command in request.Commands)
        {
            if (isRecalled && !command.Traits.HasFlag(Traits.Writes))
            {
                continue;
            }
            Outcome outcome = _outcomes.GetValueOrDefault(command)
                ?? throw Failure.Malformed("a reply that lacks a command's result");
            if (command.Selection is { } selection)
            {
                outcome.Rows.Include(
                    selection.Columns.Select(request.Describe), selection.Names, selection.Ttls);
                outcome.Rows.Skipped = outcome.Skipped;
            }
            command.Outcome = outcome;
        }
    }

    private void Add(Wire.ResultPart part, Piece piece, Outcome outcome)
    {
        switch (part.OutputType)
        {
            case Wire.Output.Rows:
                Selection? selection = piece.Command.Selection;
                outcome.Rows.Add(
                    part.OutputAsRows(), _byId, selection?.Names ?? false, selection?.Ttls ?? false);
                break;
            case Wire.Output.Skipped:
                Add(part.OutputAsSkipped(), piece.First, outcome.Skipped);
                break;
            case Wire.Output.Descriptions:
                Add(part.OutputAsDescriptions(), outcome.Descriptions);
                break;
            case Wire.Output.Groups:
                outcome.Groups.Add(checked((int)part.Count), part.OutputAsGroups());
                break;
            case Wire.Output.LogLines:
                outcome.Log.Add(LogPage.Read(part.OutputAsLogLines()));
                break;
            default:
                break;
        }
    }

    private static void Add(Wire.Skipped part, int firstTarget, List<SkippedTarget> skipped)
    {
        for (int i = 0; i < part.TargetsLength; i++)
        {
            Wire.Skip skip = part.Targets(i)!.Value;
            skipped.Add(new(
                new Entity(skip.Handle.Slot, skip.Handle.Generation), firstTarget + (int)skip.Index,
                (ErrorCode)skip.Code));
        }
    }

    private void Add(Wire.Descriptions part, List<ComponentDescription> descriptions)
    {
        for (int i = 0; i < part.ComponentsLength; i++)
        {
            var component = new ComponentDescription(part.Components(i)!.Value);
            descriptions.Add(component);
            _byId.TryAdd(component.Id, component);
        }
    }
}
