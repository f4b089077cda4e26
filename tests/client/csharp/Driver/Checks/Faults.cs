using System.Net;
using System.Net.Sockets;

namespace Driver;

internal static class Faults
{
    public static async Task ARequestThatIsCancelledOnItsWayIsNotApplied(Stage stage)
    {
        EcsdClient world = stage.World;
        await world.SpawnLineAsync(1);
        using var cancel = new CancellationTokenSource();
        stage.Pause();
        // No socket holds all of this, so its last frame cannot be sent.
        var memory = new WatchedMemory(new Position[500_000]);
        Task large = world.SpawnManyAsync(500_000, Column.Each<Position>(memory.Memory), cancellation: cancel.Token);
        Task behind = world.SpawnAsync(cancellation: cancel.Token);
        Task<long> count = world.CountAsync();
        await memory.IsBeingSent;
        await cancel.CancelAsync();
        await Assert.ThrowsAsync<OperationCanceledException>(() => large);
        await Assert.ThrowsAsync<OperationCanceledException>(() => behind);
        stage.Resume();
        Assert.Equal(1, await count);
    }

    public static async Task ASilentServerClosesTheClient(Stage stage)
    {
        using EcsdClient world = await EcsdClient.ConnectAsync(new() { Timeout = TimeSpan.FromSeconds(1) });
        stage.Pause();
        (Task write, Task read) = (world.SpawnAsync(), world.CountAsync());
        Task other = EcsdClient.ConnectAsync(new() { ConnectTimeout = TimeSpan.FromMilliseconds(100) });
        await Assert.ThrowsAsync<OutcomeUnknownException>(() => write, "silent");
        await Assert.FailsAsync(ErrorCode.TimedOut, () => read);
        await Assert.FailsAsync(ErrorCode.NoConnection, () => world.CountAsync(), "this client is closed");
        await Assert.ThrowsAsync<ConnectionException>(() => other, "did not answer in time");
        Assert.True(!world.IsOpen);
    }

    public static async Task WaitingRequestsAndRepliesHaveLimits(Stage stage)
    {
        await stage.World.SpawnLineAsync(40_000);
        using EcsdClient small = await EcsdClient.ConnectAsync(new() { MaxReplyBytes = 500_000 });
        await Assert.FailsAsync(
            ErrorCode.LimitExceeded, () => small.QueryAsync(Selection.Of<Position, Velocity>()), "MaxReplyBytes");

        stage.Pause();
        Batch ping = stage.World.CreateBatch();
        List<Task> calls = [ping.ExecuteAsync()];
        while (!calls[^1].IsCompleted && calls.Count < 70_000)
        {
            calls.Add(ping.ExecuteAsync());
        }
        await Assert.FailsAsync(ErrorCode.LimitExceeded, () => calls[^1], "65536 requests are waiting");
        using var cancel = new CancellationTokenSource(1);
        await Assert.ThrowsAsync<OperationCanceledException>(() => EcsdClient.ConnectAsync(null, cancel.Token));
        stage.World.Dispose();
        await Assert.ThrowsAsync<ConnectionException>(() => calls[0], "disposed");
    }

    public static async Task ADamagedReplyIsAnErrorOrAResultAndNeverACrash(Stage stage)
    {
        await stage.World.SpawnAsync(new Columns { new Account(), Column.Elements("Trail", new Position()) }, "hero");
        await stage.World.SpawnAsync(Column.Text("Label", "Ada"));
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        var options = new ClientOptions
        {
            Address = listener.LocalEndpoint.ToString(),
            Timeout = TimeSpan.FromMilliseconds(200),
            ReconnectTimeout = TimeSpan.Zero,
        };
        Selection selection = Selection.Of().Optional("Label", "Trail", "Account").WithNames();
        var codes = new List<ErrorCode>();
        for (int seed = 0; seed < 100; seed++)
        {
            Task relay = RelayAsync(listener, stage.Direct, new Random(seed));
            try
            {
                using EcsdClient world = await EcsdClient.ConnectAsync(options);
                using Rows rows = await world.QueryAsync(selection);
                // Whatever is accepted can be read to its end.
                _ = rows.Columns.Sum(each => Enumerable.Range(0, rows.Count).Sum(row => each.Bytes(row).Length));
            }
            catch (EcsdException error)
            {
                codes.Add(error.Code);
            }
            await relay;
        }
        Assert.True(codes.Count(code => code == ErrorCode.Malformed) > 10);
    }

    /// <summary>The test of this runs it behind a relay that keeps cutting the connection.</summary>
    internal static async Task WriteFromManyThreadsAsync(Stage stage)
    {
        const int Writes = 100;
        EcsdClient world = stage.World;
        Entity[] owners = await world.SpawnManyAsync(4);
        await Task.WhenAll(owners.Select(owner => Task.Run(() => Task.WhenAll(
            Enumerable.Range(0, Writes).Select(i => world.PushAsync(owner, Column.Elements("Inventory", (uint)i)))))));
        using Rows rows = await world.GetAsync(owners, Selection.Of("Inventory"));
        for (int row = 0; row < owners.Length; row++)
        {
            uint[] pushed = rows["Inventory"].Elements<uint>(row).ToArray();
            Assert.Same(Enumerable.Range(0, Writes).Select(i => (uint)i), pushed);
        }
    }

    /// <summary>Carries one client's frames, and changes a byte in each from the server.</summary>
    private static async Task RelayAsync(TcpListener listener, string server, Random random)
    {
        using var near = new NetworkStream(await listener.AcceptSocketAsync(), ownsSocket: true);
        var socket = new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified);
        await socket.ConnectAsync(new UnixDomainSocketEndPoint(server["unix:".Length..]));
        using var far = new NetworkStream(socket, ownsSocket: true);
        async Task DamageAsync()
        {
            while (true)
            {
                byte[] frame = new byte[4];
                await far.ReadExactlyAsync(frame);
                Array.Resize(ref frame, 4 + BitConverter.ToInt32(frame));
                await far.ReadExactlyAsync(frame.AsMemory(4));
                frame[random.Next(4, frame.Length)] = (byte)random.Next();
                await near.WriteAsync(frame);
            }
        }

        await Task.WhenAny(near.CopyToAsync(far), DamageAsync());
    }

    /// <summary>Tells when the client has begun to read it.</summary>
    private sealed class WatchedMemory(Position[] values) : System.Buffers.MemoryManager<Position>
    {
        private readonly TaskCompletionSource _read = new(TaskCreationOptions.RunContinuationsAsynchronously);

        public Task IsBeingSent => _read.Task;

        public override Memory<Position> Memory => CreateMemory(values.Length);

        public override Span<Position> GetSpan()
        {
            _read.TrySetResult();
            return values;
        }

        public override System.Buffers.MemoryHandle Pin(int elementIndex = 0) => throw new NotSupportedException();

        public override void Unpin() { }

        protected override void Dispose(bool disposing) { }
    }
}
