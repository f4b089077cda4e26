#include "simulation/follower.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <utility>

#include "replay/verification.hpp"
#include "simulation/sampled_values.hpp"
#include "support/catch.hpp"
#include "support/watch_model/leaks.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::simulation {

Follower::Follower(Trace& trace, Timeline& timeline, FakeClock& clock)
    : trace_(trace),
      random_(trace.random),
      timeline_(timeline),
      clock_(clock),
      settings_(random_settings(random_)),
      acts_while_away_(random_.one_in(2) ? random_.below(1500) : 0) {
    disk_->copies_on_write = random_.one_in(3);
    restart();
}

void Follower::act(Machine& leader) {
    if (counts_down(acts_while_full_)) {
        disk_->capacity_bytes = UINT64_MAX;
    }
    counts_down(acts_while_away_);
    if (!link_ && acts_while_away_ == 0) {
        socket_ = leader.server().accept();
        if (socket_) {
            link_.emplace(*replica_, secret_of("main"), &server_->buffers,
                          [this] { is_woken_ = true; });
        }
    }
    try {
        step();
    } catch (const FakeDisk::Crash&) {
        restart();
    }
    REQUIRE(server_->store.sequence() <= leader.synced());
    check();
}

void Follower::step() {
    switch (random_.below(6)) {
        case 0:
            server_->run_timers(random_);
            if (link_ && clock_.steady >= next_upkeep_) {
                next_upkeep_ = clock_.steady + std::chrono::seconds{1};
                link_->upkeep();
            }
            break;
        case 1:
            onlooker_.act(*server_);
            server_->move(random_);
            server_->move(random_);
            break;
        case 2:
        case 3:
            for (int left = random_.below(8); left > 0; --left) {
                scheduler_->step(random_);
            }
            break;
        default:
            move_link();
    }
}

void Follower::move_link() {
    if (!link_) {
        return;
    }
    if (const auto output = link_->output(); !output.empty()) {
        const auto piece = output.first(std::min(output.size(), Pipe::piece_bytes(random_)));
        socket_->to_server.write(piece);
        link_->sent(piece.size());
    }
    Pipe& pipe = socket_->to_client;
    if (link_->wants_input() && pipe.size() > 0) {
        link_->received(pipe.read(link_->input_space(), random_));
        is_woken_ = true;
    } else if (link_->wants_input() && pipe.is_ended) {
        link_->end({ErrorCode::no_connection, "the connection was lost"});
    }
    if (std::exchange(is_woken_, false)) {
        link_->take_turn();
        replica_->flush();
    }
    if (link_->has_ended()) {
        hang_up();
    }
}

void Follower::hang_up() {
    link_.reset();
    if (const auto socket = std::exchange(socket_, nullptr)) {
        socket->is_abandoned = socket->to_server.is_ended = true;
    }
}

void Follower::lose_leader() {
    if (socket_) {
        socket_->to_client.cut(random_);
        socket_->to_client.is_ended = true;
    }
}

void Follower::check() {
    auto& store = server_->store;
    const auto status = replica_->status();
    trace_.count("replica paused", status.is_connected && status.problem.ends_with("is full"));
    trace_.count("replica's hash compared", status.hash_checks > 0);
    if (std::exchange(checked_, store.sequence()) == store.sequence()) {
        return;
    }
    INFO("the replica at " << number(store.sequence()));
    timeline_.copy(number(store.sequence()));
    if (random_.one_in(4)) {
        timeline_.check_store(store, Timeline::Samples::older);
    } else {
        timeline_.check_hash(number(store.sequence()), world::state_hash(store.world()));
    }
}

void Follower::cause_fault() {
    switch (random_.below(8)) {
        case 0:
            trace_.count("replica crashes between steps");
            restart();
            break;
        case 1:
        case 2:
            steps_to_crash_ = 1 + random_.below(12);
            break;
        case 3:
            steps_to_failure_ = 1 + random_.below(12);
            break;
        case 4:
            disk_->capacity_bytes = disk_->used_bytes() + random_.below(2000U);
            acts_while_full_ = 1 + random_.below(300);
            break;
        case 5:
            crashes_in_seed_ = true;
            [[fallthrough]];
        case 6:
            // Long enough, now and then, for the leader to prune what comes next.
            acts_while_away_ = random_.below(1200);
            [[fallthrough]];
        default:
            trace_.count("replica's link dropped", link_.has_value());
            lose_leader();
    }
}

void Follower::mend() {
    steps_to_crash_ = steps_to_failure_ = acts_while_away_ = 0;
    crashes_in_seed_ = false;
    disk_->capacity_bytes = UINT64_MAX;
}

