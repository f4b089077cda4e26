#include "simulation/simulation.hpp"

#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <protocol_generated.h>

#include "support/catch.hpp"
#include "support/optimised.hpp"

namespace ecsd::test::simulation_test {

using namespace simulation;

using Seeds = std::pair<std::uint64_t, std::uint64_t>;

/// An unoptimised build runs the first few, and so may miss events.
constexpr Seeds default_seeds = if_optimised(Seeds{1, 200}, Seeds{1, 10});
constexpr Seeds replica_seeds = if_optimised(Seeds{1, 60}, Seeds{1, 3});
constexpr Seeds cluster_seeds = if_optimised(Seeds{1, 120}, Seeds{1, 4});

/// From `ECSD_SEEDS`, which is `N` or `FIRST-LAST`.
std::optional<Seeds> chosen_seeds() {
    const char* variable = std::getenv("ECSD_SEEDS");
    if (variable == nullptr) {
        return std::nullopt;
    }
    const std::string text = variable;
    const auto dash = text.find('-');
    const auto first = text.substr(0, dash);
    const auto last = dash == std::string::npos ? first : text.substr(dash + 1);
    const auto is_number = [](const std::string& part) {
        return !part.empty() && part.find_first_not_of("0123456789") == std::string::npos;
    };
    if (!is_number(first) || !is_number(last) || std::stoull(first) > std::stoull(last)) {
        FAIL("ECSD_SEEDS is \"" << text << "\", and must be like 17 or 1-10000");
    }
    return Seeds{std::stoull(first), std::stoull(last)};
}

Trace run(std::uint64_t seed, Layout layout = Layout::alone) {
    INFO("seed " << seed << "; run it alone with ECSD_SEEDS=" << seed << " simulation_tests");
    Trace trace(seed);
    simulate(trace, layout);
    return trace;
}

auto adder_to(std::vector<std::string>& events) {
    return [&events](const char* prefix, std::initializer_list<const char*> names) {
        for (const char* name : names) {
            events.push_back(std::string(prefix) + name);
        }
    };
}

/// The seeds are worth little unless they reach all of this.
std::vector<std::string> events_to_reach() {
    std::vector<std::string> events;
    const auto add = adder_to(events);
    for (const auto action : wire::EnumValuesAction()) {
        // A restore needs a second process. It has a seeded test of its own, with crashes.
        if (action != wire::Action::NONE && action != wire::Action::Restore &&
            action != wire::Action::Handover && action != wire::Action::Recover) {
            add("", {wire::EnumNameAction(action)});
        }
    }
    for (const auto event : wire::EnumValuesWatchEvent()) {
        add("event ", {wire::EnumNameWatchEvent(event)});
    }
    add("", {"kept mark dropped", "label used again"});
    add("watch ", {"given other parameters", "ranked anew"});
    for (const char* prefix : {"crash at ", "failed "}) {
        add(prefix, {"create", "write", "reserve", "truncate", "sync", "rename", "remove",
                     "directory sync"});
    }
    add("crash ", {"between steps", "in recovery", "in a snapshot", "keeps unacknowledged changes",
                   "loses unacknowledged changes", "loses relaxed changes"});
    add("", {"kill", "loss of power", "two crashes in a row", "clean stop", "start refused",
             "torn tail", "journal gives up", "journal congested", "segment pruned", "expiry",
             "overdue entity", "hashes compared", "backup replayed", "kept mark visited",
             "checkpoint", "start on a full disk"});
    add("", {"segment compressed", "crash in compression"});
    add("", {"pipelined request", "request of several frames", "stall", "drop within a message",
             "drop with requests on their way", "change behind a long reply", "retry recalled",
             "retry run", "watch resumed", "watch resumed after a restart", "watch reset",
             "log line followed", "update for a limited token"});
    add("", {"crash loses sampled values", "samples pruned", "replay without samples"});
    add("", {"relation unlinked", "expiry takes dependents", "expiry held back", "index used"});
    add("refused: ", {"duplicate_key", "out_of_bounds", "dangling_reference", "still_referenced"});
    add("refused: ", {"null_handle", "stale_handle", "unissued_handle", "schema_changed",
                      "limit_exceeded", "disk_full", "disk_error", "not_applied", "timed_out"});
    add("disconnected: ", {"history_lost", "shutting_down", "timed_out"});
    return events;
}

std::vector<std::string> cluster_events_to_reach() {
    std::vector<std::string> events;
    const auto add = adder_to(events);
    add("",
        {"founding", "failover", "timed failover", "re-election", "term never served",
         "two leaders at once", "deposed leader makes a change", "reply from a deposed leader",
         "handover", "handover refused", "timed failover from a stuck disk", "all members crash"});
    add("member ", {"added", "removed", "seeded", "seeded again", "cuts its journal", "killed",
                    "loses power", "dies in a takeover"});
    add("member crashes ",
        {"between steps", "at a step", "in recovery", "in a seed", "in a cut", "twice in a row"});
    for (const char* role : {"leader ", "follower "}) {
        add(role, {"paused", "terminated", "wiped", "put back"});
    }
    add("", {"long request", "full disk", "stuck disk", "link dropped", "one-way partition",
             "two-way partition"});
    add("", {"etcd down", "leases expire early", "request to etcd lost", "reply from etcd lost",
             "reply to a swap lost", "late swap", "swap repeated", "etcd put back", "recovery"});
    add("crash ",
        {"keeps unacknowledged changes", "loses unacknowledged changes", "loses sampled values"});
    add("", {"retry recalled", "retry run", "expiry", "Mark", "backup replayed", "watch reset",
             "watch resumed after a restart", "replica seeded", "update for a limited token"});
    add("refused: ", {"too_few_copies", "not_applied", "disk_full"});
    add("disconnected: ", {"not_leader", "shutting_down"});
    return events;
}

/// Runs the chosen seeds, or else `usual`, which must reach these events in an optimised build.
void run_seeds(Seeds usual, Layout layout, const std::vector<std::string>& events) {
    const auto chosen = chosen_seeds();
    const auto [first, last] = chosen.value_or(usual);
    Tally tally;
    for (auto seed = first; seed <= last; ++seed) {
        for (const auto& [event, count] : run(seed, layout).tally) {
            tally[event] += count;
        }
    }
    if (chosen) {
        for (const auto& [event, count] : tally) {
            fmt::print("{:>10} {}\n", count, event);
        }
        return;
    }
    for (const auto& event : events) {
        CAPTURE(event);
        CHECK((tally[event] > 0 || !is_optimised));
    }
}

TEST_CASE("the server keeps its promises while connections, the disk and the process fail") {
    run_seeds(default_seeds, Layout::alone, events_to_reach());
}

TEST_CASE("a replica has the model's world, and catches up, while both machines fail") {
    run_seeds(replica_seeds, Layout::with_replica,
              {"replica seeded", "replica seeded again", "replica crashes in a seed",
               "replica crashes at a step", "replica crashes between steps",
               "replica crashes in recovery", "replica's link dropped", "replica paused",
               "replica's hash compared", "crash loses unacknowledged changes"});
}

TEST_CASE("a cluster keeps its promises while members, the network and etcd fail") {
    run_seeds(cluster_seeds, Layout::cluster, cluster_events_to_reach());
}

TEST_CASE("a full disk that copies on write does not keep the journal trying for ever") {
    CHECK(run(1122).tally.contains("commit"));
}

TEST_CASE("a seed always gives the same run") {
    std::uint64_t previous = 0;
    for (std::uint64_t seed = 1; seed <= if_optimised(4U, 1U); ++seed) {
        const auto digest = run(seed).digest;
        CHECK(digest == run(seed).digest);
        CHECK(digest != std::exchange(previous, digest));
    }
    if (is_optimised) {
        CHECK(run(1, Layout::cluster).digest == run(1, Layout::cluster).digest);
    }
}

}  // namespace ecsd::test::simulation_test
