using System.Reflection;

namespace Ecsd;

/// <summary>Says which component a type stands for, where its own name does not.</summary>
/// <param name="name">The component's full or short name.</param>
[AttributeUsage(AttributeTargets.Struct | AttributeTargets.Class)]
public sealed class EcsdComponentAttribute(string name) : Attribute
{
    /// <summary>The component's full or short name.</summary>
    public string Name { get; } = name;

    internal static string NameOf(Type type) =>
        type.GetCustomAttribute<EcsdComponentAttribute>()?.Name ?? type.Name;
}

/// <summary>Names a component. Give a string, or a type such as <c>typeof(Enemy)</c>.</summary>
public readonly struct ComponentName
{
    private readonly string? _text;

    private ComponentName(string text, Shape? shape = null)
    {
        _text = text ?? throw new ArgumentNullException(nameof(text));
        _ = Values.Utf8.GetByteCount(text); // Refuses a broken text now, and not when it is sent.
        Shape = shape;
    }

    /// <summary>The struct that its values will be read as, if that is known.</summary>
    internal Shape? Shape { get; }

    /// <summary>By its full or short name.</summary>
    public static implicit operator ComponentName(string name) => new(name);

    /// <summary>By the type's <see cref="EcsdComponentAttribute"/>, or else its name.</summary>
    public static implicit operator ComponentName(Type type) =>
        new(EcsdComponentAttribute.NameOf(type));

    /// <summary>The name as it was given.</summary>
    public override string ToString() => _text ?? "";

    /// <summary>This name if it is given, and otherwise the type's.</summary>
    internal ComponentName Or<T>() where T : unmanaged =>
        new(_text ?? Shape.Of<T>().Component, Shape.Of<T>());
}
