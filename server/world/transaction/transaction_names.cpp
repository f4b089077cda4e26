// The parts of Transaction that give entities their names.

#include "world/transaction/transaction.hpp"

namespace ecsd::world {

void Transaction::rename(Entity entity, std::string_view name) {
    const auto old_name = world_.names_.of(entity.slot);
    if (old_name == name) {
        return;
    }
    if (!old_name.empty()) {
        undo_.unname(entity.slot);
    }
    if (!name.empty()) {
        bytes_.spend(name.size());
        undo_.prepare();
        growth_.add(name.size() + Names::overhead_bytes, [&] {
            world_.names_.give(entity.slot, name);
            undo_.add({.kind = Step::Kind::named, .slot = entity.slot});
        });
    }
    if (observer_ != nullptr) {
        observer_->renamed(entity);
    }
}

std::optional<std::size_t> Transaction::rename(std::span<const Entity> entities,
                                               std::span<const std::string_view> names) {
    for (std::size_t i = 0; i < entities.size(); ++i) {
        if (world_.names_.of(entities[i].slot) != names[i]) {
            rename(entities[i], {});
        }
    }
    for (std::size_t i = 0; i < entities.size(); ++i) {
        if (const auto holder = world_.names_.find(names[i]);
            holder && *holder != entities[i].slot) {
            return i;
        }
        rename(entities[i], names[i]);
    }
    return std::nullopt;
}

}  // namespace ecsd::world
