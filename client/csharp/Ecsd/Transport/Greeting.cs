using System.Security.Cryptography;
using Google.FlatBuffers;

namespace Ecsd;

/// <summary>Introduces one client, on each of its sockets.</summary>
internal sealed class Greeting(Settings settings)
{
    private const uint ProtocolVersion = 1;
    private const int MaxWelcomeBytes = 4 << 20;

    private readonly byte[] _id = RandomId();

    /// <summary>From 0 to 1, and the same for the client's whole life.</summary>
    public double Jitter => _id[0] / 255.0;

    /// <summary>A client that resumes gives the last welcome, and a position that it has seen.</summary>
    public ServerInfo Exchange(Link link, Frame frame, ServerInfo? last, WorldPosition seen)
    {
        link.Send(Hello(last, seen));
        link.Receive(frame, MaxWelcomeBytes);
        Wire.Message message = frame.Message;
        if (message.BodyType != Wire.Body.Welcome)
        {
            throw message.BodyType == Wire.Body.Error
                ? Failure.Of(message.BodyAsError()).ToException()
                : Failure.Malformed("something other than a welcome");
        }
        Wire.Welcome welcome = message.BodyAsWelcome();
        return welcome.Version == ProtocolVersion
            ? new ServerInfo(welcome)
            : throw Failure.Raise(
                ErrorCode.UnsupportedVersion,
                $"it speaks version {welcome.Version}, and this client {ProtocolVersion}");
    }

    private static byte[] RandomId()
    {
        byte[] id = new byte[16];
        RandomNumberGenerator.Fill(id);
        return id;
    }

    private ArraySegment<byte> Hello(ServerInfo? last, WorldPosition seen)
    {
        var builder = new FlatBufferBuilder(256);
        StringOffset name = builder.CreateString(settings.Name);
        StringOffset token = builder.CreateString(settings.Token);
        Wire.Hello.StartHello(builder);
        Wire.Hello.AddVersion(builder, ProtocolVersion);
        Wire.Hello.AddName(builder, name);
        Wire.Hello.AddToken(builder, token);
        Wire.Hello.AddId(builder, Wire.Id.CreateId(
            builder, BitConverter.ToUInt64(_id, 0), BitConverter.ToUInt64(_id, sizeof(ulong))));
        if (last != null)
        {
            Wire.Hello.AddWorld(builder, Wire.Id.CreateId(builder, last.WorldId.High, last.WorldId.Low));
            Wire.Hello.AddPosition(
                builder, Wire.Position.CreatePosition(builder, seen.Epoch, seen.Sequence));
        }
        return Frame.Finish(builder, Wire.Body.Hello, Wire.Hello.EndHello(builder).Value);
    }
}
