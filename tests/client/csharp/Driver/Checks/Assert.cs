using System.Runtime.CompilerServices;

namespace Driver;

internal static class Assert
{
    public static void True(bool holds, [CallerArgumentExpression(nameof(holds))] string claim = "")
    {
        if (!holds)
        {
            throw new InvalidOperationException($"it is not so that {claim}");
        }
    }

    public static void Equal<T>(T expected, T actual) =>
        True(EqualityComparer<T>.Default.Equals(expected, actual), $"{actual} is {expected}");

    public static void Same<T>(IEnumerable<T> expected, IEnumerable<T> actual) =>
        Equal(string.Join(" ", expected), string.Join(" ", actual));

    public static async Task<T> ThrowsAsync<T>(Func<Task> act, string text = "") where T : Exception
    {
        try
        {
            await act();
        }
        catch (T error)
        {
            True(error.Message.Contains(text), $"\"{error.Message}\" has \"{text}\"");
            return error;
        }
        throw new InvalidOperationException($"there was no {typeof(T).Name} with \"{text}\"");
    }

    public static async Task FailsAsync(ErrorCode code, Func<Task> act, string text = "") =>
        Equal(code, (await ThrowsAsync<EcsdException>(act, text)).Code);
}
