#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/flat_hash_set.hpp>
#include <ecsd/parameter.hpp>
#include <ecsd/small_list.hpp>

#include "access/rights.hpp"
#include "commands/limits.hpp"
#include "commands/patience.hpp"
#include "commands/removals.hpp"
#include "commands/replies/reply_writer.hpp"
#include "commands/rights/sight.hpp"
#include "expressions/compiler.hpp"
#include "query/execution/batch.hpp"
#include "records/recorded_transaction.hpp"
#include "world/budget.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

struct LongRows;
struct Restoring;

/// The null, unissued and stale handles that a request has run into.
struct BadHandles {
    std::uint64_t count = 0;
    /// Why the first that `skip` passed over was bad.
    std::optional<Error> first_skipped;
};

/// What the commands of one request share.
struct Context {
    records::RecordedTransaction& transaction;
    const world::World& world;
    const Limits& limits;
    const Removals& removals;
    ReplyWriter& reply;
    BadHandles& bad_handles;
    expressions::Compiler& compiler;
    const access::Rights& rights;
    /// It is brought up to date after each command.
    const Sight& sight;

    /// The handles of all that the request spawns. They are chosen before its first command, so
    /// that a field can refer to a later spawn, and no slot that it frees is used again.
    std::span<const Entity> planned;
    /// How many of those exist so far.
    std::size_t spawned = 0;

    /// Offsets may be shared, so a small frame can refer to a great many bytes.
    world::Budget decoded_bytes;
    world::Budget work;
    Patience& patience;

    /// Zero unless the world has deadlines, or the request gives some.
    world::WorldTime now{};
    /// Those of the command that is running.
    SmallList<Parameter, 2> parameters{};
    /// Those that cascades have taken. A later despawn in the request may still name each once.
    FlatHashSet<Entity> cascaded{};
    /// The names that they had.
    FlatHashMap<std::string, Entity> cascaded_names{};
    /// No command follows the one that is running.
    bool is_last_command = false;
    /// If this is set, a large query may leave its rows here, and add nothing to the reply.
    LongRows* long_rows = nullptr;
    /// As in the request.
    Restoring* restoring = nullptr;

    query::Setting setting() { return {world, work, now}; }
};

}  // namespace ecsd::commands
