#include "commands/restore/restorer.hpp"

#include <algorithm>
#include <string>

#include "base/protocol_limits.hpp"
#include "commands/receipts.hpp"
#include "commands/restore/restoring.hpp"
#include "wire/features.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::commands {

std::optional<FamilyQuestion> Restorer::question(const Request& request) const {
    const auto& commands = elements(request.last().commands());
    const auto* restore = request.frames.size() == 1 && commands.size() == 1
                              ? commands[0]->action_as_Restore()
                              : nullptr;
    if (restore == nullptr || !store_.check(request) ||
        std::ranges::count(store_.features(), journal_feature) == 0) {
        return std::nullopt;
    }
    if (request.last().retry() &&
        (!request.resumed_at || store_.receipts()
                                        .recall({request.client_id, request.rights->token},
                                                request.last().number(), *request.resumed_at)
                                        .verdict != Receipts::Verdict::still_to_run)) {
        return std::nullopt;
    }
    // No name or moment is this long, so the reader refuses what is left as it would the whole.
    const auto bounded = [](const flatbuffers::String* text) {
        return std::string(view(text).substr(0, max_entity_name_bytes + 1));
    };
    const auto* handle = restore->entity();
    return FamilyQuestion{
        {handle != nullptr ? Entity{handle->slot(), handle->generation()} : Entity{},
         bounded(restore->name())},
        bounded(restore->moment())};
}

Outcome Restorer::execute(Request request, const PastFamily& family, Host& host) {
    Restoring restoring{family, recent_};
    request.restoring = &restoring;
    auto outcome = store_.execute(request, host);
    if (!outcome.refusal && !restoring.is_dry_run) {
        recent_.note(restoring.revived, store_.sequence());
    }
    return outcome;
}

}  // namespace ecsd::commands
