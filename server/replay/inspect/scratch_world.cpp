#include "scratch_world.hpp"

#include "failure.hpp"

namespace ecsd::inspect {
namespace {

/// What is in a journal was within the limits of its time.
constexpr world::Limits widest_limits{UINT32_MAX, UINT32_MAX, UINT64_MAX, gibibyte};

}  // namespace

ScratchWorld::ScratchWorld(const Catalog& catalog) {
    world::Transaction transaction(world_, widest_limits);
    for (const Component* component : catalog.all()) {
        invariant(transaction.adopt(*component).has_value(), "a catalog can be rebuilt");
    }
    transaction.commit();
}

Result<void> ScratchWorld::apply(const commands::Operation& operation) {
    world::Transaction transaction(world_, widest_limits);
    ECSD_TRY(commands::apply(operation, transaction));
    transaction.commit();
    return {};
}

}  // namespace ecsd::inspect
