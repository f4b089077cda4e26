namespace Ecsd;

/// <summary>Compares a C# type with the server's layout, a field at a time.</summary>
internal static class LayoutCheck
{
    /// <summary>Gives the first difference from the component, or from its field, or null.</summary>
    public static string? Compare(Shape ours, ComponentDescription component, string field)
    {
        if (component.Layout is not { } layout)
        {
            return ours.Leaves.Length == 0
                ? null
                : $"its kind is {component.Kind}, but {ours.Name} has fields";
        }
        IEnumerable<Leaf> theirs = field == "" ? layout.Leaves() : LeavesAt(layout, field);
        int matched = 0;
        foreach (Leaf their in theirs)
        {
            string? difference = matched < ours.Leaves.Length
                ? Compare(ours, ours.Leaves[matched++], their)
                : $"{ours.Name} lacks the field {their.Path}";
            if (difference != null)
            {
                return difference;
            }
        }
        if (matched < ours.Leaves.Length)
        {
            return matched == 0
                ? $"it has no field {field}"
                : $"{PlaceOf(ours, ours.Leaves[matched])} is not in the schema";
        }
        // The server checks the size of a single field.
        return field != "" || ours.Size == layout.Size
            ? null
            : $"{ours.Name} has {ours.Size} bytes, and the schema's struct has {layout.Size}; "
                + $"give it [StructLayout(LayoutKind.Sequential, Size = {layout.Size})], with no Pack";
    }

    private static string? Compare(Shape shape, Leaf our, Leaf their)
    {
        string place = PlaceOf(shape, our);
        if (Plain(our.Path) != Plain(their.Path))
        {
            string wanted = their.Path == "" ? $"one {Shape.NameOf(their.Type)}" : their.Path;
            return $"{place} stands where the schema has {wanted}";
        }
        if (our.Type != their.Type)
        {
            return $"{place} is {Shape.NameOf(our.Type)}, "
                + $"and the schema has {Shape.NameOf(their.Type)}";
        }
        if (our.Offset != their.Offset)
        {
            return $"{place} is at byte {our.Offset}, and the schema has it at {their.Offset}";
        }
        return our.EnumValues == null || their.EnumValues == null
            ? null
            : our.EnumValues
                .Join(their.EnumValues, NameOf, NameOf, (mine, other) => (mine, other))
                .Where(pair => pair.mine.Value != pair.other.Value && !IsTwin(our, pair.other))
                .Select(pair => $"in {place}, {pair.mine.Key} is {pair.mine.Value}, "
                    + $"and the schema has {pair.other.Value}")
                .FirstOrDefault();
    }

    /// <summary>Both sides have this value by its very name, so one like it is another.</summary>
    private static bool IsTwin(Leaf our, KeyValuePair<string, long> their) =>
        our.EnumValues!.TryGetValue(their.Key, out long value) && value == their.Value;

    /// <summary>Those in one field, with their paths and offsets counted from it.</summary>
    private static IEnumerable<Leaf> LeavesAt(FieldDescription layout, string field)
    {
        List<Leaf> Within(StringComparison comparison) =>
            layout.Leaves()
                .Where(leaf => leaf.Path.StartsWith(field, comparison)
                    && leaf.Path[field.Length..] is "" or ['.' or '[', ..])
                .ToList();

        List<Leaf> leaves = Within(StringComparison.Ordinal) is { Count: > 0 } exact
            ? exact
            : Within(StringComparison.OrdinalIgnoreCase);
        return leaves.Select(leaf => leaf with
        {
            Path = leaf.Path[field.Length..].TrimStart('.'),
            Offset = leaf.Offset - leaves[0].Offset,
        });
    }

    private static string PlaceOf(Shape shape, Leaf leaf) =>
        leaf.Path == "" ? "the value" : $"{shape.Name}.{leaf.Path}";

    private static string NameOf(KeyValuePair<string, long> value) => Plain(value.Key);

    /// <summary>So that MaxHp is max_hp, and Percent2 is percent[2].</summary>
    private static string Plain(string path) =>
        string.Concat(path.Where(char.IsLetterOrDigit)).ToUpperInvariant();
}
