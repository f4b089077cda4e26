#include "commands/removals.hpp"

namespace ecsd::commands {

void Removals::note(const world::Transaction& transaction, Sequence sequence,
                    std::string_view client) noexcept {
    const auto number = changes_.overwritten() + changes_.size();
    bool any = false;
    transaction.for_each_despawned([&](Entity entity, world::DespawnCause cause) {
        gone_.push({entity, cause, number});
        any = true;
    });
    if (any) {
        Change change{sequence};
        for (const char byte : client.substr(0, max_client_name_bytes)) {
            invariant(change.client.try_push_back(byte), "a name is cut to fit");
        }
        changes_.push(change);
    }
}

std::optional<Removals::Removal> Removals::find(Entity entity) const noexcept {
    for (auto i = gone_.size(); i-- > 0;) {
        if (gone_[i].entity == entity) {
            const auto& [sequence, client] = changes_[gone_[i].change - changes_.overwritten()];
            return Removal{gone_[i].cause, sequence, {client.data(), client.size()}};
        }
    }
    return std::nullopt;
}

}  // namespace ecsd::commands
