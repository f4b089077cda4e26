using System.Runtime.InteropServices;
using System.Text;
using Google.FlatBuffers;

namespace Ecsd;

/// <summary>One component's values in <see cref="Rows"/>, or one column of groups.</summary>
public sealed class RowColumn
{
    private readonly ValueStore _states;
    private readonly ValueStore? _lengths;

    /// <summary>All of its stores. Each has an entry for every row.</summary>
    private readonly ValueStore[] _stores;

    internal RowColumn(ComponentDescription component, BufferPool pool, bool isMirrored = false)
    {
        Component = component;
        IsMirrored = isMirrored;
        Values = new ValueStore(component.Width, pool);
        _states = new ValueStore(sizeof(State), pool);
        _lengths = component.Collection == null ? null : new ValueStore(sizeof(uint), pool);
        Capacities = component.Collection == CollectionKind.ArrayRing
            ? new ValueStore(sizeof(uint), pool)
            : null;
        _stores = [.. new[] { Values, _states, _lengths, Capacities }.OfType<ValueStore>()];
    }

    private enum State : byte { NotSent, Present, Absent }

    /// <summary>What the values are.</summary>
    public ComponentDescription Component { get; }

    internal ValueStore Values { get; }

    internal ValueStore? Capacities { get; }

    /// <summary>Its values change at each poll.</summary>
    internal bool IsMirrored { get; }

    /// <summary>Every row has a value, and none has only a range of its elements.</summary>
    internal bool IsWhole =>
        _states.Data.IndexOfAny((byte)State.NotSent, (byte)State.Absent) < 0
        && (_lengths == null || Enumerable.Range(0, Values.Count).All(
            row => Length(row) * Component.Layout!.Size == Values[row].Length));

    /// <summary>Whether the row has a value. If not, it reads as zeros or as empty.</summary>
    public bool Has(int row) => _states.As<State>()[row] == State.Present;

    /// <summary>In a watch's changed rows: whether this value was written or taken off.</summary>
    public bool Changed(int row) => _states.As<State>()[row] != State.NotSent;

    /// <summary>Every row's struct, or number. Changing them changes nothing on the server.</summary>
    public Span<T> Span<T>() where T : unmanaged
    {
        Component.Require(ComponentKind.Value);
        Component.Require(Shape.Of<T>());
        return Values.As<T>();
    }

    /// <summary>A collection's elements, from the oldest.</summary>
    public ReadOnlySpan<T> Elements<T>(int row) where T : unmanaged
    {
        Component.Require(ComponentKind.Collection);
        Component.Require(Shape.Of<T>());
        return MemoryMarshal.Cast<byte, T>(Values[row]);
    }

    /// <summary>How many elements the whole collection has, even if a range was read.</summary>
    public int Length(int row)
    {
        Component.Require(ComponentKind.Collection);
        int whole = _lengths!.As<int>()[row];
        return whole != 0 ? whole : Values[row].Length / Component.Layout!.Size;
    }

    /// <summary>A text, as a new string. <see cref="Bytes"/> allocates nothing.</summary>
    public string Text(int row)
    {
        Component.Require(ComponentKind.Text);
        return Encoding.UTF8.GetString(Values[row]);
    }

    /// <summary>A copy of a document, for the code that flatc generates. Null if absent.</summary>
    public ByteBuffer? Document(int row)
    {
        Component.Require(ComponentKind.Document);
        return Has(row) ? new ByteBuffer(Values[row].ToArray()) : null;
    }

    /// <summary>A value of any kind, as the server stores it.</summary>
    public ReadOnlySpan<byte> Bytes(int row) => Values[row];

    internal void Add(int count, Wire.Column column)
    {
        ByteBuffer frame = column.ByteBuffer;
        _lengths?.AddRange(frame.View<uint>(column.GetSizesBytes()));
        Capacities?.AddRange(frame.View<uint>(column.GetCapacitiesBytes()));
        Add(count, frame.View<byte>(column.GetDataBytes()),
            frame.View<uint>(column.GetOffsetsBytes()), frame.View<byte>(column.GetPresentBytes()));
    }

    /// <summary>Adds rows, which all have a value unless <c>present</c> has a byte for each.</summary>
    internal void Add(
        int count, ReadOnlySpan<byte> data, ReadOnlySpan<uint> offsets, ReadOnlySpan<byte> present)
    {
        Values.AddRange(count, data, offsets);
        Span<State> states = Extend(Values.Count, count, State.Present);
        for (int row = 0; row < present.Length; row++)
        {
            states[row] = present[row] == 0 ? State.Absent : State.Present;
        }
    }

    internal void AddAbsent(int count) => Extend(Values.Count + count, count, State.Absent);

    internal void PadTo(int count)
    {
        foreach (ValueStore store in _stores)
        {
            store.PadTo(count);
        }
    }

    internal void Reserve(int count)
    {
        foreach (ValueStore store in _stores)
        {
            store.Reserve(count);
        }
    }

    /// <summary>Takes the values that were sent, each into the row that <c>rows</c> gives.</summary>
    internal void Merge(RowColumn news, ReadOnlySpan<int> rows)
    {
        ReadOnlySpan<State> states = news._states.As<State>();
        for (int store = 0; store < _stores.Length; store++)
        {
            for (int i = 0; i < rows.Length; i++)
            {
                if (states[i] != State.NotSent)
                {
                    _stores[store].Replace(rows[i], news._stores[store][i]);
                }
            }
        }
    }

    /// <summary>Moves the last row into its place.</summary>
    internal void Remove(int row)
    {
        foreach (ValueStore store in _stores)
        {
            store.Remove(row);
        }
    }

    internal void Release()
    {
        foreach (ValueStore store in _stores)
        {
            store.Release();
        }
    }

    private Span<State> Extend(int total, int added, State state)
    {
        PadTo(total);
        Span<State> states = _states.As<State>()[^added..];
        states.Fill(state);
        return states;
    }
}
