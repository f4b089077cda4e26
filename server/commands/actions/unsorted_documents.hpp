#pragma once

#include <span>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

#include "commands/context.hpp"
#include "migration/migration_plan.hpp"

// Documents that were stored before their vectors had keys. A migration sorts them in place.

namespace ecsd::commands {

struct UnsortedDocuments {
    ComponentId component;
    std::vector<Entity> owners;
};

/// Those of the components that are given or that change, and whose values the plan leaves alone.
std::vector<UnsortedDocuments> find_unsorted(Context& context, const MigrationPlan& plan,
                                             std::span<const Component> given);

/// Writes them again, once the plan has been carried out.
void sort_documents(Context& context, const UnsortedDocuments& unsorted);

}  // namespace ecsd::commands
