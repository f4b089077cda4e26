#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

#include "bench/harness/scenario.hpp"
#include "support/daemon/daemon.hpp"

namespace bench {

/// An `ecsd` that holds the model, and a writer of it.
struct WatchedWorld {
    WatchedWorld(std::size_t size, const Cores& cores);

    ecsd::Client connect() const;

    /// New positions for entities picked at random.
    struct Move {
        std::vector<ecsd::Entity> entities;
        std::vector<Position> positions;
    };

    Move next_move(std::size_t count);

    /// Follows every entity's `T` from this moment, with no first snapshot.
    template <class T>
    ecsd::Watch watch(ecsd::Client& client,
                      std::function<void(const ecsd::WatchUpdate<T>&)> updated) {
        auto started =
            client.watch<T>({}, {.updated = std::move(updated)}, {.resume = writer->position()})
                .value();
        while (client.poll(std::chrono::seconds(1)).value() == 0) {
        }
        return started;
    }

    Model model;
    std::optional<ecsd::test::Daemon> daemon;
    std::optional<ecsd::Client> writer;
    std::vector<ecsd::Entity> entities;
};

}  // namespace bench
