using System.Runtime.InteropServices;
using Google.FlatBuffers;

namespace Ecsd;

/// <summary>Reads and writes FlatBuffers' vectors whole, and not an element at a time.</summary>
internal static class Vectors
{
    /// <summary>Of the generated code's segment, whose count is of elements.</summary>
    public static ReadOnlySpan<T> View<T>(this ByteBuffer frame, ArraySegment<byte>? vector)
        where T : unmanaged =>
        vector is { } found ? frame.View<T>(found.Offset, found.Count) : default;

    public static ReadOnlySpan<Entity> Handles(Wire.Handle? first, int count) =>
        count == 0 ? default : first!.Value.ByteBuffer.View<Entity>(first.Value.__p.bb_pos, count);

    /// <summary>Grows as it reads, so a false length runs into the frame's end.</summary>
    public static List<T> ToList<T>(int count, Func<int, T> element)
    {
        var list = new List<T>();
        while (list.Count < count)
        {
            list.Add(element(list.Count));
        }
        return list;
    }

    public static VectorOffset CreateVector(
        this FlatBufferBuilder builder, ReadOnlySpan<byte> data, int width)
    {
        builder.StartVector(width, data.Length / width, sizeof(long));
        builder.Prepend(data);
        return builder.EndVector();
    }

    /// <summary>Copies bytes into the vector that has been started, before those it has.</summary>
    public static unsafe void Prepend(this FlatBufferBuilder builder, ReadOnlySpan<byte> data)
    {
        if (!data.IsEmpty)
        {
            fixed (byte* start = data)
            {
                builder.Put<byte>((IntPtr)start, data.Length);
            }
        }
    }

    private static unsafe ReadOnlySpan<T> View<T>(this ByteBuffer frame, int start, int count)
        where T : unmanaged =>
        MemoryMarshal.Cast<byte, T>(
            frame.ToArraySegment(0, frame.Length).AsSpan(start, checked(count * sizeof(T))));
}
