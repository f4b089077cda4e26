#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <filesystem>
#include <functional>
#include <future>
#include <optional>
#include <random>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/ecsd_drivers/realm.hpp"
#include "bench/ecsd_drivers/realm_server.hpp"
#include "bench/harness/hurried_clock.hpp"
#include "bench/harness/probe.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/workloads/components.hpp"

namespace bench {
namespace {

constexpr double bytes_in_megabyte = 1e6;
constexpr std::size_t sampled_positions = 20'000;
constexpr std::size_t searches_at_once = 4;

/// 1 for the usual million entities, and less for a trial with fewer.
double scale_of(const Session& session) {
    return std::min(1.0, static_cast<double>(session.entities) / 1e6);
}

double milliseconds_to_run(const std::vector<std::string>& command, const std::string& expected) {
    ecsd::test::Finished finished;
    const auto time = time_of([&] { finished = ecsd::test::run(command); });
    check_answer(finished.status == 0 && finished.out.find(expected) != std::string::npos, "ecsd");
    return in_milliseconds(time);
}

void compare_history_with_replay(Session& session, const std::string& where, RealmServer& server,
                                 ecsd::Entity item, std::optional<Target> target) {
    const auto hash = server.client->hash().value();
    const auto history = [&] {
        return milliseconds_to_run(
            {ECSD_ECSCTL, "--server", server.daemon->address(), "history", to_string(item)},
            R"("client":"gateway")");
    };
    const auto replay = [&] {
        return milliseconds_to_run({ECSD_PROGRAM, "replay", server.path(), "--since", "0"}, hash);
    };
    const auto series = alternate(std::min<std::size_t>(session.repetitions, 3),
                                  {{"ecsd", history}, {"Full replay", replay}});
    session.report.rows.push_back(
        {"One item's history, " + where, "ms", series[0], series[1], target});
}

void measure_pauses_beside_searches(Session& session, RealmServer& server, ecsd::Entity entity) {
    auto other = ecsd::connect({.address = server.daemon->address()}).value();
    const auto longest_pause = [&](const std::function<void()>& work) {
        const auto probe = [&] {
            return time_of([&] { server.client->get_raw(entity, {}).value(); });
        };
        other.spawn().value();
        return std::ranges::max(probe_during(probe, work));
    };
    // It never matches, so each reads and replays all that there is.
    const auto search = [&] {
        const auto finished = ecsd::test::run({ECSD_ECSCTL, "--server", server.daemon->address(),
                                               "find", "--where", "Wallet.gold < 0"});
        check_answer(finished.status == 1, "ecsd");
    };
    const auto searches = [&] {
        std::vector<std::future<void>> running(searches_at_once);
        std::ranges::generate(running, [&] { return std::async(std::launch::async, search); });
        std::ranges::for_each(running, &std::future<void>::get);
    };
    const auto series = alternate(
        std::min<std::size_t>(session.repetitions, 3),
        {{"ecsd", [&] { return longest_pause(searches); }},
         {"A snapshot", [&] { return longest_pause([&] { other.snapshot().value(); }); }}});
    session.add_rows("Longest pause beside four history searches", "ms", series,
                     {{"A snapshot", at_most_times(2)}});
}

}  // namespace

void measure_history_size(Session& session) {
    using namespace std::chrono_literals;
    session.stop_peers();
    HurriedClock clock;
    // The same bytes as with a sync for each request, and far sooner.
    RealmServer server(session.cores, {"--sync", "interval"}, clock.variables());
    Realm realm(server.daemon->address());
    const auto seconds = std::max<std::uint64_t>(2, std::llround(3600 * scale_of(session)));
    const auto start = server.settle();
    const auto lead = server.client->stats().value().uptime;
    for (std::uint64_t tick = 0; tick < seconds * Realm::ticks_a_second; ++tick) {
        clock.advance_to(lead + std::chrono::nanoseconds{1s} * tick / Realm::ticks_a_second);
        realm.tick();
    }
    const auto end = server.settle();

    const auto an_hour = [&](std::uint64_t bytes) {
        return static_cast<double>(bytes) / bytes_in_megabyte * 3600 / static_cast<double>(seconds);
    };
    const double snapshot = static_cast<double>(end.snapshot_bytes) /
                            static_cast<double>(end.snapshots) / bytes_in_megabyte;
    const double written = an_hour(end.written_bytes - start.written_bytes);
    const double kept = an_hour(end.journal_bytes - start.journal_bytes) + snapshot;
    session.add_rows("History of the realm, on disk", "MB/hour",
                     {{"ecsd", {kept}}, {"Uncompressed", {written + snapshot}}},
                     {{"Uncompressed", {Target::Kind::at_most, 24}}});
    compare_history_with_replay(session, "in the realm's journal", server, realm.traded_item(), {});
    measure_pauses_beside_searches(session, server, realm.traded_item());
    session.report.notes.push_back(fmt::format(
        "History: {} s of the realm's ticks, with the daemon's clock set ahead to match. It counts "
        "the journal and one snapshot of {:.1f} MB an hour. Samples took {:.0f} MB an hour more.",
        seconds, snapshot, an_hour(end.sample_bytes)));
}

void measure_sampled_writes(Session& session) {
    constexpr std::size_t in_flight = 32;
    // Long enough to take in samples.
    const Seconds period{std::max(0.05, 2.5 * scale_of(session))};
    session.stop_peers();
    const ecsd::Attributes sampled{{"ecsd_sampled", "1s"}};
    EcsdWorld synced(session.cores, Durability::synced, sampled);
    EcsdWorld memory(session.cores, Durability::none, sampled);
    std::vector<Position> positions(sampled_positions);
    for (EcsdWorld* world : {&synced, &memory}) {
        world->spawn(positions, std::vector<Velocity>(sampled_positions));
    }
    const auto rate = [&](EcsdWorld& world) {
        std::deque<ecsd::Ticket> tickets;
        std::size_t requests = 0;
        const auto time = time_of([&] {
            const auto end = std::chrono::steady_clock::now() + period;
            for (; std::chrono::steady_clock::now() < end; ++requests) {
                if (tickets.size() == in_flight) {
                    tickets.front().receive().value();
                    tickets.pop_front();
                }
                positions.back().x += 1;
                auto batch = world.client().batch();
                batch.set(world.entities(), positions);
                tickets.push_back(batch.send());
            }
            tickets.back().receive().value();
        });
        check_answer(
            world.client().get<Position>(world.entities().back()).value().x == positions.back().x,
            "ecsd");
        return millions_a_second(requests * sampled_positions, time);
    };
    session.add_rows(
        "Set 20,000 sampled positions, durable, pipelined", "M entities/s",
        alternate(session.few_repetitions(), {{"ecsd", [&] { return rate(synced); }},
                                              {"--memory", [&] { return rate(memory); }}}),
        {{"--memory", times(0.8)}});
}

// Positions that are journaled with every tick fill the journal, and hardly compress.
void measure_history_searches(Session& session) {
    constexpr std::size_t moves_between_trades = 6;
    const auto wanted_bytes =
        static_cast<std::uint64_t>(scale_of(session) * 4 * 1024 * 1024 * 1024);
    session.stop_peers();
    RealmServer server(session.cores, {"--sync", "interval", "--retain-bytes", "16GiB"});
    Realm realm(server.daemon->address());
    server.client->journal_all(true);
    // NOLINTNEXTLINE(bugprone-random-generator-seed): each run has the same load.
    std::mt19937 random(1);
    std::uniform_real_distribution<float> step(-1, 1);
    std::vector<Position> positions(realm.monsters().size());
    do {
        for (std::size_t move = 0; move < moves_between_trades; ++move) {
            for (Position& position : positions) {
                position.x += step(random);
                position.z += step(random);
            }
            server.client->set(realm.monsters(), column_of("Position", positions)).value();
        }
        realm.trade();
    } while (server.history().written_bytes < wanted_bytes);
    const auto stats = server.settle();
    compare_history_with_replay(session, "in 4 GiB of journal", server, realm.traded_item(),
                                at_most_times(1.0 / 50));
    session.report.notes.push_back(fmt::format(
        "One item's history: all of `ecsctl history` beside all of `ecsd replay`, from the page "
        "cache. The large journal has {:.0f} MB of positions and trades, compressed to {:.0f} MB.",
        static_cast<double>(stats.written_bytes) / bytes_in_megabyte,
        static_cast<double>(stats.journal_bytes) / bytes_in_megabyte));
}

}  // namespace bench