void Follower::restart() {
    for (int attempt = 0;; ++attempt) {
        REQUIRE(attempt < 8);
        hang_up();
        onlooker_.lose_server();
        server_ = std::make_unique<Server>(clock_);
        scheduler_ = std::make_unique<ManualScheduler>();
        using Loss = FakeDisk::Loss;
        const auto loss = random_.pick(std::array{Loss::everything, Loss::contents, Loss::random});
        auto disk = random_.one_in(3)
                        ? disk_->after_kill()
                        : std::make_unique<FakeDisk>(disk_->after_power_loss(loss, random_.bits()));
        disk->capacity_bytes = attempt < 2 ? disk_->capacity_bytes : UINT64_MAX;
        disk->copies_on_write = disk_->copies_on_write;
        disk_ = std::move(disk);
        has_failed_step_ = false;
        checked_.reset();
        steps_to_crash_ = attempt < 2 && random_.one_in(4) ? 1 + random_.below(8) : 0;
        try {
            if (start()) {
                return;
            }
        } catch (const FakeDisk::Crash&) {
            trace_.count("replica crashes in recovery");
        }
    }
}

bool Follower::start() {
    disk_->before_step = [this](const FakeDisk::Step& step) {
        const bool is_seed = step.name.find("seed-") != std::string::npos;
        if (counts_down(steps_to_crash_) || (crashes_in_seed_ && is_seed && random_.one_in(4))) {
            trace_.count(is_seed ? "replica crashes in a seed" : "replica crashes at a step");
            crashes_in_seed_ = false;
            disk_->crash_at(0);
            throw FakeDisk::Crash{};
        }
        const bool is_installed =
            step.kind == FakeDisk::Step::Kind::rename && step.name.starts_with("seed-");
        trace_.count(checked_ > Sequence{} ? "replica seeded again" : "replica seeded",
                     is_installed);
    };
    disk_->fails = [this](const FakeDisk::Step& /*step*/) {
        const bool fails = counts_down(steps_to_failure_);
        has_failed_step_ = has_failed_step_ || fails;
        return fails;
    };
    const auto has_cause = [this](const Error& error) {
        INFO(error.message);
        REQUIRE((error.code == ErrorCode::disk_full
                     ? disk_->capacity_bytes != UINT64_MAX
                     : error.code == ErrorCode::disk_error && has_failed_step_));
    };
    const auto stop_at_once = [this, has_cause](const Error& error) {
        has_cause(error);
        disk_->crash_at(0);
        throw FakeDisk::Crash{};
    };
    auto opened = replication::Replica::open(
        {*disk_, *scheduler_, server_->log, stop_at_once, [this] { return clock_.wall; },
         [this] { return clock_.steady; }, [this] { return Id{random_.bits(), random_.bits()}; }},
        settings_, {}, server_->store, "leader");
    if (!opened) {
        has_cause(opened.error());
        return false;
    }
    const std::shared_ptr<replication::Replica> replica = std::move(*opened);
    replica_ = replica.get();
    replica->events.on_stop = stop_at_once;
    server_->serve(server_->store.history(), replica, 0, [] { return Occasion{}; });
    net::serve_replica(server_->service(), *replica);
    return true;
}

bool Follower::is_level_with(const Server& leader) const {
    const auto& own = server_->store;
    const auto& model = timeline_.at(number(own.sequence()));
    const auto is_same = [&](const Cell& cell) {
        const auto value = [&](const commands::Store& store) {
            return store.world().cell(cell.first.slot, ComponentId{cell.second});
        };
        return std::memcmp(value(own), value(leader.store), value_in(model, cell)->size()) == 0;
    };
    return replica_->is_ready() && own.sequence() == leader.store.sequence() &&
           std::ranges::all_of(sampled_cells(model), is_same);
}

void Follower::finish() {
    hang_up();
    server_->finish();
    const auto sequence = server_->store.sequence();
    try {
        static_cast<void>(replica_->close());
    } catch (const FakeDisk::Crash&) {
        return;  // It has only now heard of an earlier failure.
    }
    const replay::Recording recording(journal::Archive::open(*disk_).value(),
                                      [](std::string_view warning) { FAIL(warning); });
    replay::OfflineStore store;
    replay::Player player(recording, store);
    REQUIRE(replay::verify(player, {}, {}).value().damage.empty());
    REQUIRE(store.sequence() == sequence);
    timeline_.check_store(store, Timeline::Samples::older);
}

}  // namespace ecsd::test::simulation
