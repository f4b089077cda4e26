#pragma once

#include <cstdint>

namespace ecsd::world {

/// Why an entity went. The numbers are stored in journals.
enum class DespawnCause : std::uint8_t {
    /// A command named or matched it.
    request = 0,
    /// Its deadline came.
    expiry = 1,
    /// An entity that it pointed at went, and its relation takes it along.
    cascade = 2,
};

}  // namespace ecsd::world
