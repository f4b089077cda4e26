#include <algorithm>
#include <cstdio>
#include <exception>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "bench/harness/references.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

struct Scenario {
    const char* name;
    void (*measure)(Session&);
};

// Those that can share their peers are neighbours.
constexpr Scenario scenarios[] = {
    {"whole-read", measure_whole_read},
    {"batches", measure_random_batches},
    {"write-back", measure_write_back},
    {"round-trips", measure_round_trips},
    {"durable", measure_durable_batches},
    {"restart", measure_restart},
    {"transfers", measure_transfers},
    {"replay", measure_replay},
    {"replica-apply", measure_replica_apply},
    {"stalled-replica", measure_stalled_replica},
    {"replica-delay", measure_replica_delay},
    {"cluster-batches", measure_cluster_batches},
    {"failover", measure_failover},
    {"history-size", measure_history_size},
    {"sampled-writes", measure_sampled_writes},
    {"history-searches", measure_history_searches},
    {"spawn", measure_spawn},
    {"update", measure_update},
    {"where", measure_where},
    {"questions", measure_questions},
    {"memory", measure_memory},
    {"pauses", measure_pauses},
    {"hash-map", measure_hash_maps},
    {"import-export", measure_import_and_export},
    {"sheet-import", measure_sheet_import},
    {"upsert", measure_upsert},
    {"loops", measure_loops},
    {"python-calls", measure_python_calls},
    {"python-arrow", measure_python_arrow},
    {"websocket", measure_websocket_read},
    {"scale", measure_scale},
    {"collections", measure_collections},
    {"example", measure_example},
    {"realm", measure_realm},
    {"migration", measure_migration},
    {"keys", measure_keys},
    {"leaderboard", measure_leaderboard},
    {"radius", measure_radius},
    {"nearest", measure_nearest},
    {"spatial-update", measure_spatial_update},
    {"cascade", measure_cascade},
    {"large-cascades", measure_large_cascades},
    {"index-memory", measure_index_memory},
    {"rule-writes", measure_rule_writes},
    {"rule-restarts", measure_rule_restarts},
    {"idle-watches", measure_idle_watches},
    {"active-watchers", measure_active_watchers},
    {"watch-delay", measure_watch_delay},
    {"stalled-watcher", measure_stalled_watcher},
    {"few-regions", measure_few_regions},
    {"many-regions", measure_many_regions},
    {"filtered-watches", measure_filtered_watches},
    {"unwatched-writes", measure_unwatched_writes},
    {"shared-watch", measure_shared_watch},
    {"rights", measure_rights},
};

struct Flags {
    std::vector<std::string> only;
    ReferenceChoice references;
    std::vector<std::string> combined;
    std::string json_file;
    std::string chart_file;
    bool check = false;
};

void add_flags(CLI::App& app, Flags& flags, Session& session) {
    std::vector<std::string> names;
    for (const auto& scenario : scenarios) {
        names.emplace_back(scenario.name);
    }
    app.add_option("--only", flags.only, "Run only these scenarios, separated by commas")
        ->delimiter(',')
        ->transform(CLI::IsMember(names, CLI::ignore_case));
    app.add_option("--without", flags.references.left_out, "Leave out these slow references")
        ->delimiter(',')
        ->transform(CLI::IsMember({"Valkey", "Redis", "jq"}, CLI::ignore_case));
    app.add_option("--combine", flags.combined,
                   "Measure nothing, and give the medians and ranges of these runs' JSON files")
        ->check(CLI::ExistingFile)
        ->excludes("--only");
    app.add_option("--json", flags.json_file, "Also write the results to this file, as JSON");
    app.add_option("--chart", flags.chart_file, "Also draw the targets in this file, as SVG");
    app.add_flag("--check", flags.check, "End with the missed targets, and exit 1 if there is one");
    app.option_defaults()->always_capture_default();
    app.add_option("--entities", session.entities,
                   "The size of the world; at most 100,000 have trails, seek, or are accounts")
        ->check(CLI::Range(1, 100'000'000));
    app.add_option("--repetitions", session.repetitions, "Samples for each median")
        ->check(CLI::Range(1, 1000));
    app.add_option("--valkey", flags.references.valkey, "The Valkey server to start");
    app.add_option("--redis", flags.references.redis, "The Redis server to start");
}

