using Google.FlatBuffers;

namespace Ecsd;

// The commands that write. With `skip`, each passes over the targets that would refuse it.
public sealed partial class Batch
{
    /// <summary>Makes an entity.</summary>
    /// <param name="columns">Its components, which are written over the template's.</param>
    /// <param name="name">A name that no other entity has.</param>
    /// <param name="template">The template to start from.</param>
    /// <param name="ttl">Its time to live.</param>
    public Spawned<Entity> Spawn(
        Columns? columns = null, string? name = null, string? template = null, TimeSpan? ttl = null)
    {
        Entity pending = Entity.Pending(_spawned);
        Command command = AddSpawn(1, columns, name == null ? null : [name], template, ttl);
        return new(command, outcome => HandlesOf(outcome)[0], () => pending);
    }

    /// <summary>Makes many entities. There may be a name for each, where an empty one is none.</summary>
    public Spawned<Entity[]> SpawnMany(
        int count, Columns? columns = null, IEnumerable<string>? names = null, string? template = null,
        TimeSpan? ttl = null)
    {
        int first = _spawned;
        Command command = AddSpawn((int)Counts.Checked(count), columns, names, template, ttl);
        return new(command, HandlesOf, () => [.. Enumerable.Range(first, count).Select(Entity.Pending)]);
    }

    /// <summary>Writes values. A whole value adds its component where that is absent.</summary>
    public Promised<Applied> Set(Targets targets, Columns columns, bool skip = false) =>
        Write(new Command(Wire.Action.Set, e =>
            Wire.Set.CreateSet(e.Builder, e.TargetKind, e.Target(), e.Columns(), skip).Value)
        {
            Targets = targets,
            Columns = [.. columns],
            Parameters = ParametersOf(targets),
        });

    /// <summary>Writes the same struct to every target.</summary>
    public Promised<Applied> Set<T>(Targets targets, T value, bool skip = false) where T : unmanaged =>
        Set(targets, Column.Of(value), skip);

    /// <summary>Computes fields on the server, as in <c>Position += Velocity * $dt</c>.</summary>
    public Promised<Applied> Update(
        Targets targets, string assignments, Parameters? parameters = null, bool skip = false) =>
        Write(new Command(Wire.Action.Update, e => Wire.Update.CreateUpdate(
            e.Builder, e.TargetKind, e.Target(), e.Text(assignments), skip).Value)
        {
            Targets = targets,
            Parameters = ParametersOf(targets, parameters),
            Texts = [assignments],
        });

    /// <summary>Takes a component off, where it is present.</summary>
    public Promised<Applied> Remove(Targets targets, ComponentName component, bool skip = false) =>
        Remove(targets, [component], skip);

    /// <summary>Takes components off, where they are present.</summary>
    public Promised<Applied> Remove(
        Targets targets, IEnumerable<ComponentName> components, bool skip = false) =>
        Write(new Command(Wire.Action.Remove, e =>
            Wire.Remove.CreateRemove(e.Builder, e.TargetKind, e.Target(), e.Components(), skip).Value)
        {
            Targets = targets,
            Components = [.. components],
            Parameters = ParametersOf(targets),
        });

    /// <summary>Destroys entities, and all that the schema's relations take along.</summary>
    public Promised<Applied> Despawn(Targets targets, bool skip = false) =>
        Write(new Command(Wire.Action.Despawn, e =>
            Wire.Despawn.CreateDespawn(e.Builder, e.TargetKind, e.Target(), skip).Value)
        {
            Targets = targets,
            Parameters = ParametersOf(targets),
        });

    /// <summary>Names one entity. An empty name takes its name away.</summary>
    public Promised<Applied> Rename(Targets entity, string name, bool skip = false) =>
        Rename(entity, [name], skip);

    /// <summary>Gives each target a name. They may swap theirs.</summary>
    public Promised<Applied> Rename(Targets targets, IEnumerable<string> names, bool skip = false) =>
        Write(new Command(Wire.Action.Rename, e =>
            Wire.Rename.CreateRename(e.Builder, e.TargetKind, e.Target(), e.Names(), skip).Value)
        {
            Targets = targets,
            Names = Values.OfTexts(names),
            Parameters = ParametersOf(targets),
        });

    /// <summary>Sets a time to live, from now. Null takes it away.</summary>
    public Promised<Applied> SetTtl(Targets targets, TimeSpan? ttl, bool skip = false)
    {
        long time = ttl is { } given ? Microseconds.Of(given, nameof(ttl)) : -1;
        return Write(new Command(Wire.Action.SetTtl, e =>
            Wire.SetTtl.CreateSetTtl(e.Builder, e.TargetKind, e.Target(), e.Number(time), skip).Value)
        {
            Targets = targets,
            Parameters = ParametersOf(targets),
        });
    }

    private static Entity[] HandlesOf(Outcome outcome)
    {
        using Rows rows = outcome.Rows;
        return rows.Entities.ToArray();
    }

    private static int EncodeSpawn(PieceEncoder e, string? template, long? ttl)
    {
        VectorOffset columns = e.Columns();
        Offset<Wire.Strings> names = e.Names();
        VectorOffset ttls = ttl is { } time ? e.Number(time) : default;
        Wire.Spawn.StartSpawn(e.Builder);
        Wire.Spawn.AddCount(e.Builder, e.Count);
        Wire.Spawn.AddColumns(e.Builder, columns);
        Wire.Spawn.AddNames(e.Builder, names);
        Wire.Spawn.AddTtlsUs(e.Builder, ttls);
        if (template != null)
        {
            Wire.Spawn.AddFromTemplate(e.Builder, e.Reference(template));
        }
        return Wire.Spawn.EndSpawn(e.Builder).Value;
    }

    private Command AddSpawn(
        int count, Columns? columns, IEnumerable<string>? names, string? template, TimeSpan? ttl)
    {
        long? time = ttl is { } given ? Microseconds.Of(given, nameof(ttl)) : null;
        Command command = Add(new Command(Wire.Action.Spawn, e => EncodeSpawn(e, template, time))
        {
            Count = count,
            Columns = columns?.ToArray() ?? [],
            Names = names == null ? null : Values.OfTexts(names),
            Components = template == null ? [] : [template],
        });
        _spawned += count;
        return command;
    }

    private Promised<Applied> Write(Command command) => Add(command, outcome => outcome.Applied);
}
