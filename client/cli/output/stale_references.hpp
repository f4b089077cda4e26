#pragma once

#include <functional>

#include <ecsd/client.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "json/value_writer.hpp"

namespace ecsd::cli {

/// Shows each handle of some values to the filter that it is given.
using HandleWalk = std::function<void(const HandleFilter&)>;

/// Those of the handles whose entities the server does not have now. The command may have made a
/// change already, so if the server cannot be asked this only warns.
FlatHashSet<Entity> find_stale_references(Client& client, const HandleWalk& walk);

}  // namespace ecsd::cli
