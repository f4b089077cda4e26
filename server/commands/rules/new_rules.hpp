#pragma once

#include <vector>

#include <ecsd/result.hpp>

#include "commands/context.hpp"
#include "migration/migration_plan.hpp"
#include "types/rules.hpp"

namespace ecsd::commands {

/// The entities whose handles a new relation finds stale.
struct StaleReferences {
    /// As the plan has it after the migration.
    const Component* component;
    Rule rule;
    /// In the order of their slots.
    std::vector<Entity> holders{};
    /// Where the first of them points.
    Entity first_target{};

    /// After the migration.
    void clear(Context& context) const;
};

/// Holds the stored values, as a plan would convert them, to the rules that they would have. It
/// changes nothing. A key or a bound that they break is refused with its first offender.
Result<std::vector<StaleReferences>> check_new_rules(Context& context, const MigrationPlan& plan);

}  // namespace ecsd::commands
