using System.Globalization;

namespace Ecsd;

/// <summary>A moment in a world's history.</summary>
/// <param name="Epoch">Identifies one writable start of the server.</param>
/// <param name="Sequence">The number of the last change.</param>
public readonly record struct WorldPosition(ulong Epoch, ulong Sequence)
{
    /// <summary>Reads the form that <see cref="ToString"/> and ecsctl write.</summary>
    public static WorldPosition Parse(string text) =>
        text.Split(':') is [string before, string after]
        && ulong.TryParse(before, NumberStyles.AllowHexSpecifier, null, out ulong epoch)
        && ulong.TryParse(after, NumberStyles.None, null, out ulong sequence)
            ? new WorldPosition(epoch, sequence)
            : throw new FormatException(
                $"\"{text}\" is not a world position, such as 5c1e07a2b94d6f38:812");

    /// <summary>A text to store, such as <c>5c1e07a2b94d6f38:812</c>.</summary>
    public override string ToString() => $"{Epoch:x16}:{Sequence}";
}
