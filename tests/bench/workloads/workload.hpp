#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "support/random.hpp"

namespace bench {

struct Position {
    float x, y, z;
    friend bool operator==(const Position&, const Position&) = default;
};

struct Velocity {
    float x, y, z;
    friend bool operator==(const Velocity&, const Velocity&) = default;
};

/// All that an entity holds.
struct Body {
    Position position;
    Velocity velocity;
    friend bool operator==(const Body&, const Body&) = default;
};

/// Entities, by their number from 0.
using Indexes = std::span<const std::uint32_t>;

inline std::vector<std::uint32_t> consecutive(std::size_t first, std::size_t count) {
    std::vector<std::uint32_t> indexes(count);
    std::iota(indexes.begin(), indexes.end(), static_cast<std::uint32_t>(first));
    return indexes;
}

inline std::vector<std::uint32_t> pick_below(std::size_t bound, std::size_t count,
                                             ecsd::test::Random& random) {
    std::vector<std::uint32_t> indexes(count);
    for (auto& index : indexes) {
        index = static_cast<std::uint32_t>(random.below(bound));
    }
    return indexes;
}

template <class T>
std::vector<T> elements_at(const std::vector<T>& all, Indexes indexes) {
    std::vector<T> some;
    some.reserve(indexes.size());
    for (const auto index : indexes) {
        some.push_back(all[index]);
    }
    return some;
}

/// What one server should hold, so that whatever is read from it can be checked. No two entities
/// have the same values, and no write repeats a value.
class Model {
public:
    explicit Model(std::size_t entities) : versions_(entities) {}

    std::size_t size() const { return versions_.size(); }

    Body operator[](std::uint32_t index) const {
        // Each part is small enough to be exact as a float.
        const auto low = static_cast<float>(index & 0xFFFFU);
        const auto high = static_cast<float>(index >> 16U);
        const auto version = static_cast<float>(versions_[index]);
        return {{low, high, version}, {-version, -high, -low}};
    }

    static std::uint32_t index_of(const Position& position) {
        return static_cast<std::uint32_t>(position.y) << 16U |
               static_cast<std::uint32_t>(position.x);
    }

    /// Gives these entities new values.
    void change(Indexes indexes) {
        for (const auto index : indexes) {
            ++versions_[index];
        }
    }

    /// Models of the same size pick the same entities, in the same order.
    std::vector<std::uint32_t> pick(std::size_t count) {
        return pick_below(size(), count, random_);
    }

private:
    std::vector<std::uint32_t> versions_;
    ecsd::test::Random random_{1};
};

/// The trails that one server should hold. No two points are the same, and `Model::index_of` gives
/// a point's entity.
class TrailModel {
public:
    static constexpr std::uint32_t length = 32;

    explicit TrailModel(std::size_t entities) : entities_(entities) {}

    std::size_t size() const { return entities_; }
    std::uint32_t points_each() const { return std::min(pushes_, length); }

    /// From the oldest point.
    std::vector<Position> operator[](std::uint32_t index) const {
        std::vector<Position> trail;
        trail.reserve(length);
        for (auto number = pushes_ - points_each(); number < pushes_; ++number) {
            trail.push_back(point(index, number));
        }
        return trail;
    }

    /// Adds a point to every trail, and gives those points.
    std::vector<Position> push() {
        std::vector<Position> points(entities_);
        for (std::uint32_t index = 0; index < entities_; ++index) {
            points[index] = point(index, pushes_);
        }
        ++pushes_;
        return points;
    }

private:
    static Position point(std::uint32_t index, std::uint32_t number) {
        return {static_cast<float>(index & 0xFFFFU), static_cast<float>(index >> 16U),
                static_cast<float>(number)};
    }

    std::size_t entities_;
    std::uint32_t pushes_ = 0;
};

}  // namespace bench
