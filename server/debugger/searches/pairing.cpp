#include "debugger/searches/pairing.hpp"

#include <algorithm>
#include <variant>

#include <fmt/format.h>

#include "debugger/change_record.hpp"
#include "types/description.hpp"

namespace ecsd::debugger {

Pairing::Pairing(const replay::Player& from, const replay::Player& to, const PastSight& sight) {
    const bool goes_forward = from.sequence() <= to.sequence();
    const auto& earlier = goes_forward ? from : to;
    const auto& later = goes_forward ? to : from;
    const Catalog& old_catalog = earlier.world().catalog();
    const Catalog& new_catalog = later.world().catalog();
    auto& successors = goes_forward ? after_ : before_;
    auto& predecessors = goes_forward ? before_ : after_;
    const auto pair = [&](const Component& old, const Component& component) {
        if (sight.sees(old.id) && sight.sees(component.id) && !successors.contains(old.id) &&
            predecessors.emplace(component.id, &old).second) {
            successors.emplace(old.id, &component);
        }
    };

    const auto old_components = old_catalog.all();
    const bool is_known =
        std::ranges::all_of(old_components,
                            [&](const Component* old) {
                                return !sight.sees(old->id) || new_catalog.contains(old->id);
                            }) ||
        read_steps(earlier, later);
    for (const Component* component : new_catalog.all()) {
        auto id = component->id;
        for (auto step = steps_.find(id); step != steps_.end(); step = steps_.find(id)) {
            id = step->second.from;
        }
        if (old_catalog.contains(id)) {
            pair(old_catalog[id], *component);
        }
    }
    if (is_known) {
        return;
    }
    from.recording().warn(
        fmt::format("the migrations from sequence {} to {} cannot all be read, so components are "
                    "paired by name",
                    number(earlier.sequence()), number(later.sequence())));
    for (const Component* old : old_components) {
        if (const auto* namesake = new_catalog.try_find(old->name);
            namesake != nullptr && namesake->name == old->name) {
            pair(*old, *namesake);
        }
    }
}

bool Pairing::read_steps(const replay::Player& earlier, const replay::Player& later) {
    const auto& recording = earlier.recording();
    const auto start = std::max(earlier.sequence(), recording.oldest().sequence);
    if (start >= later.sequence()) {
        return false;
    }
    const auto note = [&](const records::Operation& operation) {
        const auto* redefine = std::get_if<records::Redefine>(&operation);
        if (redefine == nullptr) {
            return Result<void>{};
        }
        for (const auto& [from, to] : redefine->changes) {
            if (to && to->id > from) {
                steps_.emplace(to->id, Step{from, *to});
            }
        }
        return Result<void>{};
    };
    ChangeReader operations;
    Sequence reached = start;
    (void)recording.read_after(start, [&](const journal::Record& record) {
        if (record.kind == journal::RecordKind::change && !operations.for_each(record, note)) {
            return false;
        }
        reached = record.sequence;
        return reached < later.sequence();
    });
    return start == earlier.sequence() && reached == later.sequence();
}

Component Pairing::with_hints(const Component& component) const {
    const auto step = steps_.find(component.id);
    const auto* old = before(component.id);
    const bool is_direct = step != steps_.end() && old != nullptr && old->id == step->second.from &&
                           !difference(step->second.to, component);
    return is_direct ? step->second.to : component;
}

const Component* Pairing::find(const Partners& partners, ComponentId id) {
    const auto found = partners.find(id);
    return found != partners.end() ? found->second : nullptr;
}

}  // namespace ecsd::debugger
