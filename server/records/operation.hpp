#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "records/formulas/filter_spec.hpp"
#include "records/operation_update.hpp"
#include "types/catalog.hpp"
#include "world/despawn_cause.hpp"
#include "world/transaction/transaction.hpp"
#include "world/values.hpp"

// An operation is a command once it is resolved: it holds the handles that were issued or matched,
// and values as they were stored. Doing it again needs no allocation policy, row order or limit.
// Journal records and snapshots are both lists of operations. Their spans view a request, or the
// memory of an `OperationReader` and the bytes that it read.

namespace ecsd::records {

/// The byte that starts a stored operation. A released number keeps its layout for ever, so a new
/// layout takes a new number, and a record can be read without its file's header.
enum class Kind : std::uint8_t {
    define = 1,
    spawn = 2,
    set = 3,
    remove = 4,
    /// Only format version 1 has it. It is read as a `Despawn`.
    despawn_without_cause = 5,
    rename = 6,
    edit = 7,
    retime = 8,
    redefine = 9,
    /// Only format version 1 has these two. They are read as an `Update` and an `UpdateMatches`.
    version_1_update = 10,
    version_1_update_matches = 11,
    despawn = 12,
    update = 13,
    update_matches = 14,
    /// No operation of its own. It comes before one that is part of a cascade, and has its
    /// `causes`.
    cascade = 15,
    revive = 16,
};

/// Except in a `Spawn`, one may repeat.
using Entities = std::span<const Entity>;

/// Empty, except in a cascade. There it has one for each of the operation's entities: the entity
/// that it pointed at, and that was despawned. They are only to be shown.
using Causes = std::span<const Entity>;

struct Define {
    static constexpr Kind kind = Kind::define;
    /// With its id, revision and short name.
    Component definition;
};

struct Redefine {
    static constexpr Kind kind = Kind::redefine;
    std::vector<world::Redefinition> changes;
    /// Every id below it counts as used.
    std::uint32_t id_bound = 0;
};

struct Spawn {
    static constexpr Kind kind = Kind::spawn;
    Entities entities;
    std::span<const world::Values> values;
};

struct Set {
    static constexpr Kind kind = Kind::set;
    Entities entities;
    std::span<const world::Values> values;
    Causes causes{};
};

struct Remove {
    static constexpr Kind kind = Kind::remove;
    Entities entities;
    std::span<const ComponentId> components;
    Causes causes{};
};

struct Despawn {
    static constexpr Kind kind = Kind::despawn;
    Entities entities;
    world::DespawnCause cause = world::DespawnCause::request;
    Causes causes{};
};

struct Rename {
    static constexpr Kind kind = Kind::rename;
    Entities entities;
    /// One for each entity, empty for none.
    std::span<const std::string_view> names;
};

struct Edit {
    static constexpr Kind kind = Kind::edit;
    /// None of them refused it.
    Entities entities;
    world::Edit edit;
    Causes causes{};
};

struct Retime {
    static constexpr Kind kind = Kind::retime;
    Entities entities;
    world::Numbers<world::WorldTime> deadlines;
};

struct Update {
    static constexpr Kind kind = Kind::update;
    Entities entities;
    Assignments assignments;
};

/// It keeps its filter and no handles, since its result does not depend on their order.
struct UpdateMatches {
    static constexpr Kind kind = Kind::update_matches;
    FilterSpec filter;
    std::uint64_t match_count = 0;
    Assignments assignments;
};

/// Says that a restore has spawned these in the place of dead ones. It changes nothing, and is how
/// a later restore knows not to bring those back again.
struct Revive {
    static constexpr Kind kind = Kind::revive;
    Entities entities;
    /// One for each entity: the handle that it last had.
    Entities former;
};

/// Each reader visits it with an overload for every kind, so a new kind does not compile until they
/// all know it.
using Operation = std::variant<Define, Redefine, Spawn, Set, Remove, Despawn, Rename, Edit, Retime,
                               Update, UpdateMatches, Revive>;

/// A kind of operation that lists the entities that it changes.
template <class T>
concept ListsEntities = requires(const T& operation) { Entities{operation.entities}; };

/// A kind of operation that a cascade can do.
template <class T>
concept HasCauses = requires(const T& operation) { Causes{operation.causes}; };

/// Refuses as `damaged` an operation that would fit no world with these components. One that
/// passes can be read without further checks.
Result<void> check_operation(const Operation& operation, const Catalog& catalog);

/// Does an operation again. One that does not fit the world is refused as `damaged`. `is_last` is
/// as for `Transaction::update`.
Result<void> apply(const Operation& operation, world::Transaction& transaction,
                   bool is_last = false);

}  // namespace ecsd::records
