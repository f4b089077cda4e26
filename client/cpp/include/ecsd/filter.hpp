#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/component_key.hpp>
#include <ecsd/parameter.hpp>

namespace ecsd {

/// Matches the entities that pass all three tests. An empty filter matches every entity.
struct Filter {
    std::vector<ComponentKey> with{};
    std::vector<ComponentKey> without{};
    /// An expression such as `Health.hp < $least`.
    std::string where{};
    /// For `where`, and for the other texts of the command that takes this filter.
    Parameters params{};
};

/// Which of a query's matches to return.
struct QueryOptions {
    std::uint64_t offset = 0;
    std::optional<std::uint64_t> limit{};
    /// Keys such as `Score.xp desc, @name`. Without them the rows come in no promised order.
    std::string order_by{};
};

/// The counts that `expect_count` accepts.
struct CountRange {
    std::uint64_t at_least = 0;
    std::optional<std::uint64_t> at_most{};
};

/// Cuts a collection that a read returns to `count` places from `first`. Places that hold no
/// element are left out, so `first = -3` gives the newest three, or all if there are fewer.
struct ElementRange {
    ComponentKey component;
    /// From 0 for the oldest, or from -1 for the newest.
    std::int64_t first = 0;
    /// All that follow, if absent.
    std::optional<std::uint64_t> count{};
};

/// What an untyped read returns. Columns come in this order: `components`, `optional`, then the
/// others by id.
struct Selection {
    /// A query matches only entities that have these, and a get refuses one that lacks any.
    std::vector<ComponentKey> components{};
    std::vector<ComponentKey> optional{};
    /// Also every other component that the entities have.
    bool others = false;
    bool names = false;
    bool ttls = false;
    std::vector<ElementRange> ranges{};
};

}  // namespace ecsd
