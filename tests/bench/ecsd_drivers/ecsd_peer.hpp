#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/peers/peer.hpp"

namespace bench {

/// Starts `ecsd`, and drives it through the public client.
class EcsdPeer final : public Store {
public:
    EcsdPeer(const Cores& cores, std::size_t entities, Durability durability,
             std::size_t tables = 1, std::vector<std::string> flags = {})
        : Store(entities), world_(cores, durability, {}, std::move(flags)), tables_(tables) {}

    std::string name() const override { return "ecsd"; }
    pid_t process() override { return world_.process(); }
    EcsdWorld& world() { return world_; }

    void load() override { spawn_all(); }
    Seconds spawn_all();

    std::string tune_read_all() override { return "one query"; }
    Seconds read_all() override;
    Seconds get(Indexes indexes, const Pace& pace) override;
    Seconds set(Indexes indexes, const Pace& pace) override;
    Seconds write_back(std::size_t first, std::size_t count) override;

    void compact() override { world_.client().snapshot().value(); }
    Seconds restart() override;

private:
    std::vector<ecsd::Entity> handles_of(Indexes indexes) const;

    /// Runs `command(client or batch, first, count)` for each request, and then
    /// `take(its result, first)`.
    template <class Command, class Take>
    Seconds exchange(std::size_t entities, const Pace& pace, const Command& command,
                     const Take& take);

    EcsdWorld world_;
    std::size_t tables_;
    std::vector<ecsd::Client> more_clients_;
};

}  // namespace bench
