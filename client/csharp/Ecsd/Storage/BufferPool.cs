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
    private long _room = capacity;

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
                _room += 1 << power;
                return kept.Pop();
            }
        }
        return new byte[1 << power];
    }

    public void Return(byte[] array)
    {
        lock (_byPower)
        {
            if (array.Length > 0 && array.Length <= _room)
            {
                _room -= array.Length;
                (_byPower[PowerFor(array.Length)] ??= new Stack<byte[]>()).Push(array);
            }
        }
    }

    public void Close()
    {
        lock (_byPower)
        {
            _room = 0;
            Array.Clear(_byPower, 0, _byPower.Length);
        }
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
