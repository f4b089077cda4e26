#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "cli/import/import_plan.hpp"
#include "values/component_value.hpp"

namespace ecsd::cli {

/// The single numbers and handles of structs, as `follow_path` gives them.
class Scalars {
public:
    /// The result lasts until the next call.
    const std::vector<Field>& of(const Component& component);

private:
    FlatHashMap<const Component*, std::vector<Field>> fields_;
};

inline ValueBytes bytes_of(const Field& field, ValueBytes value) {
    return value.subspan(field.offset, field.size());
}

/// Takes out of a row's value what its template put there. `given` is as in `ImportPlan::Values`.
void keep_only_given(OwnedValue& value, ValueBytes given);

/// Lays what a row gives over what its entity has.
///
/// Two values are the same if `export` prints them the same. So any NaN is the same as another, and
/// null as a stale handle, but 0 differs from -0.
class Merger {
public:
    /// `stale` has the stale handles of those values for which a row gives any null.
    explicit Merger(FlatHashSet<Entity> stale) : stale_(std::move(stale)) {}

    /// Turns `value`, which has only what is given, into all that the entity should then have.
    /// False if it has that already.
    bool merge(OwnedValue& value, ValueBytes given, const std::optional<ComponentValue>& old);

    /// Whether a row leaves no part of the value to the world, apart from a ring's length.
    bool is_whole(const Component& component, ValueBytes given);

private:
    bool merge_struct(OwnedValue& value, ValueBytes given, ValueBytes old);
    bool is_same(const Field& scalar, ValueBytes value, ValueBytes old) const;
    bool is_same(ComponentValue value, ComponentValue old) const;

    FlatHashSet<Entity> stale_;
    Scalars scalars_;
};

}  // namespace ecsd::cli
