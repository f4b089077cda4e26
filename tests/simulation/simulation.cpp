#include "simulation/simulation.hpp"

#include <algorithm>
#include <deque>
#include <optional>

#include "simulation/clients/client.hpp"
#include "simulation/clients/onlooker.hpp"
#include "simulation/cluster/cluster.hpp"
#include "simulation/machine.hpp"
#include "simulation/replay_check.hpp"
#include "simulation/replica/follower.hpp"
#include "support/catch.hpp"

namespace ecsd::test::simulation {
namespace {

using namespace std::chrono_literals;

constexpr int busy_steps = 3000;
constexpr int most_settling_steps = 50'000;

class Simulation {
public:
    Simulation(Trace& trace, Layout layout)
        : trace_(trace),
          random_(trace.random),
          timeline_(trace),
          machine_(trace, timeline_),
          steps_per_fault_(random_.pick(std::array{100U, 200U, 600U})) {
        for (auto number = 3 + random_.below(4U); number > 0; --number) {
            clients_.emplace_back(trace, timeline_, number);
        }
        if (layout == Layout::with_replica) {
            follower_.emplace(trace, timeline_, machine_.clock);
        }
    }

    void run() {
        for (int left = busy_steps; left > 0 || machine_.server().is_stopping(); --left) {
            try {
                disturb();
                step(true);
            } catch (const FakeDisk::Crash&) {
                restart();
            }
        }
        settle();
        if (follower_) {
            settle_follower();
        }
        REQUIRE(machine_.close());
        timeline_.check_store(machine_.server().store);
        const auto files = machine_.files();
        REQUIRE(check_replay(timeline_, files, random_) == timeline_.newest());
        check_served_past(trace_, timeline_, files);
        for (const auto& [name, bytes] : files) {
            trace_.mix(name + bytes);
        }
    }

private:
    Client& any_client() { return clients_[random_.below(clients_.size())]; }

    void step(bool is_busy) {
        auto& server = machine_.server();
        if (follower_ && random_.one_in(2)) {
            follower_->act(&server);
            REQUIRE(follower_->sequence() <= machine_.synced());
        }
        switch (random_.below(12)) {
            case 0:
                machine_.clock.advance(random_.below(4) * 250us);
                server.run_timers(random_);
                break;
            case 1:
            case 2:
            case 3:
                machine_.work();
                break;
            case 4:
            case 5:
            case 6:
                any_client().act(server, is_busy);
                if (random_.one_in(6)) {
                    onlooker_.act(server);
                }
                break;
            default:
                server.move(random_);
        }
    }

    void disturb() {
        auto& server = machine_.server();
        if (follower_ && random_.one_in(steps_per_fault_)) {
            follower_->cause_fault();
        } else if (follower_ && random_.one_in(400)) {
            machine_.clock.advance(1s);
        }
        if (server.is_stopping() && (!server.has_connections() || random_.one_in(200))) {
            lose_clients();
            machine_.close();
            machine_.restart();
        } else if (random_.one_in(steps_per_fault_)) {
            machine_.cause_fault();
        } else if (random_.one_in(steps_per_fault_)) {
            any_client().drop();
        } else if (random_.one_in(12 * steps_per_fault_)) {
            server.begin_stop();
        } else if (random_.one_in(1000)) {
            // Long enough for upkeep, or for every time-out.
            machine_.clock.advance(random_.one_in(3) ? 61s : 1s);
            machine_.clock.wall += (random_.below(3) - 1) * 2h;
        }
    }

    void lose_clients() {
        onlooker_.lose_server();
        if (follower_) {
            follower_->lose_leader();
        }
        for (Client& client : clients_) {
            client.lose_server(machine_.server());
        }
    }

    void restart() {
        lose_clients();
        machine_.restart();
        if (random_.one_in(4)) {
            REQUIRE(check_replay(timeline_, machine_.files(), random_) == timeline_.newest());
        }
    }

    /// Takes steps in which nothing breaks, until `is_done` holds.
    template <class IsDone>
    void step_until(IsDone is_done) {
        for (int steps = 0; !is_done();) {
            REQUIRE(steps < most_settling_steps);
            for (const auto end = steps + 200; steps < end; ++steps) {
                try {
                    step(false);
                } catch (const FakeDisk::Crash&) {
                    // The journal has only now heard of an earlier failure.
                    restart();
                    machine_.mend();
                }
            }
        }
    }

    /// Once nothing breaks any more, every request is answered and every mirror catches up.
    void settle() {
        machine_.mend();
        step_until([&] { return std::ranges::all_of(clients_, &Client::is_settled); });
    }

    /// So does the replica, once the last sample is due.
    void settle_follower() {
        follower_->mend();
        step_until([&] {
            const bool is_level = follower_->is_level_with(machine_.server());
            machine_.clock.advance(is_level ? 0s : 1s);
            return is_level;
        });
        follower_->finish();
    }

    Trace& trace_;
    Random& random_;
    Timeline timeline_;
    Machine machine_;
    std::uint64_t steps_per_fault_;
    std::deque<Client> clients_;
    Onlooker onlooker_{trace_, timeline_};
    std::optional<Follower> follower_;
};

}  // namespace

void simulate(Trace& trace, Layout layout) {
    if (layout == Layout::cluster) {
        Cluster(trace).run();
    } else {
        Simulation(trace, layout).run();
    }
}

}  // namespace ecsd::test::simulation
