#include "simulation/server.hpp"

#include <utility>

#include "simulation/tokens.hpp"
#include "support/watch_model/leaks.hpp"

namespace ecsd::test::simulation {

void Server::serve(const commands::History& history, std::shared_ptr<void> owner,
                   std::uint64_t epoch, std::function<Occasion()> occasion) {
    history_owner_ = std::move(owner);
    store.attach(history);
    occasion_ = std::move(occasion);
    // NOLINTNEXTLINE(modernize-make-unique): that cannot name the fields.
    service_.reset(new net::Service{.store = store,
                                    .log = log,
                                    .world_memory = world_memory,
                                    .buffers = buffers,
                                    .epoch = epoch,
                                    .now = [this] { return clock_.steady; }});
    for (const auto& rights : players_rights()) {
        service_->tokens.add(secret_of(rights.token), rights).value();
    }
    service_->tokens.add(secret_of(onlooker_rights().token), onlooker_rights()).value();
    store.durability().on_progress = [this] { net::wake_history_waiters(*service_); };
    next_upkeep_ = clock_.steady + std::chrono::seconds{1};
}

std::shared_ptr<Socket> Server::accept() {
    if (is_stopping_) {
        return nullptr;
    }
    auto socket = std::make_shared<Socket>();
    connections_.emplace_back(*service_, socket, occasion_, [this] { after_turn(); });
    return socket;
}

void Server::move(Random& random) {
    if (connections_.empty()) {
        return;
    }
    const auto connection = std::next(connections_.begin(), random.below(std::ssize(connections_)));
    if (!connection->is_closed()) {
        connection->move(random);
    }
    if (connection->is_closed()) {
        connections_.erase(connection);
    }
}

void Server::run_timers(Random& random) {
    // However little there is to gain. Replay and recovery, which never compact, must agree.
    store.compact({.step_size = 1 + number(store.sequence()) * 37 % 512,
                   .least_spare_bytes = 0,
                   .least_spare_percent = 0});
    if (!is_stopping_ && random.one_in(4) && store.expire()) {
        after_turn();
    }
    if (const auto due = service_->watches.next_due();
        !is_in_round_ && due && *due <= clock_.steady && random.one_in(2)) {
        service_->watches.begin_round(clock_.steady);
        is_in_round_ = true;
    }
    // Requests may come between any two topics.
    while (is_in_round_ && !random.one_in(4)) {
        is_in_round_ = net::go_on_with_round(*service_, {});
    }
    if (clock_.steady >= next_upkeep_) {
        next_upkeep_ = clock_.steady + std::chrono::seconds{1};
        upkeep();
    }
}

void Server::begin_stop() {
    is_stopping_ = true;
    for (auto& connection : connections_) {
        connection.end({ErrorCode::shutting_down, "the server is shutting down"});
    }
}

void Server::after_turn() {
    store.durability().flush();
    if (const auto next = log.ring().next_number(); std::exchange(announced_line_, next) != next) {
        net::wake_log_followers(*service_);
    }
}

void Server::upkeep() {
    for (auto& connection : connections_) {
        connection.check_progress();
    }
    connections_.remove_if([](const ServerEnd& connection) { return connection.is_closed(); });
    if (!is_stopping_) {
        store.durability().upkeep();
        service_->watches.upkeep(clock_.steady);
        log.flush_suppressed(clock_.steady);
    }
}

}  // namespace ecsd::test::simulation
