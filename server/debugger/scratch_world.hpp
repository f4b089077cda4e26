#pragma once

#include <memory_resource>

#include "records/operation.hpp"
#include "world/world.hpp"

namespace ecsd::debugger {

/// A world with another's components and none of its entities, which the server's own code changes.
/// It follows a schema through history, or a few entities, without the cost of all the rest.
class ScratchWorld {
public:
    explicit ScratchWorld(const Catalog& catalog);

    const world::World& world() const noexcept { return world_; }
    /// A `redefine` invalidates pointers into it.
    const Catalog& catalog() const noexcept { return world_.catalog(); }

    /// After an error the world is as it was.
    Result<void> apply(const records::Operation& operation);

private:
    world::World world_{std::pmr::new_delete_resource()};
};

}  // namespace ecsd::debugger
