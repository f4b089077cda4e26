#pragma once

#include <functional>
#include <optional>
#include <string>

#include "commands/store.hpp"
#include "journal/environment.hpp"

namespace ecsd::replication {

/// Has a child process work out the state hash of this moment, so that the world's thread pauses
/// only for the fork. `done` is given nothing if that fails, and may then be called at once.
void fork_hash(const journal::Environment& environment, const commands::Store& store,
               std::function<void(const std::optional<std::string>& hash)> done);

}  // namespace ecsd::replication
