using System.Runtime.InteropServices;
using Google.FlatBuffers;

namespace Ecsd;

/// <summary>A target that was passed over.</summary>
/// <param name="Entity">Its handle, or null for an unknown name.</param>
/// <param name="Index">Its place among the command's targets.</param>
/// <param name="Reason">The error that it would have caused.</param>
public readonly record struct SkippedTarget(Entity Entity, int Index, ErrorCode Reason);

/// <summary>
/// Entities and their values at one moment, with one packed column for each component. Disposing
/// of them lets later results use their memory, so no span may be used after that.
/// </summary>
public class Rows : IDisposable
{
    private static readonly ComponentDescription NameColumn = new("@name", ComponentKind.Text);

    private static readonly ComponentDescription TtlColumn =
        new("@ttl", ComponentKind.Value, new FieldDescription("", FieldType.Int64));

    private readonly BufferPool _pool;
    private readonly bool _isMirror;
    private readonly List<RowColumn> _columns = [];

    internal Rows(BufferPool pool, bool isMirror = false)
    {
        _pool = pool;
        _isMirror = isMirror;
        Handles = new ValueStore(FieldDescription.SizeOf(FieldType.Handle), pool);
    }

    /// <summary>How many rows there are.</summary>
    public int Count => Handles.Count;

    /// <summary>Each row's entity.</summary>
    public ReadOnlySpan<Entity> Entities => Handles.As<Entity>();

    /// <summary>The components' columns.</summary>
    public IEnumerable<RowColumn> Columns =>
        _columns.Where(column => column.Component != NameColumn && column.Component != TtlColumn);

    /// <summary>The targets that a read with <c>skip</c> passed over.</summary>
    public IReadOnlyList<SkippedTarget> Skipped { get; internal set; } = [];

    internal ValueStore Handles { get; }

    internal List<RowColumn> AllColumns => _columns;

    /// <summary>Its entities, as a write may hold them until it is answered.</summary>
    internal Values StableHandles => _isMirror ? Handles.Copy(BufferPool.None) : Handles;

    /// <summary>A component's column. <c>"@name"</c> and <c>"@ttl"</c> are columns too.</summary>
    public RowColumn this[ComponentName component] =>
        Find(component.ToString(), StringComparison.Ordinal)
        ?? Find(component.ToString(), StringComparison.OrdinalIgnoreCase)
        ?? throw new KeyNotFoundException($"{component} was not read; add it to the selection");

    /// <summary>Every row's struct. Changing them changes nothing on the server.</summary>
    /// <param name="component">Needed only if the type's name does not say.</param>
    public Span<T> Span<T>(ComponentName component = default) where T : unmanaged =>
        this[component.Or<T>()].Span<T>();

    /// <summary>An entity's name, which is empty if it has none.</summary>
    public string Name(int row) => this[NameColumn.Name].Text(row);

    /// <summary>The time that an entity had left to live, or null if it does not expire.</summary>
    public TimeSpan? Ttl(int row)
    {
        RowColumn ttls = this[TtlColumn.Name];
        long microseconds = ttls.Span<long>()[row];
        return ttls.Has(row) && microseconds >= 0 ? Microseconds.ToTimeSpan(microseconds) : null;
    }

    /// <inheritdoc/>
    public void Dispose()
    {
        Release();
        GC.SuppressFinalize(this);
    }

    /// <summary>Adds a part of a reply. <c>names</c> and <c>ttls</c> say that it tells of them.</summary>
    internal void Add(
        Wire.Rows part, Dictionary<uint, ComponentDescription> described, bool names, bool ttls)
    {
        ByteBuffer frame = part.ByteBuffer;
        int count = part.HandlesLength;
        ReadOnlySpan<Entity> handles = Vectors.Handles(part.Handles(0), count);
        for (int i = 0; i < part.ColumnsLength; i++)
        {
            Wire.Column column = part.Columns(i)!.Value;
            ColumnOf(described[column.Component!.Value.Id]).Add(count, column);
        }
        if (part.Names is { } strings)
        {
            ColumnOf(NameColumn).Add(
                count, frame.View<byte>(strings.GetDataBytes()),
                frame.View<uint>(strings.GetOffsetsBytes()), default);
        }
        else if (names)
        {
            ColumnOf(NameColumn).AddAbsent(count);
        }
        if (part.TtlsUsLength > 0)
        {
            ColumnOf(TtlColumn).Add(
                count, MemoryMarshal.AsBytes(frame.View<long>(part.GetTtlsUsBytes())), default, default);
        }
        else if (ttls)
        {
            ColumnOf(TtlColumn).AddAbsent(count);
        }
        Handles.AddRange(handles);
        PadColumns();
    }

    /// <summary>Makes sure of the columns that were selected, which no part may have had.</summary>
    internal void Include(IEnumerable<ComponentDescription> components, bool names, bool ttls)
    {
        foreach (ComponentDescription component in components)
        {
            ColumnOf(component);
        }
        if (names)
        {
            ColumnOf(NameColumn);
        }
        if (ttls)
        {
            ColumnOf(TtlColumn);
        }
    }

    internal void Reserve(int count)
    {
        Handles.Reserve(count);
        foreach (RowColumn column in _columns)
        {
            column.Reserve(count);
        }
    }

    internal void PadColumns()
    {
        foreach (RowColumn column in _columns)
        {
            column.PadTo(Count);
        }
    }

    /// <summary>Finds it, or adds one in which no row has a value.</summary>
    internal RowColumn ColumnOf(ComponentDescription component)
    {
        foreach (RowColumn column in _columns)
        {
            if (column.Component.Id == component.Id && column.Component.Name == component.Name)
            {
                return column;
            }
        }
        var added = new RowColumn(component, _pool, _isMirror);
        added.PadTo(Count);
        _columns.Add(added);
        return added;
    }

    private protected virtual void Release()
    {
        Handles.Release();
        _columns.ForEach(column => column.Release());
    }

    private RowColumn? Find(string name, StringComparison comparison)
    {
        RowColumn? found = null;
        int matches = 0;
        foreach (RowColumn column in _columns)
        {
            string full = column.Component.Name;
            if (full.Equals(name, comparison))
            {
                return column;
            }
            if (full.AsSpan(full.LastIndexOf('.') + 1).Equals(name, comparison))
            {
                (found, matches) = (column, matches + 1);
            }
        }
        return matches <= 1
            ? found
            : throw new KeyNotFoundException($"several columns are called {name}; give a full name");
    }
}
