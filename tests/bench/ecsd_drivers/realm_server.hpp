#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <ecsd/client.hpp>

#include "bench/harness/machine.hpp"
#include "bench/harness/scenario.hpp"
#include "support/daemon/daemon.hpp"

namespace bench {

/// A daemon with its defaults, on the servers' core.
struct RealmServer {
    RealmServer(const Cores& cores, std::vector<std::string> flags,
                const std::vector<std::string>& variables = {}) {
        flags.insert(flags.end(), {"--data", path()});
        pin_to(cores.servers);
        daemon.emplace(flags, variables);
        pin_to(cores.client);
        client = ecsd::connect({.address = daemon->address(), .name = "bench"}).value();
    }

    std::string path() const { return directory.path().string(); }
    ecsd::HistoryStats history() { return client->stats().value().history.value(); }

    /// Ends the segment, and waits until nothing is left to compress.
    ecsd::HistoryStats settle() {
        client->snapshot().value();
        client->spawn().value();
        auto stats = history();
        for (std::uint64_t before = 0; before != stats.journal_bytes; stats = history()) {
            before = stats.journal_bytes;
            std::this_thread::sleep_for(settling_time);
        }
        return stats;
    }

    ecsd::test::TemporaryDirectory directory;
    std::optional<ecsd::test::Daemon> daemon;
    std::optional<ecsd::Client> client;
};

}  // namespace bench
