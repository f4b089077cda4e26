// Answers lines of JSON: the calls of tests/conformance/README.md, and `check`, which runs one of
// the methods in Checks/.
using System.Text;
using System.Text.Json.Nodes;
using Driver;

using var input = new StreamReader(Console.OpenStandardInput(), new UTF8Encoding(false));
using var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
using var session = new Session();
while (input.ReadLine() is { } line)
{
    JsonNode call = JsonNode.Parse(line)!;
    JsonObject answer;
    try
    {
        answer = call.Text("call") == "check" ? await Stage.RunAsync(call) : await session.RunAsync(call);
    }
    catch (Exception error)
    {
        ErrorCode? code = error is ArgumentException ? ErrorCode.InvalidArgument : (error as EcsdException)?.Code;
        answer = new()
        {
            ["error"] = code == null ? "crash" : Json.Word(code),
            ["message"] = code == null ? error.ToString() : error.Message,
            ["command"] = (error as EcsdException)?.Command,
            ["leader"] = (error as EcsdException)?.Leader,
        };
    }
    output.WriteLine(answer.ToJsonString());
}
