#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "support/model/model_components.hpp"
#include "support/model/model_rules.hpp"
#include "support/model/model_world.hpp"
#include "support/model/model_write.hpp"

namespace ecsd::model {

/// What the model's commands share while they run one request: targets, columns and undo.
class Execution {
public:
    struct Resolved {
        Entity entity;
        /// Its place among the command's targets.
        std::size_t index;
    };

    Execution(World& changing, std::span<const Entity> issued);

    /// A component or a template.
    const Component& described(Ref ref) const;
    void check(const Refs& refs) const;
    void check(const Expression& expression) const;
    void check(const Filter& filter) const;
    bool passes(const Row& row, const Filter& filter) const;
    Handles matches(const Filter& filter) const;

    ErrorCode fault(Entity entity, const Refs& needed) const;

    /// Adds the targets that it passes over to `answer`. Those in `also` need not be alive.
    std::vector<Resolved> resolve(const Target& target, bool skip, const Refs& needed,
                                  Answer& answer, const std::set<Entity>& also = {}) const;

    /// Reports a target that cannot be done, in the order of the targets, or else refuses.
    static void pass_over(const Resolved& target, ErrorCode code, bool skip, Answer& answer);

    Write read_column(const Column& column) const;
    std::vector<Write> read_columns(const std::vector<Column>& columns) const;
    void write(const Write& part, Entity entity, std::size_t index);

    Entity spawn_next();
    Row& edit(Entity entity);
    void roll_back();

    // In model_execution_rules.cpp.
    /// The roots must be live, and in order.
    void despawn_with_dependents(const Handles& roots);
    void unlink(const FieldRule& relation, const std::set<Entity>& lost, bool takes_component);
    void judge_bounds() const;
    void judge_keys_and_relations();

    World& world;
    /// The handles of all that the request spawns.
    std::span<const Entity> planned;
    bool changed = false;
    /// An update has assigned, if only the values that were there.
    bool may_have_changed = false;
    /// As in `Reply`.
    std::set<ErrorCode> other_faults;
    /// Those that a cascade took, and that no despawn has named since, with the names that they
    /// had.
    std::set<Entity> cascaded;
    EntitiesByName cascaded_names;
    /// As in `World`.
    std::set<std::pair<std::uint32_t, Entity>> unlinked;

private:
    Handles listed(const Target& target, const std::set<Entity>& also) const;

    std::size_t spawned_ = 0;
    std::vector<Component> components_before_;
    EntitiesByName names_before_;
    /// Nothing for an entity that the request spawned.
    std::map<Entity, std::optional<Row>> rows_before_;
};

Answer run_migration(Execution& execution, const Migrate& command);
Answer run_update(Execution& execution, const Update& command);
Answer run_aggregate(const Execution& execution, const Aggregate& command);
/// Entities that tie stay in the order that they had.
Handles in_order(const Execution& execution, const Handles& entities, const Terms& order);

// The edits of collections.
Answer run_edit(Execution& execution, const Push& command);
Answer run_edit(Execution& execution, const Pop& command);
Answer run_edit(Execution& execution, const Trim& command);
Answer run_edit(Execution& execution, const SetAt& command);
Answer run_edit(Execution& execution, const Insert& command);
Answer run_edit(Execution& execution, const EraseAt& command);
Answer run_edit(Execution& execution, const EraseValue& command);

}  // namespace ecsd::model
