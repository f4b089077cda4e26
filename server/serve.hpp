#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/block_pool.hpp"
#include "cluster/member.hpp"
#include "commands/store.hpp"
#include "flags/options.hpp"
#include "journal/thread_scheduler.hpp"
#include "log/log.hpp"
#include "mailbox.hpp"
#include "net/readers/readers.hpp"
#include "replication/leader/source.hpp"
#include "replication/replica/replica.hpp"

namespace ecsd {

/// A store, and all that it needs.
struct Engine {
    /// For the thread that will use it.
    explicit Engine(const Options& options);

    log::Log log;
    BlockPool world_memory;
    BlockPool buffers;
    commands::Store store;
};

struct ServedWorld {
    Id id;
    std::uint64_t epoch = 0;
    /// Follows "ecsd VERSION serves world ID" in the log.
    std::string_view how;
    /// If its history has work done elsewhere. It is drained before `serve` returns.
    journal::ThreadScheduler* scheduler = nullptr;
    std::optional<net::PastSource> past{};
    replication::Source* source = nullptr;
    /// If this is set, it gives the id, the epoch and the source.
    replication::Replica* replica = nullptr;
    /// So does this. Its coordinator's answers come through the mailbox.
    cluster::Member* member = nullptr;
    Mailbox* mailbox = nullptr;
};

/// Listens, says so on standard output, and serves until a signal. Attach the history first.
ExitStatus serve(const Options& options, Engine& engine, const ServedWorld& world);

/// Serves a world of the present: from memory, from a data directory, as a replica or in a cluster.
ExitStatus serve_live(const Options& options);

}  // namespace ecsd
