using Google.FlatBuffers;

namespace Ecsd;

// The commands that edit collections. Index 0 is the oldest element, and -1 the newest.
public sealed partial class Batch
{
    /// <summary>Adds elements at the newest end, and the component where it is absent.</summary>
    /// <param name="targets">The entities.</param>
    /// <param name="elements">From <see cref="Column.Elements"/>, or its forms for each target.</param>
    /// <param name="keep">Then drops the oldest, so that at most this many are left.</param>
    /// <param name="skip">Passes over a target that is not alive or has no room.</param>
    public Promised<Applied> Push(Targets targets, Column elements, int? keep = null, bool skip = false)
    {
        long kept = Counts.OrNone(keep);
        return Edit(Wire.Action.Push, targets, elements, e =>
            Wire.Push.CreatePush(e.Builder, e.TargetKind, e.Target(), e.Column(), kept, skip).Value);
    }

    /// <summary>Adds one element, so that it has this index.</summary>
    public Promised<Applied> Insert(Targets targets, int index, Column element, bool skip = false) =>
        Edit(Wire.Action.Insert, targets, element, e => Wire.Insert.CreateInsert(
            e.Builder, e.TargetKind, e.Target(), e.Column(), e.Number(index), skip).Value);

    /// <summary>Replaces one element.</summary>
    public Promised<Applied> SetAt(Targets targets, int index, Column element, bool skip = false) =>
        Edit(Wire.Action.SetAt, targets, element, e => Wire.SetAt.CreateSetAt(
            e.Builder, e.TargetKind, e.Target(), e.Column(), e.Number(index), skip).Value);

    /// <summary>Removes the oldest element that equals this one.</summary>
    public Promised<Applied> EraseValue(Targets targets, Column element, bool skip = false) =>
        Edit(Wire.Action.EraseValue, targets, element, e => Wire.EraseValue.CreateEraseValue(
            e.Builder, e.TargetKind, e.Target(), e.Column(), skip).Value);

    /// <summary>Removes one element.</summary>
    public Promised<Applied> EraseAt(
        Targets targets, ComponentName collection, int index, bool skip = false) =>
        Edit(Wire.Action.EraseAt, targets, collection, e =>
        {
            (int target, VectorOffset indexes) = (e.Target(), e.Number(index));
            Wire.EraseAt.StartEraseAt(e.Builder);
            Wire.EraseAt.AddTargetType(e.Builder, e.TargetKind);
            Wire.EraseAt.AddTarget(e.Builder, target);
            Wire.EraseAt.AddComponent(e.Builder, e.Reference(collection));
            Wire.EraseAt.AddIndexes(e.Builder, indexes);
            Wire.EraseAt.AddSkip(e.Builder, skip);
            return Wire.EraseAt.EndEraseAt(e.Builder).Value;
        });

    /// <summary>Drops the oldest elements, so that at most this many are left.</summary>
    public Promised<Applied> Trim(
        Targets targets, ComponentName collection, int length, bool skip = false)
    {
        long most = Counts.Checked(length);
        return Edit(Wire.Action.Trim, targets, collection, e =>
        {
            (int target, VectorOffset lengths) = (e.Target(), e.Number(most));
            Wire.Trim.StartTrim(e.Builder);
            Wire.Trim.AddTargetType(e.Builder, e.TargetKind);
            Wire.Trim.AddTarget(e.Builder, target);
            Wire.Trim.AddComponent(e.Builder, e.Reference(collection));
            Wire.Trim.AddLengths(e.Builder, lengths);
            Wire.Trim.AddSkip(e.Builder, skip);
            return Wire.Trim.EndTrim(e.Builder).Value;
        });
    }

    /// <summary>Drops every element, and keeps the component.</summary>
    public Promised<Applied> Clear(Targets targets, ComponentName collection, bool skip = false) =>
        Trim(targets, collection, 0, skip);

    /// <summary>Removes the oldest elements, or the newest, and gives them as the rows' one column.</summary>
    public Promised<Rows> Pop(
        Targets targets, ComponentName collection, int count = 1, bool newest = false, bool skip = false)
    {
        uint popped = (uint)Counts.Checked(count);
        int Encode(PieceEncoder e)
        {
            int target = e.Target();
            Wire.Pop.StartPop(e.Builder);
            Wire.Pop.AddTargetType(e.Builder, e.TargetKind);
            Wire.Pop.AddTarget(e.Builder, target);
            Wire.Pop.AddComponent(e.Builder, e.Reference(collection));
            Wire.Pop.AddCount(e.Builder, popped);
            Wire.Pop.AddNewest(e.Builder, newest);
            Wire.Pop.AddSkip(e.Builder, skip);
            return Wire.Pop.EndPop(e.Builder).Value;
        }

        return Add(
            new Command(Wire.Action.Pop, Encode)
            {
                Targets = targets,
                Selection = Selection.Of(collection),
                Parameters = ParametersOf(targets),
            },
            outcome => outcome.Rows);
    }

    private Promised<Applied> Edit(
        Wire.Action action, Targets targets, Column elements, Func<PieceEncoder, int> encode) =>
        Write(new Command(action, encode)
        {
            Targets = targets,
            Columns = [elements ?? throw new ArgumentNullException(nameof(elements))],
            Parameters = ParametersOf(targets),
            Feature = action == Wire.Action.Insert ? Features.Insert : null,
        });

    private Promised<Applied> Edit(
        Wire.Action action, Targets targets, ComponentName collection, Func<PieceEncoder, int> encode) =>
        Write(new Command(action, encode)
        {
            Targets = targets,
            Components = [collection],
            Parameters = ParametersOf(targets),
        });
}
