namespace Trails;

/// <summary>2D Perlin noise: smooth, from -1 to 1, with features about one unit apart.</summary>
internal static class Noise
{
    private const uint Seed = 0x85EB_CA6B;

    /// <summary>None is longer than the square root of 2, which keeps the noise within 1.</summary>
    private static readonly (double X, double Y)[] Gradients =
        [(1, 1), (1, -1), (-1, 1), (-1, -1), (1.4, 0), (-1.4, 0), (0, 1.4), (0, -1.4)];

    /// <summary>Neither coordinate may be negative.</summary>
    public static double At(double x, double y)
    {
        (uint column, uint row) = ((uint)x, (uint)y);
        (x, y) = (x - column, y - row);
        return Mix(
            Mix(Slope(column, row, x, y), Slope(column + 1, row, x - 1, y), Fade(x)),
            Mix(Slope(column, row + 1, x, y - 1), Slope(column + 1, row + 1, x - 1, y - 1), Fade(x)),
            Fade(y));
    }

    private static double Fade(double t) => t * t * t * ((t * ((t * 6) - 15)) + 10);

    private static double Mix(double a, double b, double share) => a + ((b - a) * share);

    /// <summary>The height, at (x, y) from a grid point, of a random plane through it.</summary>
    private static double Slope(uint column, uint row, double x, double y)
    {
        uint hash = Seed ^ (column * 0x9E37_79B1) ^ (row * 0xC2B2_AE35);
        (double alongX, double alongY) = Gradients[((hash ^ (hash >> 15)) * 0x27D4_EB2F) >> 29];
        return (alongX * x) + (alongY * y);
    }
}
