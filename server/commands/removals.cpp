#include "commands/removals.hpp"

namespace ecsd::commands {

void Removals::note(const world::Transaction& transaction, Sequence sequence,
                    std::string_view client) noexcept {
    const auto number = causes_.overwritten() + causes_.size();
    bool any = false;
    transaction.for_each_despawned([&](Entity entity) {
        removals_.push({entity, number});
        any = true;
    });
    if (any) {
        Cause cause{sequence};
        for (const char byte : client.substr(0, max_client_name_bytes)) {
            invariant(cause.client.try_push_back(byte), "a name is cut to fit");
        }
        causes_.push(cause);
    }
}

const Removals::Cause* Removals::find(Entity entity) const noexcept {
    for (auto i = removals_.size(); i-- > 0;) {
        if (removals_[i].entity == entity) {
            return &causes_[removals_[i].cause - causes_.overwritten()];
        }
    }
    return nullptr;
}

}  // namespace ecsd::commands
