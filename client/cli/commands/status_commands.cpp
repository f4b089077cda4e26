#include <algorithm>
#include <chrono>
#include <string>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/cluster_output.hpp"
#include "cli/output/replication_output.hpp"
#include "cli/output/stats_output.hpp"
#include "cli/remote_world.hpp"
#include "json/json_object.hpp"
#include "notation/remote_names.hpp"
#include "wire/features.hpp"

namespace ecsd::cli {
namespace {

Result<void> check_health(const ServerInfo& server, const Statistics& stats) {
    if (const auto& cluster = stats.cluster; cluster && !cluster->is_healthy()) {
        return failure(ErrorCode::not_leader, "ecsd at {} neither takes writes nor follows: {}",
                       server.address, hindrance_of(*cluster));
    }
    if (const auto& link = stats.replication;
        !stats.cluster && link && link->is_replica() && !link->is_following()) {
        return Error{.code = ErrorCode::behind,
                     .message = fmt::format(
                         "ecsd at {} answers reads, but is not following its leader at {}: {}",
                         server.address, link->leader, hindrance_of(*link)),
                     .leader = link->leader};
    }
    if (stats.history && stats.history->refuses_writes) {
        return failure(ErrorCode::disk_full,
                       "ecsd at {} answers reads, but refuses writes: its disk is full",
                       server.address);
    }
    return {};
}

std::string ping_json(const ServerInfo& server, const Statistics& stats,
                      std::chrono::nanoseconds round_trip) {
    JsonObject json;
    json.text("address", server.address)
        .text("version", server.version)
        .boolean("read_only", server.read_only);
    if (stats.cluster) {
        json.text("role", to_string(stats.cluster->role)).text("leader", stats.cluster->leader);
    } else if (!server.leader.empty()) {
        json.text("leader", server.leader);
    }
    return json.number("round_trip_ns", round_trip.count()).finish();
}

std::string ping_text(const ServerInfo& server, const Statistics& stats,
                      std::chrono::nanoseconds round_trip) {
    auto text = fmt::format("ecsd {} at {} answered in {}", server.version, server.address,
                            latency_text(round_trip));
    if (stats.cluster) {
        text += fmt::format(" ({} in the cluster {})", to_string(stats.cluster->role),
                            stats.cluster->name);
    } else if (!server.leader.empty()) {
        text += fmt::format(" (a replica of {})", server.leader);
    } else if (server.read_only) {
        text += " (read-only)";
    }
    return printable(text);
}

Result<void> print_described_stats(Client& client, Output& output) {
    auto batch = client.batch();
    const auto statistics = batch.stats();
    const auto descriptions = batch.describe();
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    const auto catalog = catalog_of((*reply)[descriptions]);
    ECSD_TRY(catalog);
    print_stats(client, *catalog, (*reply)[statistics], output);
    return {};
}

}  // namespace

Result<void> run_ping(const Arguments& arguments, Output& output) {
    auto client = connect(for_one_member(brief_options(arguments)));
    ECSD_TRY(client);

    const auto start = std::chrono::steady_clock::now();
    ECSD_TRY(client->ping());
    const std::chrono::nanoseconds round_trip = std::chrono::steady_clock::now() - start;
    const auto& server = client->server();
    const auto stats = server.rights.allows("log") ? client->stats() : Statistics{};
    ECSD_TRY(stats);
    ECSD_TRY(check_health(server, *stats));
    output.line(output.wants_json() ? ping_json(server, *stats, round_trip)
                                    : ping_text(server, *stats, round_trip));
    return {};
}

Result<void> run_stats(const Arguments& arguments, Output& output) {
    const auto options = for_one_member(client_options(arguments));
    auto client = connect_to_server(arguments, options);
    ECSD_TRY(client);
    if (!options.status_only ||
        std::ranges::count(client->server().features, cluster_feature) == 0) {
        return print_described_stats(*client, output);
    }
    auto stats = client->stats();
    ECSD_TRY(stats);
    // Only the leader describes the components, which the tables are named by.
    if (const auto& cluster = stats->cluster; cluster && cluster->takes_writes) {
        auto leader = connect_to_server(arguments);
        ECSD_TRY(leader);
        return print_described_stats(*leader, output);
    }
    stats->tables.clear();
    print_stats(*client, Catalog{}, *stats, output);
    return {};
}

Result<void> run_hash(const Arguments& arguments, Output& output) {
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto hash = client->hash();
    ECSD_TRY(hash);
    output.line(printable(*hash));
    return {};
}

Result<void> run_position(const Arguments& arguments, Output& output) {
    const auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    output.line(to_string(client->position()));
    return {};
}

}  // namespace ecsd::cli
