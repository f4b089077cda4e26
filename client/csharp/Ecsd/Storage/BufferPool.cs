namespace Ecsd;

/// <summary>
/// Keeps the arrays of disposed results for later ones. Unity's ArrayPool keeps none over 1 MiB.
/// </summary>
internal sealed class BufferPool(long capacity)
{
    /// <summary>For values that are left to the garbage collector.</summary>
    public static readonly BufferPool None = new(0);

    private const int SmallestPower = 6;
    private const int LargestPower = 30;

    private readonly Stack<byte[]>?[] _byPower = new Stack<byte[]>?[LargestPower + 1];
    private long _keptBytes;

    public byte[] Rent(long length)
    {
        if (length > 1 << LargestPower)
        {
            throw Failure.Raise(ErrorCode.LimitExceeded, "a column would be larger than 1 GiB");
        }
        int power = PowerFor(length);
        lock (_byPower)
        {
            if (_byPower[power] is { Count: > 0 } kept)
            {
                _keptBytes -= 1 << power;
                return kept.Pop();
            }
        }
        return new byte[1 << power];
    }

    public void Return(byte[] array)
    {
        lock (_byPower)
        {
            if (array.Length == 0 || array.Length > capacity)
            {
                return;
            }
            // It starts afresh, or sizes that are no longer used would fill it for good.
            if (_keptBytes + array.Length > capacity)
            {
                Clear();
            }
            _keptBytes += array.Length;
            (_byPower[PowerFor(array.Length)] ??= new Stack<byte[]>()).Push(array);
        }
    }

    public void Close()
    {
        lock (_byPower)
        {
            capacity = 0;
            Clear();
        }
    }

    private void Clear()
    {
        Array.Clear(_byPower, 0, _byPower.Length);
        _keptBytes = 0;
    }

    private static int PowerFor(long length)
    {
        int power = SmallestPower;
        while (1L << power < length)
        {
            power++;
        }
        return power;
    }
}
