using System.Diagnostics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.Json.Nodes;

namespace Driver;

/// <summary>The daemon that a check runs against, and a client of it.</summary>
internal sealed class Stage(JsonNode call, EcsdClient world)
{
    private const int ContinueSignal = 18;
    private const int StopSignal = 19;
    private const BindingFlags AnyStatic = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

    public EcsdClient World => world;

    /// <summary>Where the daemon itself listens. The client may be behind a relay.</summary>
    public string Direct => call.Text("direct")!;

    public string Replica => call.Text("replica")!;

    public int Seed => call.Number("seed") ?? 1;

    /// <summary>Runs the static method that the call names, and answers with what it printed.</summary>
    public static async Task<JsonObject> RunAsync(JsonNode call)
    {
        Environment.SetEnvironmentVariable("ECSD_SERVER", call.Text("address"));
        using var printed = new StringWriter();
        Console.SetOut(printed);
        using EcsdClient world = await EcsdClient.ConnectAsync(new() { Token = call.Text("token") });
        try
        {
            await Type.GetType(call.Text("type")!, throwOnError: true)!.GetMethod(call.Text("method")!, AnyStatic)!
                .CreateDelegate<Func<Stage, Task>>()(new Stage(call, world));
        }
        catch (Exception error)
        {
            throw new InvalidOperationException("the check failed", error);
        }
        return new() { ["printed"] = printed.ToString() };
    }

    /// <summary>Has the daemon take the definitions in this text, and convert its values.</summary>
    public void Migrate(string schema)
    {
        string file = Path.Combine(call.Text("folder")!, "migrated.fbs");
        File.WriteAllText(file, $"namespace suite; {schema}");
        string[] arguments = ["--server", Direct, "define", "--migrate", "--allow-loss", file];
        using Process ecsctl = Process.Start(
            new ProcessStartInfo(call.Text("ecsctl")!, arguments) { RedirectStandardOutput = true })!;
        ecsctl.StandardOutput.ReadToEnd();
        ecsctl.WaitForExit();
        Assert.Equal(0, ecsctl.ExitCode);
    }

    public void Pause() => Assert.Equal(0, Signal(call.Number("pid")!.Value, StopSignal));

    public void Resume() => Assert.Equal(0, Signal(call.Number("pid")!.Value, ContinueSignal));

    [DllImport("libc", EntryPoint = "kill")]
    private static extern int Signal(int process, int signal);
}
