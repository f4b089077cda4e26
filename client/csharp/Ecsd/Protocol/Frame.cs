using Google.FlatBuffers;

namespace Ecsd;

/// <summary>
/// Holds one received frame after another. FlatBuffers checks each read against its length.
/// </summary>
internal sealed class Frame : ByteBufferAllocator
{
    public const int PrefixBytes = sizeof(uint);

    /// <summary>Room for the server's usual frames. A larger buffer is not kept.</summary>
    private const int UsualBytes = 512 << 10;

    private readonly byte[] _usual = new byte[UsualBytes];
    private readonly ByteBuffer _reader;

    public Frame()
    {
        Buffer = _usual;
        _reader = new ByteBuffer(this, PrefixBytes);
    }

    public Wire.Message Message =>
        Wire.Message.MessageBufferHasIdentifier(_reader)
            ? Wire.Message.GetRootAsMessage(_reader)
            : throw Failure.Malformed("a frame that is not of ecsd's protocol");

    /// <summary>Ends a frame. Its bytes last until the builder is used again.</summary>
    public static ArraySegment<byte> Finish(FlatBufferBuilder builder, Wire.Body kind, int body)
    {
        Wire.Message.FinishSizePrefixedMessageBuffer(
            builder, Wire.Message.CreateMessage(builder, kind, body));
        return builder.DataBuffer.ToArraySegment(builder.DataBuffer.Position, builder.Offset);
    }

    public override void GrowFront(int newSize) => throw new NotSupportedException();

    public void Resize(int length)
    {
        Buffer = length <= UsualBytes ? _usual : new byte[length];
        Length = length;
    }
}
