#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <ecsd/entity.hpp>
#include <ecsd/small_list.hpp>

#include "query/search.hpp"
#include "world/indexes/point_tree.hpp"

namespace ecsd::watch {

/// A way to make a number of an entity's value, by which to look up the watches that it may match.
struct Probe {
    enum class Kind : std::uint8_t {
        /// The field itself.
        field,
        /// A hash of the text.
        text,
        /// The square, `2^scale` wide, that two fields put the entity in.
        square,
    };

    struct Part {
        FieldType type{};
        std::uint32_t offset = 0;

        friend bool operator==(const Part&, const Part&) = default;
    };

    Kind kind = Kind::field;
    ComponentId component{};
    std::array<Part, 2> parts{};
    int scale = 0;

    /// Nothing if the live entity lacks the component, or has a value that no gate lets through.
    std::optional<std::uint64_t> key_of(const world::World& world,
                                        std::uint32_t slot) const noexcept;

    friend bool operator==(const Probe&, const Probe&) = default;
};

/// A quick test that every match of a filter passes: its probe gives one of these keys. It holds
/// until one of the filter's anchors changes.
struct Gate {
    static constexpr std::size_t most_keys = 1024;

    Probe probe;
    /// In ascending order.
    SmallList<std::uint64_t, 4> keys{};
    /// For squares: the part of them that can match, along the probe's two fields.
    world::Box box{};
    query::Ball ball{};
    /// If it is made from an `under`: the entity at the top, and all those below it. The gate lets
    /// through their children, and holds until one of them changes.
    std::vector<Entity> family{};

    /// From a region, a test for equality or a list, or an `under`. `search` is of the filter.
    static std::optional<Gate> of(const query::Filter& filter, const query::Search& search);

    /// For a live entity that has one of the keys.
    bool lets_through(const world::World& world, std::uint32_t slot) const noexcept;
};

}  // namespace ecsd::watch
