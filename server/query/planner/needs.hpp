#pragma once

#include <cstdint>

#include "query/vocabulary.hpp"

// What some trees ask of a world.

namespace ecsd::query {

/// A row that a handle leads to lies anywhere, so reading it misses the cache.
inline constexpr std::uint64_t far_look_cost = 8;

/// The entity's own components without which one of these values or assignments is absent. Those
/// that only a test or a branch of `if` reads are not among them. Each list of components here is
/// in ascending order, and has each once.
ComponentList components_needed(Nodes values);

/// The entity's own components that assignments write.
ComponentList components_written(Nodes assignments);

/// Whether it depends on nothing but the entity's own components.
bool reads_only_own_components(Nodes nodes);

/// The units of work that one row takes, beside the text and elements that it looks through.
std::uint64_t cost_of(Nodes nodes);

}  // namespace ecsd::query
