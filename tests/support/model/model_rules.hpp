#pragma once

// What docs/reference/rules.md promises, with no index: every question looks at every entity.

#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/model/model_world.hpp"

namespace ecsd::model {

/// What the attributes of one field, text or collection ask to be kept true.
struct FieldRule {
    std::uint32_t component = 0;
    ComponentKind kind = ComponentKind::value;
    /// Its offset counts from the start of the component.
    Field field;
    /// Empty unless it is a relation.
    std::string policy;
    bool is_unique = false;
    bool is_bounded = false;
    long double min = -HUGE_VALL;
    long double max = HUGE_VALL;

    static FieldRule of(const Field& field, std::uint32_t component = 0,
                        ComponentKind kind = ComponentKind::value);

    bool allows(long double number) const { return number >= min && number <= max; }
    /// The field, or the whole text or collection. Empty if the row lacks it.
    Bytes bytes_in(const Row& row) const;
    /// Those that are null too.
    Handles handles_in(const Row& row) const;
    /// The row without its handles to `lost` entities. It keeps the component.
    Row unlinked(Row row, const std::set<Entity>& lost) const;
};

using FieldRules = std::vector<FieldRule>;

/// One for each field that has an attribute.
FieldRules rules_in(const Component& component, std::uint32_t id);
FieldRules rules_in(const World& world);

bool is_within_bounds(const Row& row, const FieldRules& rules);
bool has_duplicate_key(const World& world, const FieldRules& rules);
/// The handles of a relation that are neither null nor alive.
std::set<Entity> stale_targets(const World& world, const FieldRule& relation);
bool keeps_its_rules(const World& world);

/// The roots, and all that would be despawned with them.
std::set<Entity> with_dependents(const World& world, const Handles& roots);

/// The largest set of due entities that can expire together.
Handles free_to_expire(const World& world);

}  // namespace ecsd::model
