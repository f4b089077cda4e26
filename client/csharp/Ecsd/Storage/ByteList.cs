namespace Ecsd;

/// <summary>Bytes that grow at their end, in an array from a pool.</summary>
internal sealed class ByteList(BufferPool pool)
{
    private byte[]? _array = [];

    public int Length { get; private set; }

    public Span<byte> Span => Array.AsSpan(0, Length);

    private byte[] Array => _array ?? throw new ObjectDisposedException("Rows");

    public void Reserve(long length)
    {
        if (length > Array.Length)
        {
            byte[] larger = pool.Rent(length);
            Span.CopyTo(larger);
            pool.Return(Array);
            _array = larger;
        }
    }

    /// <summary>Gives the new bytes, which may hold anything.</summary>
    public Span<byte> Extend(long count)
    {
        Reserve(Length + count);
        Length += (int)count;
        return Span[^(int)count..];
    }

    public void Truncate(int length) => Length = length;

    public void Release()
    {
        if (Interlocked.Exchange(ref _array, null) is { } array)
        {
            pool.Return(array);
        }
    }
}
