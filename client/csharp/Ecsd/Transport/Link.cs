using System.Buffers.Binary;
using System.Diagnostics;
using System.Net;
using System.Net.Sockets;

namespace Ecsd;

/// <summary>
/// One socket, which carries frames. Its calls block. One thread may send while another receives,
/// and any may abort.
/// </summary>
internal sealed class Link : IDisposable
{
    private static readonly Stopwatch Clock = Stopwatch.StartNew();

    private readonly object _gate = new();
    private Socket? _socket;
    private Stream _stream = Stream.Null;
    private Failure? _abortedFor;
    private long _activeAt = Now.Ticks;

    public static TimeSpan Now => Clock.Elapsed;

    /// <summary>How long ago a byte last moved, or <see cref="Touch"/> was called.</summary>
    public TimeSpan Silence => Now - new TimeSpan(Interlocked.Read(ref _activeAt));

    public void Touch() => Interlocked.Exchange(ref _activeAt, Now.Ticks);

    public void Connect(Settings settings, Address address)
    {
        try
        {
            _stream = new NetworkStream(ConnectToAny(settings, address));
            _stream = settings.Trust?.Secure(_stream, address.TlsName) ?? _stream;
        }
        catch (Exception error) when (error is not EcsdException)
        {
            throw Lost(error.Message, error);
        }
    }

    public void Send(ArraySegment<byte> frame)
    {
        // A slow network must not look like a silent server, so a large frame goes in steps.
        const int Step = 256 << 10;
        try
        {
            for (int sent = 0; sent < frame.Count; sent += Step)
            {
                _stream.Write(frame.Array, frame.Offset + sent, Math.Min(Step, frame.Count - sent));
                if (frame.Count > Step / 2)
                {
                    Touch();
                }
            }
        }
        catch (Exception error) when (IsLoss(error))
        {
            throw Lost($"the connection was lost: {error.Message}", error);
        }
    }

    public void Receive(Frame frame, int maxBytes)
    {
        frame.Resize(Frame.PrefixBytes);
        Fill(frame, 0);
        long length = Frame.PrefixBytes + (long)BinaryPrimitives.ReadUInt32LittleEndian(frame.Buffer);
        if (length > maxBytes)
        {
            throw Failure.Raise(
                ErrorCode.LimitExceeded,
                $"the server sent a frame of {length} bytes, and this client's limit is {maxBytes}");
        }
        frame.Resize((int)length);
        Fill(frame, Frame.PrefixBytes);
    }

    /// <summary>Ends the calls that are blocked. They and all later ones fail for this reason.</summary>
    public void Abort(Failure reason)
    {
        lock (_gate)
        {
            _abortedFor ??= reason;
            try
            {
                _socket?.Shutdown(SocketShutdown.Both);
            }
            catch (Exception error) when (IsLoss(error))
            {
                // It is not connected.
            }
            _socket?.Dispose();
        }
    }

    /// <summary>Frees what TLS holds, once no other thread uses the link.</summary>
    public void Dispose()
    {
        Abort(new Failure(ErrorCode.NoConnection, "the connection was closed"));
        _stream.Dispose();
    }

    private static bool IsLoss(Exception error) =>
        error is IOException or SocketException or ObjectDisposedException;

    private static EndPoint[] EndPointsOf(Settings settings, Address address)
    {
        if (address.Path != null)
        {
            return [new UnixDomainSocketEndPoint(address.Path)];
        }
        IPAddress[] hosts = Dns.GetHostAddresses(address.Host);
        return !settings.IsLoopbackOnly || hosts.All(IPAddress.IsLoopback)
            ? [.. hosts.Select(host => new IPEndPoint(host, address.Port))]
            : throw Failure.Raise(
                ErrorCode.InvalidArgument,
                $"ECSD_TLS_CA is set, but {address} would be reached in clear; write tls:{address}");
    }

    private Socket ConnectToAny(Settings settings, Address address)
    {
        var refusal = new SocketException((int)SocketError.HostNotFound);
        foreach (EndPoint place in EndPointsOf(settings, address))
        {
            try
            {
                Socket socket = Replace(place.AddressFamily);
                socket.Connect(place);
                if (place is IPEndPoint)
                {
                    socket.NoDelay = true;
                }
                return socket;
            }
            catch (SocketException error)
            {
                refusal = error;
            }
        }
        throw refusal;
    }

    private Socket Replace(AddressFamily family)
    {
        lock (_gate)
        {
            _socket?.Dispose();
            return _socket = _abortedFor == null
                ? new Socket(family, SocketType.Stream, ProtocolType.Unspecified)
                : throw _abortedFor.ToException();
        }
    }

    private void Fill(Frame frame, int start)
    {
        try
        {
            while (start < frame.Length)
            {
                int count = _stream.Read(frame.Buffer, start, frame.Length - start);
                start += count > 0 ? count : throw Lost("the server closed the connection", null);
                Touch();
            }
        }
        catch (Exception error) when (IsLoss(error))
        {
            throw Lost($"the connection was lost: {error.Message}", error);
        }
    }

    private EcsdException Lost(string message, Exception? cause)
    {
        lock (_gate)
        {
            return (_abortedFor ?? new(ErrorCode.NoConnection, message) { Cause = cause }).ToException();
        }
    }
}
