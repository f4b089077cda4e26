#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "commands/actions/unsorted_documents.hpp"
#include "commands/context.hpp"
#include "commands/rules/new_rules.hpp"
#include "migration/migration_plan.hpp"

namespace ecsd::commands {

/// The fields of `wire::SchemaChange`.
struct SchemaChange {
    std::string component;
    std::string text;
    std::uint64_t entities = 0;
    std::uint64_t lossy_entities = 0;
    Entity first_lossy_entity{};
    std::string loss{};
};

/// What a plan would do to a world's entities and templates. Refuses a value that cannot be
/// converted.
Result<std::vector<SchemaChange>> assess(Context& context, const MigrationPlan& plan,
                                         std::span<const Component> given,
                                         std::span<const UnsortedDocuments> unsorted,
                                         std::span<const StaleReferences> stale);

/// The first part carries the whole count.
void write_plan(ReplyWriter& reply, std::span<const SchemaChange> changes);

/// Refuses the plan's changes if they lose data, of an entity or of a template.
Result<void> check_lossless(const Context& context, const MigrationPlan& plan,
                            std::span<const SchemaChange> changes);

}  // namespace ecsd::commands
