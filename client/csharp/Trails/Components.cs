namespace Trails;

// Plain structs, with the names and the fields of those in samples/trails.fbs.

internal record struct Position(float X, float Y, float Z);

internal record struct NoiseOffset(float Value);

internal record struct LastSample(Position Position);

internal struct TrailsExample;
