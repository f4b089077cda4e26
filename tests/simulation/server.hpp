#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>

#include "simulation/server_end.hpp"
#include "support/fake_disk/fake_clock.hpp"

namespace ecsd::test::simulation {

/// A store and its sessions, put together as `serve` and `net::Server` do, but with no Asio: a
/// timer is a call that the test makes when it likes, or late.
class Server {
public:
    static constexpr std::uint64_t max_entities = 48;

    explicit Server(const FakeClock& clock) : clock_(clock) {}
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    /// `owner` keeps the parts of `history` alive.
    void serve(const commands::History& history, std::shared_ptr<void> owner, std::uint64_t epoch,
               std::function<Occasion()> occasion);
    /// Closes every connection.
    void finish() { connections_.clear(); }

    /// Null once the server is stopping.
    std::shared_ptr<Socket> accept();
    /// Lets one connection do one thing.
    void move(Random& random);
    /// Does some of what is due: compaction, expiry, a round of watch updates, upkeep.
    void run_timers(Random& random);
    /// As on a signal.
    void begin_stop();
    /// For whoever has called the store's history from outside.
    void after_turn();

    net::Service& service() { return *service_; }
    bool is_stopping() const { return is_stopping_; }
    bool has_connections() const { return !connections_.empty(); }

    log::Log log{{.lines = 40, .standard_error = false}};
    BlockPool world_memory{0};
    BlockPool buffers{4 * mebibyte};
    commands::Store store{{.entities = max_entities}, &world_memory, &buffers};

private:
    void upkeep();

    const FakeClock& clock_;
    std::shared_ptr<void> history_owner_;
    std::function<Occasion()> occasion_;
    std::unique_ptr<net::Service> service_;
    std::list<ServerEnd> connections_;
    net::Instant next_upkeep_;
    std::uint64_t announced_line_ = 0;
    bool is_stopping_ = false;
    bool is_in_round_ = false;
};

}  // namespace ecsd::test::simulation
