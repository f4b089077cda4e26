#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "support/model/model_components.hpp"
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

    /// Adds the targets that it passes over to `answer`.
    std::vector<Resolved> resolve(const Target& target, bool skip, const Refs& needed,
                                  Answer& answer) const;

    /// Reports a target that cannot be done, in the order of the targets, or else refuses.
    static void pass_over(const Resolved& target, ErrorCode code, bool skip, Answer& answer);

    Write read_column(const Column& column) const;
    std::vector<Write> read_columns(const std::vector<Column>& columns) const;
    void write(const Write& part, Entity entity, std::size_t index);

    Entity spawn_next();
    void despawn(Entity entity);
    Row& edit(Entity entity);
    void roll_back();

    World& world;
    /// The handles of all that the request spawns.
    std::span<const Entity> planned;
    bool changed = false;
    /// An update has assigned, if only the values that were there.
    bool may_have_changed = false;
    /// As in `Reply`.
    std::set<ErrorCode> other_faults;

private:
    Handles listed(const Target& target) const;

    std::size_t spawned_ = 0;
    std::vector<Component> components_before_;
    EntitiesByName names_before_;
    /// Nothing for an entity that the request spawned.
    std::map<Entity, std::optional<Row>> rows_before_;
};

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
