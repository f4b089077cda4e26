#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "records/bytes.hpp"
#include "records/operation_update.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::commands {

/// A command once it is resolved: it holds the handles that were issued or matched, and values
/// as they were stored. Doing it again needs no allocation policy, row order or limit. Only
/// `update_matches`, whose result does not depend on order, keeps its filter.
///
/// Journal records and snapshots are both lists of these; docs/reference/formats.md gives the
/// encoding.
struct Operation {
    enum class Kind : std::uint8_t {
        define = 1,
        spawn,
        set,
        remove,
        despawn,
        rename,
        edit,
        retime,
        redefine,
        update,
        update_matches,
    };

    Kind kind = Kind::define;
    /// For `define`, with its id, revision and short name.
    Component definition;
    /// For all but that, `redefine` and `update_matches`. Except in `spawn`, one may repeat.
    std::vector<Entity> entities;
    /// For `spawn` and `set`. Like `names`, they view the bytes that were read.
    std::vector<world::Values> values;
    /// For `remove`.
    std::vector<ComponentId> components;
    /// For `rename`: one for each entity, empty for none.
    std::vector<std::string_view> names;
    /// For `edit`, which none of the entities refused.
    world::Edit edit;
    /// For `retime`.
    world::Numbers<world::WorldTime> deadlines;
    /// For `redefine`.
    std::vector<world::Redefinition> redefinitions;
    std::uint32_t id_bound = 0;
    /// For `update` and `update_matches`.
    Assignments assignments;
    /// For `update_matches`.
    FilterSpec filter;
    std::uint64_t match_count = 0;

    bool is_update() const { return kind == Kind::update || kind == Kind::update_matches; }
};

/// Appends operations to a buffer or, if that is null, does nothing. One on no entities is left
/// out.
class OperationWriter {
public:
    explicit OperationWriter(ByteWriter* out) noexcept : out_(out) {}

    void define(const Component& component);
    void spawn(std::span<const Entity> entities, std::span<const world::Values> values);
    void set(std::span<const Entity> entities, std::span<const world::Values> values);
    void remove(std::span<const Entity> entities, std::span<const ComponentId> components);
    void despawn(std::span<const Entity> entities);
    void rename(std::span<const Entity> entities, std::span<const std::string_view> names);
    void edit(std::span<const Entity> entities, const world::Edit& edit);
    void retime(std::span<const Entity> entities, world::Numbers<world::WorldTime> deadlines);
    void redefine(std::span<const world::Redefinition> changes, std::size_t id_bound);
    void update(std::span<const Entity> entities, const Assignments& assignments);
    void update_matches(const FilterSpec& filter, std::uint64_t count,
                        const Assignments& assignments);

    /// Ends the list.
    void finish();

private:
    bool begin(Operation::Kind kind, std::span<const Entity> entities);
    void write(std::span<const world::Values> values);
    void write(const world::Values& part);
    void write(const Component& component);

    ByteWriter* out_;
};

/// Reads the next operation into `operation`, whose memory it reuses. False at the list's end.
Result<bool> read_operation(ByteReader& in, Operation& operation);

/// Whether `read_operation` would now give false.
bool is_end_of_operations(const ByteReader& in);

/// Refuses as `damaged` an operation that would fit no world with these components. One that
/// passes can be read without further checks.
Result<void> check_operation(const Operation& operation, const Catalog& catalog);

/// Does an operation again. One that does not fit the world is refused as `damaged`. `is_last` is
/// as for `Transaction::update`.
Result<void> apply(const Operation& operation, world::Transaction& transaction,
                   bool is_last = false);

}  // namespace ecsd::commands
