// The parts of Transaction that give deadlines and take them away.

#include <algorithm>

#include "world/transaction/transaction.hpp"

namespace ecsd::world {

void Transaction::set_deadlines(std::span<const Entity> entities, Numbers<WorldTime> deadlines) {
    if (entities.empty()) {
        return;
    }
    std::byte* saved = begin_retiming(entities.size());
    // By themselves they are never refused, since a deadline is a way to make room.
    growth_.add(0, [&] {
        for (std::size_t i = 0; i < entities.size(); ++i) {
            retime(entities[i].slot, deadlines[i], saved);
        }
    });
    if (observer_ != nullptr) {
        observer_->retimed(entities);
    }
}

void Transaction::clear_deadlines(std::span<const Entity> entities) {
    if (entities.empty() || world_.deadlines_.empty()) {
        return;
    }
    std::byte* saved = begin_retiming(std::min(entities.size(), world_.deadlines_.size()));
    for (const Entity entity : entities) {
        if (world_.deadlines_.of(entity.slot) != no_deadline) {
            retime(entity.slot, no_deadline, saved);
        }
    }
}

std::byte* Transaction::begin_retiming(std::size_t most) {
    std::byte* saved = undo_.prepare(most * sizeof(SavedDeadline));
    undo_.add({.kind = Step::Kind::retimed, .saved = saved});
    return saved;
}

void Transaction::retime(std::uint32_t slot, WorldTime deadline, std::byte* saved) {
    Step& step = undo_.last();
    store(saved + step.count * sizeof(SavedDeadline),
          SavedDeadline{world_.deadlines_.of(slot), slot});
    world_.deadlines_.set(slot, deadline);
    ++step.count;
}

}  // namespace ecsd::world
