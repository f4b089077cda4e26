using System.Runtime.InteropServices;
using System.Text;

namespace Ecsd;

/// <summary>A list of values as bytes: all of one width, or each of its own.</summary>
internal abstract class Values
{
    public const int Variable = -1;

    /// <summary>It refuses half of a surrogate pair, and does not write another text.</summary>
    public static readonly UTF8Encoding Utf8 = new(false, throwOnInvalidBytes: true);

    public abstract int Count { get; }

    public abstract int Width { get; }

    /// <summary>Unless the width is variable: all the values, end to end.</summary>
    public abstract ReadOnlySpan<byte> Data { get; }

    public virtual ReadOnlySpan<byte> this[int index] => Data.Slice(index * Width, Width);

    public static Values Borrow<T>(ReadOnlyMemory<T> values) where T : unmanaged =>
        new Borrowed<T>(values);

    public static Values OfOne<T>(T value) where T : unmanaged => Borrow<T>(new[] { value });

    public static Values OfText(string text) => Borrow<byte>(Utf8.GetBytes(text));

    public static Values OfTexts(IEnumerable<string> texts) => OfLists(texts.Select(Utf8.GetBytes));

    public static Values OfLists<T>(IEnumerable<T[]> lists) where T : unmanaged
    {
        var store = new ValueStore(Variable, BufferPool.None);
        foreach (T[] list in lists)
        {
            store.Add(MemoryMarshal.AsBytes(list.AsSpan()));
        }
        return store;
    }

    private sealed class Borrowed<T>(ReadOnlyMemory<T> values) : Values where T : unmanaged
    {
        public override int Count => values.Length;

        public override unsafe int Width => sizeof(T);

        public override ReadOnlySpan<byte> Data => MemoryMarshal.AsBytes(values.Span);
    }
}
