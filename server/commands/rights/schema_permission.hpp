#pragma once

#include <span>

#include <ecsd/result.hpp>

#include "access/visible_catalog.hpp"
#include "commands/context.hpp"
#include "migration/migration_plan.hpp"

// What a Define or a Migrate may change, and may be told.
namespace ecsd::commands {

/// Says only that a change would involve something that the token may not read.
Error involves_hidden(const Context& context);

/// Returns `attempt(whole)`, but never an error that could quote what the token may not read.
template <class Attempt>
auto attempt_discreetly(const Context& context, const Catalog& whole, Attempt attempt) {
    auto result = attempt(whole);
    if (!result && context.sight.hides_components()) {
        const auto in_sight = attempt(access::visible_catalog(whole, context.rights));
        result = in_sight ? involves_hidden(context) : in_sight.error();
    }
    return result;
}

/// Comes before anything else looks at the definitions. Each must be one that the token may read,
/// or a new one that it may write, and a template must be made of such.
Result<void> check_given(const Context& context, std::span<const Component> given);

/// The token must be able to write all that the plan changes or adds, under its old name and its
/// new one. Only a template that follows its components need not be listed.
Result<void> check_planned(const Context& context, const MigrationPlan& plan,
                           std::span<const Component> given);

}  // namespace ecsd::commands