/// An empty path asks for no file.
void save(const std::string& path, const std::string& text,
          std::ios::openmode mode = std::ios::out) {
    if (!path.empty() && !(std::ofstream(path, mode) << text << std::flush)) {
        throw std::runtime_error("cannot write " + path);
    }
}

void describe_setting(Session& session) {
    const Cores& cores = session.cores;
    auto& lines = session.report.setting;
    lines.push_back("Machine: " + describe_machine());
    lines.push_back(fmt::format(
        "Client on core {}, servers on core {}{}; TCP on loopback; no "
        "persistence unless a row says so",
        cores.client, cores.servers, cores.shared ? ", which share one physical core" : ""));
    lines.push_back(
        fmt::format("{} entities of Position+Velocity ({} bytes); every value read is checked",
                    session.entities, sizeof(Body)));
    lines.push_back(fmt::format("Medians of {} interleaved runs, +- half the interquartile range",
                                session.repetitions));
}

/// If it fails, what the others have measured is still worth a report.
void measure(Session& session, const Scenario& scenario) {
    auto& rows = session.report.rows;
    const auto first_row = rows.size();
    fmt::print(stderr, "measuring {}: ", scenario.name);
    try {
        pin_to(session.cores.client);
        fmt::print(stderr, "{:.1f} s\n", time_of([&] { scenario.measure(session); }).count());
    } catch (const std::exception& error) {
        fmt::print(stderr, "failed: {}\n", error.what());
        session.report.failures.push_back({scenario.name, error.what()});
        session.stop_peers();
        rows.resize(first_row);
    }
    for (auto row = first_row; row < rows.size(); ++row) {
        rows[row].scenario = scenario.name;
    }
}

Report combine_files(const std::vector<std::string>& paths) {
    std::vector<Report> runs;
    for (const auto& path : paths) {
        std::ostringstream text;
        text << std::ifstream(path).rdbuf();
        try {
            runs.push_back(from_json(text.str()));
        } catch (const std::exception& error) {
            throw std::runtime_error(
                fmt::format("{} is not the --json of one run: {}", path, error.what()));
        }
    }
    return combine(runs);
}

Report measure_all(Session& session, const Flags& flags) {
    find_references(flags.references, session);
    describe_setting(session);
    for (const auto& scenario : scenarios) {
        if (flags.only.empty() || std::ranges::count(flags.only, scenario.name) != 0) {
            measure(session, scenario);
        }
    }
    session.stop_peers();
    return session.report;
}

int run(Session& session, const Flags& flags) {
    // A path that cannot be written is better found out first.
    save(flags.json_file, "", std::ios::app);
    save(flags.chart_file, "", std::ios::app);
    const Report report =
        flags.combined.empty() ? measure_all(session, flags) : combine_files(flags.combined);
    fmt::print("{}", as_tables(report));
    save(flags.json_file, as_json(report));
    save(flags.chart_file, as_chart(report));
    if (flags.check) {
        fmt::print("\n{}\n", list_misses(report));
    }
    return !report.failures.empty() || (flags.check && report.has_miss()) ? 1 : 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    bench::Session session;
    bench::Flags flags;
    CLI::App app("Measures ecsd beside its references. It starts and stops every server.");
    bench::add_flags(app, flags, session);
    CLI11_PARSE(app, argc, argv);
    return bench::run(session, flags);
} catch (const std::exception& error) {
    std::fprintf(stderr, "ecsd_bench: %s\n", error.what());
    return 1;
}
