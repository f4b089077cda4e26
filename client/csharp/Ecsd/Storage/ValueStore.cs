using System.Runtime.InteropServices;

namespace Ecsd;

/// <summary>
/// Values that can be added, replaced and removed, with no object for each. Those of variable
/// width lie in one arena, which is packed again once half of it is unused.
/// </summary>
internal sealed class ValueStore(int width, BufferPool pool) : Values
{
    private const int MaxGuessedBytes = 128 << 20;

    private readonly ByteList _extents = new(pool);
    private ByteList _data = new(pool);
    private int _count;
    private int _unused;

    public override int Count => _count;

    public override int Width => width;

    public override ReadOnlySpan<byte> Data => _data.Span;

    /// <summary>The list that has an entry of one size for each value.</summary>
    private ByteList Entries => width == Variable ? _extents : _data;

    private Span<Extent> Extents => MemoryMarshal.Cast<byte, Extent>(_extents.Span);

    public override ReadOnlySpan<byte> this[int index] =>
        width == Variable ? Data.Slice(Extents[index].Start, Extents[index].Length) : base[index];

    public Span<T> As<T>() where T : unmanaged => MemoryMarshal.Cast<byte, T>(_data.Span);

    /// <summary>The count is a guess, so it is not followed to any size.</summary>
    public void Reserve(int count) => Entries.Reserve(Math.Min(BytesFor(count), MaxGuessedBytes));

    /// <summary>Adds zeros, or empty values, until there are so many.</summary>
    public void PadTo(int count) => Extend(count - _count).Clear();

    public void Add(ReadOnlySpan<byte> value)
    {
        PadTo(_count + 1);
        Replace(_count - 1, value);
    }

    /// <summary>Adds values as the protocol lays them out.</summary>
    public void AddRange(int count, ReadOnlySpan<byte> data, ReadOnlySpan<uint> offsets = default)
    {
        if (width != Variable)
        {
            Require(data.Length == BytesFor(count));
            data.CopyTo(Extend(count));
            return;
        }
        Require(count == 0 || offsets.Length == count + 1);
        int start = _data.Length;
        data.CopyTo(_data.Extend(data.Length));
        Span<Extent> added = MemoryMarshal.Cast<byte, Extent>(Extend(count));
        for (int i = 0; i < count; i++)
        {
            Require(offsets[i] <= offsets[i + 1] && offsets[i + 1] <= data.Length);
            added[i] = new Extent(start + (int)offsets[i], (int)(offsets[i + 1] - offsets[i]));
        }
    }

    public void AddRange<T>(ReadOnlySpan<T> values) where T : unmanaged =>
        AddRange(values.Length, MemoryMarshal.AsBytes(values));

    public void Replace(int index, ReadOnlySpan<byte> value)
    {
        if (width != Variable)
        {
            value.CopyTo(_data.Span.Slice(index * width, width));
            return;
        }
        Discard(index);
        Extents[index] = new Extent(_data.Length, value.Length);
        value.CopyTo(_data.Extend(value.Length));
    }

    /// <summary>Moves the last value into its place.</summary>
    public void Remove(int index)
    {
        if (width == Variable)
        {
            Discard(index);
            Extents[index] = Extents[^1];
        }
        else
        {
            Replace(index, this[_count - 1]);
        }
        Entries.Truncate((int)BytesFor(--_count));
    }

    public void Clear()
    {
        _data.Truncate(0);
        _extents.Truncate(0);
        _count = _unused = 0;
    }

    public ValueStore Copy(BufferPool from)
    {
        var copy = new ValueStore(width, from) { _count = _count, _unused = _unused };
        Data.CopyTo(copy._data.Extend(_data.Length));
        _extents.Span.CopyTo(copy._extents.Extend(_extents.Length));
        return copy;
    }

    public void Release()
    {
        _data.Release();
        _extents.Release();
    }

    private static void Require(bool fits)
    {
        if (!fits)
        {
            throw Failure.Malformed("a column that does not fit its rows");
        }
    }

    private unsafe long BytesFor(int count) =>
        (long)count * (width == Variable ? sizeof(Extent) : width);

    private Span<byte> Extend(int count)
    {
        Span<byte> added = Entries.Extend(BytesFor(count));
        _count += count;
        return added;
    }

    private void Discard(int index)
    {
        _unused += Extents[index].Length;
        Extents[index] = default;
        // Packing visits every value, so it waits for as many unused bytes as there are values.
        if (_unused <= (_data.Length / 2) + _count)
        {
            return;
        }
        var packed = new ByteList(pool);
        packed.Reserve(_data.Length);
        foreach (ref Extent extent in Extents)
        {
            Data.Slice(extent.Start, extent.Length).CopyTo(packed.Extend(extent.Length));
            extent = extent with { Start = packed.Length - extent.Length };
        }
        _data.Release();
        (_data, _unused) = (packed, 0);
    }

    private readonly record struct Extent(int Start, int Length);
}
