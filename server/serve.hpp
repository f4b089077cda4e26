#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/block_pool.hpp"
#include "commands/store.hpp"
#include "flags/options.hpp"
#include "journal/thread_scheduler.hpp"
#include "log/log.hpp"
#include "net/readers/readers.hpp"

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
};

/// Listens, says so on standard output, and serves until a signal. Attach the history first.
ExitStatus serve(const Options& options, Engine& engine, const ServedWorld& world);

/// Serves a writable world, from memory or from a data directory.
ExitStatus serve_live(const Options& options);

}  // namespace ecsd
