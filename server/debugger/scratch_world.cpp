#include "debugger/scratch_world.hpp"

#include "base/failure.hpp"

namespace ecsd::debugger {

ScratchWorld::ScratchWorld(const Catalog& catalog) {
    world::Transaction transaction(world_, world::widest_limits);
    for (const Component* component : catalog.all()) {
        invariant(transaction.adopt(*component).has_value(), "a catalog can be rebuilt");
    }
    transaction.commit();
}

Result<void> ScratchWorld::apply(const records::Operation& operation) {
    world::Transaction transaction(world_, world::widest_limits);
    ECSD_TRY(records::apply(operation, transaction));
    transaction.commit();
    return {};
}

}  // namespace ecsd::debugger
