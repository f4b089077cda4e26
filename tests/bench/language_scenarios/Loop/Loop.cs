// Loop ADDRESS PASSES DT moves every entity that is not Static, and prints the seconds of each pass.
using System.Diagnostics;
using System.Globalization;
using System.Numerics;

int passes = int.Parse(args[1], CultureInfo.InvariantCulture);
float dt = float.Parse(args[2], CultureInfo.InvariantCulture);
using EcsdClient world = await EcsdClient.ConnectAsync(new() { Address = args[0], Name = "csharp-loop" });
for (int pass = 0; pass < passes; pass++)
{
    var time = Stopwatch.StartNew();
    using (Rows rows = await world.QueryAsync(
        Selection.Of("Position", "Velocity"), Filter.All.Without("Static")))
    {
        Move(rows.Span<Vector3>("Position"), rows.Span<Vector3>("Velocity"), dt);
        await world.SetAsync(rows, rows["Position"]);
    }
    Console.WriteLine(time.Elapsed.TotalSeconds.ToString("F6", CultureInfo.InvariantCulture));
}

static void Move(Span<Vector3> positions, ReadOnlySpan<Vector3> velocities, float dt)
{
    for (int row = 0; row < positions.Length; row++)
    {
        positions[row].X += velocities[row].X * dt;
    }
}
