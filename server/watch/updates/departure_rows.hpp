#pragma once

#include <span>

#include "watch/updates/last_values.hpp"
#include "watch/updates/update_writer.hpp"

namespace ecsd::watch {

/// Those that left in the same way, with the same components, share their parts.
void write_departures(UpdateWriter& update, const Catalog& catalog, const View& view,
                      std::span<const Departure> departures);

}  // namespace ecsd::watch
