#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model_components.hpp"
#include "model_world.hpp"

namespace ecsd::model {

/// Refuses the request, by throwing `Exception`, unless `holds`.
void require(bool holds, ErrorCode code = ErrorCode::invalid_argument);

/// What the model's commands share while they run one request: targets, columns and undo.
class Execution {
public:
    struct Resolved {
        Entity entity;
        /// Its place among the command's targets.
        std::size_t index;
    };

    struct Write {
        std::uint32_t component;
        /// It has no name if it is the whole value.
        Field field;
        bool uniform;
        Bytes data;
    };

    Execution(World& changing, std::span<const Entity> planned);

    void check(const Refs& refs) const;
    void check(const Filter& filter) const;
    bool passes(const Row& row, const Filter& filter) const;
    Handles matches(const Filter& filter) const;

    /// Adds the targets that it passes over to `answer`.
    std::vector<Resolved> resolve(const Target& target, bool skip, const Refs& needed,
                                  Answer& answer) const;

    std::vector<Write> read_columns(const std::vector<Column>& columns) const;
    /// Checks lengths, and turns a client's bytes into those that are stored.
    void fit(std::vector<Write>& writes, std::size_t count) const;
    void write(const std::vector<Write>& writes, Entity entity, std::size_t index);

    Entity spawn_next();
    void despawn(Entity entity);
    Row& edit(Entity entity);
    void roll_back();

    World& world;
    bool changed = false;

private:
    Handles listed(const Target& target) const;
    ErrorCode fault(Entity entity, const Refs& needed) const;
    void normalise(const Field& leaf, const std::uint8_t* from, std::uint8_t* to) const;

    std::span<const Entity> planned_;
    std::size_t spawned_ = 0;
    std::size_t components_before_;
    EntitiesByName names_before_;
    /// Nothing for an entity that the request spawned.
    std::map<Entity, std::optional<Row>> rows_before_;
};

}  // namespace ecsd::model
