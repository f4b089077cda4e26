#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/client.hpp>

#include "cli/import/import_plan.hpp"

namespace ecsd::cli {

/// What becomes of a handle field that refers to no entity of the file. `keep` leaves a handle as
/// it is, and gives a name its meaning in the world. In a sheet, a name always has that meaning.
enum class Dangling : std::uint8_t { null, keep, refuse };

/// Rewrites handle fields for a request that spawns the plan's blocks in order. Returns the world's
/// entities that were found by name, which that request should expect to be alive.
Result<std::vector<Entity>> link_references(ImportPlan& plan, Dangling dangling, Client& client);

/// Replaces each handle in a value, until one is refused. The error names that one's field.
Result<void> rewrite_handles(const Component& component, std::span<std::byte> value,
                             const std::function<Result<Entity>(Entity)>& rewrite);

/// The refusals of a reference that dangles.
Error leaves_the_file(std::string_view reference);
Error nobody_named(std::string_view name);

/// For each name, the world's entity or null.
Result<std::vector<Entity>> look_up_names(Client& client, std::span<const std::string_view> names);

}  // namespace ecsd::cli
