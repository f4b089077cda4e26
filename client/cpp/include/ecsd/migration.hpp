#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

namespace ecsd {

struct MigrateOptions {
    /// The names of components and templates to take out of the world.
    std::vector<std::string> undefine{};
    /// Otherwise a migration that would lose data is refused with `data_loss`.
    bool allow_loss = false;
    /// Only make the plan, whatever it would lose.
    bool dry_run = false;
};

/// The result of `migrate`.
struct Migrated {
    /// One difference between the schema that the world had and the one that it was given.
    struct Change {
        /// Its name after the migration or, if it goes, before.
        std::string component;
        /// A phrase for a person, such as `add the field max: int`.
        std::string text;
        /// How many entities have the component, if the change converts or drops their values.
        std::uint64_t entities = 0;
        /// How many of them lose data, the one of those in the lowest slot, and what it loses.
        std::uint64_t lossy_entities = 0;
        Entity first_lossy_entity{};
        std::string loss{};
    };

    /// The number of changes.
    std::uint64_t count = 0;
    /// Empty, whatever the count, if the first reply was lost with a connection.
    std::vector<Change> plan{};
    /// What was sent, with ids, revisions and short names. Empty after a dry run.
    std::vector<Component> components{};
};

}  // namespace ecsd
