#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/client.hpp>

#include "inspector/sort_key.hpp"

// Looks for entities that may not be there. The daemon logs each refusal and each dead handle that
// it is given, and none of these gives it cause to, so a page may ask again at every change.
namespace ecsd::inspector {

Result<Entity> find_named(Client& client, std::string_view name);

/// By its handle or its name.
Result<Entity> entity_of(Client& client, std::string_view text);

Result<bool> is_alive(Client& client, Entity entity);

/// The entity's row among the filter's matches. It reads the handles of the rows before it.
Result<std::optional<std::uint64_t>> find_row(Client& client, const Filter& filter, Entity entity);

/// The same in a sorted table. The daemon only counts the rows before it, and sorts nothing.
Result<std::optional<std::uint64_t>> find_row(Client& client, Filter filter, const SortKey& key,
                                              Entity entity);

/// Those of the handles that are alive. It reads every handle of the world.
Result<std::vector<Entity>> find_living(Client& client, std::span<const Entity> handles);

}  // namespace ecsd::inspector
