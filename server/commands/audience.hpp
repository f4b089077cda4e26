#pragma once

#include <ecsd/position.hpp>

#include "world/transaction/observer.hpp"

namespace ecsd::commands {

/// Whoever follows a store's changes. As it stands it is nobody; the watches override it.
class Audience {
public:
    Audience() = default;
    Audience(const Audience&) = delete;
    Audience& operator=(const Audience&) = delete;
    virtual ~Audience() = default;

    /// A transaction starts. Whatever the last one's observer was told and was not committed, has
    /// been rolled back. Null if there is no need to be told.
    virtual world::Observer* begin() noexcept { return nullptr; }

    /// A sample comes with the sequence number of the change before it.
    virtual void committed(Sequence /*sequence*/) noexcept {}

    /// The store has another world, which it will fill from a snapshot without saying.
    virtual void world_replaced() noexcept {}
};

}  // namespace ecsd::commands
