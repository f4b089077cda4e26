using System.Globalization;

namespace Ecsd;

/// <summary>An entity's handle, written <c>12v3</c>. The default is the null handle.</summary>
public readonly record struct Entity(uint Slot, uint Generation)
{
    /// <summary>Whether this stands for no entity.</summary>
    public bool IsNull => this == default;

    /// <summary>Reads the form that <see cref="ToString"/> writes.</summary>
    public static Entity Parse(string text) =>
        TryParse(text, out Entity entity)
            ? entity
            : throw new FormatException($"\"{text}\" is not a handle, such as 12v3");

    /// <inheritdoc cref="Parse"/>
    public static bool TryParse(string? text, out Entity entity)
    {
        entity = default;
        if (text?.Split('v') is not [string before, string after]
            || !uint.TryParse(before, NumberStyles.None, null, out uint slot)
            || !uint.TryParse(after, NumberStyles.None, null, out uint generation))
        {
            return text == "null";
        }
        entity = new Entity(slot, generation);
        return true;
    }

    /// <summary>The slot and the generation, as in <c>12v3</c>, or <c>null</c>.</summary>
    public override string ToString() => IsNull ? "null" : $"{Slot}v{Generation}";

    /// <summary>Stands for an entity that the same request spawns, counted from 0.</summary>
    internal static Entity Pending(int number) => new((uint)number, 0xFFFF_FFFE);
}
