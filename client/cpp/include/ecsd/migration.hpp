#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

namespace ecsd {

/// The result of `define`.
struct Defined {
    /// How many were new, replaced a template, or gained enum values.
    std::uint64_t count = 0;
    /// What was sent, with ids, revisions and short names.
    std::vector<Component> components{};
};

struct MigrateOptions {
    /// The names of components and templates to take out of the world.
    std::vector<std::string> undefine{};
    /// Otherwise a migration that would lose data is refused with `data_loss`.
    bool allow_loss = false;
    /// Only make the plan, whatever it would lose.
    bool dry_run = false;
};

/// One difference between the schema that the world had and the one that it was given.
struct SchemaChange {
    /// Its name after the migration or, if it goes, before.
    std::string component;
    /// A phrase for a person, such as `add the field max: int`.
    std::string text;
    /// How many entities have the component, if the change converts or drops their values.
    std::uint64_t entities = 0;
    /// How many of them lose data, the one of those in the lowest slot, and what it loses.
    /// With no lossy entities, `loss` is what the template `component` loses.
    std::uint64_t lossy_entities = 0;
    Entity first_lossy_entity{};
    std::string loss{};
};

/// The result of `migrate`.
struct Migrated {
    /// The number of changes.
    std::uint64_t count = 0;
    /// Empty, whatever the count, if the first reply was lost with a connection.
    std::vector<SchemaChange> plan{};
    /// What was sent, with ids, revisions and short names. Empty after a dry run.
    std::vector<Component> components{};
};

}  // namespace ecsd
