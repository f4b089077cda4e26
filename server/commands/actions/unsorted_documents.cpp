#include "commands/actions/unsorted_documents.hpp"

#include <cstddef>
#include <map>
#include <utility>

#include <ecsd/document_type.hpp>

#include "canonical/document.hpp"
#include "canonical/key_order.hpp"

namespace ecsd::commands {
namespace {

/// The documents that keep their ids, with the types that they have after the plan.
std::map<ComponentId, const DocumentType*> documents_left_in_place(
    const Catalog& catalog, const MigrationPlan& plan, std::span<const Component> given) {
    std::map<ComponentId, const DocumentType*> types;
    for (const Component& component : given) {
        const auto* old = catalog.try_find(component.name);
        if (old != nullptr && old->name == component.name && old->document) {
            types[old->id] = old->document.get();
        }
    }
    for (const auto& step : plan.steps) {
        if (step.disturbs()) {
            types.erase(step.from->id);
        } else if (step.to->document) {
            types[step.from->id] = step.to->document.get();
        }
    }
    return types;
}

}  // namespace

std::vector<UnsortedDocuments> find_unsorted(Context& context, const MigrationPlan& plan,
                                             std::span<const Component> given) {
    const auto& world = context.world;
    std::vector<UnsortedDocuments> found;
    OwnedValue stored;
    std::vector<std::byte> sorted;
    for (const auto& [id, type] : documents_left_in_place(world.catalog(), plan, given)) {
        if (!has_keyed_vectors(*type) || !context.sight.writes(id)) {
            continue;
        }
        UnsortedDocuments unsorted{id, {}};
        for (const Entity owner : world.owners(id)) {
            world.read(owner.slot, id, stored);
            context.work.spend(1 + stored.bytes.size() / 8);
            sorted.clear();
            // One with a key that is NaN has no order, and stays as it is.
            if (!stored.bytes.empty() && append_canonical(*type, stored.bytes, {}, sorted) &&
                sorted != stored.bytes) {
                unsorted.owners.push_back(owner);
            }
        }
        if (!unsorted.owners.empty()) {
            found.push_back(std::move(unsorted));
        }
    }
    return found;
}

void sort_documents(Context& context, const UnsortedDocuments& unsorted) {
    const DocumentType& type = *context.world.catalog()[unsorted.component].document;
    OwnedValue stored;
    std::vector<std::byte> sorted;
    for (const Entity& owner : unsorted.owners) {
        context.world.read(owner.slot, unsorted.component, stored);
        sorted.clear();
        append_canonical(type, stored.bytes, {}, sorted).value();
        const world::Values value{.component = unsorted.component, .uniform = true, .data = sorted};
        context.transaction.set({&owner, 1}, {&value, 1});
    }
}

}  // namespace ecsd::commands
