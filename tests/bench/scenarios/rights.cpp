#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/harness/timing.hpp"
#include "bench/workloads/components.hpp"
#include "support/daemon/daemon.hpp"
#include "support/daemon/process.hpp"

namespace bench {
namespace {

constexpr const char* main_token_peer = "Main token";

/// One server, with a client that has the main token and one that may not read `bench.Secret`.
class GuardedWorld {
public:
    GuardedWorld(const Cores& cores, std::size_t count) : positions(count, Position{1, 2, 3}) {
        const auto file = (directory_.path() / "access").string();
        const auto made = ecsd::test::run({ECSD_ECSCTL, "token", "add", file, "mover", "--read",
                                           "Position,Velocity", "--write", "Position"});
        check_answer(made.status == 0, "ecsctl");
        const std::string main_token(32, 'a');
        pin_to(cores.servers);
        daemon_.emplace(std::vector<std::string>{"--access", file},
                        std::vector{"ECSD_TOKEN=" + main_token});
        pin_to(cores.client);
        limited = connect(made.out.substr(0, made.out.find('\n')));
        full = connect(main_token);

        full->define({float_component("bench.Position"), float_component("bench.Velocity"),
                      float_component("bench.Secret")})
            .value();
        const std::vector velocities(count, Velocity{1, 0, 0});
        entities = full->spawn(count, {positions, velocities}).value();
        check_answer(
            !limited->count({.where = "Secret.x > 0"}) && full->count({.where = "Secret.x > 0"}),
            "ecsd");
    }

    std::optional<ecsd::Client> limited;
    std::optional<ecsd::Client> full;
    std::vector<Position> positions;
    std::vector<ecsd::Entity> entities;

private:
    ecsd::Client connect(const std::string& token) const {
        ecsd::Options options{.address = daemon_->address(), .name = "bench"};
        options.token = token;
        return ecsd::connect(options).value();
    }

    ecsd::test::TemporaryDirectory directory_;
    std::optional<ecsd::test::Daemon> daemon_;
};

/// Keeps many requests in flight, so that the server's own time counts and the round trip does not.
template <class Add>
void pipeline(ecsd::Client& client, std::size_t requests, const Add& add) {
    constexpr std::size_t depth = 64;
    auto batch = client.batch();
    std::deque<ecsd::Ticket> in_flight;
    for (std::size_t i = 0; i < requests; ++i) {
        add(batch, i);
        in_flight.push_back(batch.send());
        for (; in_flight.size() >= (i + 1 == requests ? 1 : depth); in_flight.pop_front()) {
            in_flight.front().receive().value();
        }
    }
}

}  // namespace

void measure_rights(Session& session) {
    session.stop_peers();
    GuardedWorld world(session.cores, session.entities);
    const auto compare = [&](const std::string& work, const std::string& unit, std::size_t count,
                             const std::function<void(ecsd::Client&)>& run) {
        const auto rate = [&](ecsd::Client& client) {
            return thousands_a_second(count,
                                      mean_time([&] { return time_of([&] { run(client); }); }));
        };
        // A difference this small takes more samples to see.
        const auto series = alternate(3 * session.repetitions,
                                      {{"ecsd", [&] { return rate(*world.limited); }},
                                       {main_token_peer, [&] { return rate(*world.full); }}});
        session.add_rows(work + ", limited token", unit, series, {{main_token_peer, times(0.97)}});
    };

    const std::size_t count = world.entities.size();
    const std::size_t requests = std::min<std::size_t>(count, 5000);
    const auto compare_small = [&](const std::string& work, const auto& add) {
        compare(work, "k requests/s", requests,
                [&](ecsd::Client& client) { pipeline(client, requests, add); });
    };
    const auto one = [&](std::size_t i) { return std::span(world.entities).subspan(i, 1); };
    compare_small("Get one", [&](ecsd::Batch& batch, std::size_t i) {
        batch.get<Position, Velocity>(one(i));
    });
    compare_small("Set one", [&](ecsd::Batch& batch, std::size_t i) {
        batch.set(one(i), {std::span(world.positions).first(1)});
    });
    compare_small("Update one", [&](ecsd::Batch& batch, std::size_t i) {
        batch.update(one(i), "Position.y += Velocity.x");
    });

    const auto read_all = [&](ecsd::Client& client) {
        check_answer(client.query<Position, Velocity>().value().size() == count, "ecsd");
    };
    compare("Read all", "K entities/s", count, read_all);
    compare("Set all", "K entities/s", count,
            [&](ecsd::Client& client) { client.set(world.entities, {world.positions}).value(); });
    check_answer(world.full->count({.where = "Position.y == 2"}).value() == count, "ecsd");

    std::vector<ecsd::Entity> every_other;
    for (std::size_t i = 0; i < count; i += 2) {
        every_other.push_back(world.entities[i]);
    }
    world.full
        ->set(every_other,
              ecsd::Column::all("Secret", std::as_bytes(std::span(world.positions).first(1))))
        .value();
    compare("Read all, every other with a secret", "K entities/s", count, read_all);
    session.report.notes.emplace_back(
        "Limited token: it may read two of three components, and write one. Both tokens use the "
        "same server. Small requests have 64 in flight.");
}

}  // namespace bench
