// Characters wander in a box and leave trails, at 60 ticks a second until Ctrl-C. Given a number of
// ticks, it runs so many as fast as it can. The server is that of ECSD_SERVER, or the local one.
using Trails;

const int CrowdSize = 100;
const int TicksBetweenReads = 60;

long ticks = long.MaxValue;
if (args.Length > 1 || (args.Length == 1 && !(long.TryParse(args[0], out ticks) && ticks >= 0)))
{
    Console.Error.WriteLine("usage: Trails [TICKS]");
    return 2;
}
Crowd[] crowds = [new("Queue"), new("FixedRing"), new("FixedList"), new("List"), new("ArrayRing")];
using var pace = new PeriodicTimer(TimeSpan.FromSeconds(1.0 / 60));
Console.CancelKeyPress += (_, press) =>
{
    press.Cancel = true;
    pace.Dispose();
};

try
{
    using EcsdClient world = await EcsdClient.ConnectAsync(new() { Name = "trails" });
    Entity run = await BeginAsync(world);
    Console.WriteLine($"moving {CrowdSize * crowds.Length} characters");
    long played = await PlayAsync(world, run);
    await world.DespawnAsync(run);
    Console.WriteLine($"{played} ticks");
    return 0;
}
catch (Exception error) when (error is EcsdException or ArgumentException)
{
    Console.Error.WriteLine(error.Message);
    if (error is SchemaException)
    {
        Console.Error.WriteLine("first run: ecsctl define client/csharp/Trails/example.fbs");
    }
    return 1;
}

// Replaces an earlier run's characters. Gives an entity that lives until the next run begins.
async Task<Entity> BeginAsync(EcsdClient world)
{
    Batch batch = world.CreateBatch();
    batch.Despawn(Filter.All.With(typeof(TrailsExample)));
    for (int i = 0; i < crowds.Length; i++)
    {
        crowds[i].Spawn(batch, firstPath: i * CrowdSize, CrowdSize);
    }
    Promised<Entity> run = batch.Spawn(Column.Tag(typeof(TrailsExample)));
    await batch.ExecuteAsync();
    return run.Value;
}

async Task<long> PlayAsync(EcsdClient world, Entity run)
{
    Batch batch = world.CreateBatch();
    Promised<Rows>[] characters = [];
    long tick = 0;
    while (tick < ticks && (args.Length == 1 || await pace.WaitForNextTickAsync()))
    {
        // The systems keep their rows up to date, so a read only brings what others have done.
        if (tick++ % TicksBetweenReads == 0)
        {
            characters = Array.ConvertAll(crowds, crowd => crowd.Read(batch));
            await batch.ExecuteAsync();
        }
        // All of a tick's writes are one request, so no other client sees half of a tick.
        batch.Expect(run); // A later run takes over, and this one stops.
        for (int i = 0; i < crowds.Length; i++)
        {
            Crowd.Move(batch, characters[i].Value, tick);
            crowds[i].ExtendTrails(batch, characters[i].Value);
        }
        await batch.ExecuteAsync();
    }
    return tick;
}
