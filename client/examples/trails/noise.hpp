#pragma once

#include <cstdint>

namespace trails {

/// 2D Perlin noise: smooth, from -1 to 1, with features about one unit apart.
class Noise {
public:
    explicit Noise(std::uint32_t seed) : seed_(seed * 0x85EB'CA6BU) {}

    /// Neither coordinate may be negative.
    double operator()(double x, double y) const {
        const auto column = static_cast<std::uint32_t>(x);
        const auto row = static_cast<std::uint32_t>(y);
        x -= column;
        y -= row;
        const double across = fade(x);
        return mix(
            mix(slope(column, row, x, y), slope(column + 1, row, x - 1, y), across),
            mix(slope(column, row + 1, x, y - 1), slope(column + 1, row + 1, x - 1, y - 1), across),
            fade(y));
    }

private:
    static double fade(double t) { return t * t * t * (t * (t * 6 - 15) + 10); }
    static double mix(double a, double b, double share) { return a + (b - a) * share; }

    /// The height, at (x, y) from a grid point, of a plane through it with a random direction.
    double slope(std::uint32_t column, std::uint32_t row, double x, double y) const {
        // None is longer than the square root of 2, which keeps the noise within 1.
        static constexpr double gradients[8][2] = {{1, 1},   {1, -1},   {-1, 1},  {-1, -1},
                                                   {1.4, 0}, {-1.4, 0}, {0, 1.4}, {0, -1.4}};
        std::uint32_t hash = seed_ ^ (column * 0x9E37'79B1U) ^ (row * 0xC2B2'AE35U);
        hash = (hash ^ (hash >> 15U)) * 0x27D4'EB2FU;
        const auto& gradient = gradients[hash >> 29U];
        return gradient[0] * x + gradient[1] * y;
    }

    std::uint32_t seed_;
};

}  // namespace trails
