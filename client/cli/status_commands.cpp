#include <chrono>
#include <string>
#include <vector>

#include "commands.hpp"
#include "failure.hpp"
#include "json_object.hpp"
#include "remote_world.hpp"
#include "table.hpp"
#include "text.hpp"

namespace ecsd::cli {
namespace {

/// Statistics list components in the order of their ids.
std::string component_name(const Statistics& stats, ComponentId id) {
    const auto index = static_cast<std::size_t>(id);
    return index < stats.components.size() ? stats.components[index].name : "?";
}

std::string latency_json(const Latency& latency) {
    return JsonObject{}
        .number("p50", latency.p50.count())
        .number("p90", latency.p90.count())
        .number("p99", latency.p99.count())
        .number("p999", latency.p999.count())
        .number("max", latency.max.count())
        .finish();
}

std::string component_json(const ComponentStats& component) {
    return JsonObject{}
        .text("name", component.name)
        .number("entities", component.entities)
        .number("bytes", component.bytes)
        .finish();
}

std::string table_json(const Statistics& stats, const TableStats& table) {
    const auto name_json = [&](ComponentId id) {
        std::string json;
        write_json_string(json, component_name(stats, id));
        return json;
    };
    return JsonObject{}
        .array("components", table.components, name_json)
        .number("entities", table.entities)
        .number("bytes", table.bytes)
        .finish();
}

std::string client_json(const ClientStats& client) {
    return JsonObject{}
        .number("connection", client.connection)
        .text("name", client.name)
        .text("id", to_string(client.id))
        .text("address", client.address)
        .number("requests", client.requests)
        .number("refused", client.refused)
        .number("stale_handles", client.stale_handles)
        .number("buffered_bytes", client.buffered_bytes)
        .finish();
}

std::string stats_json(const Client& client, const Statistics& stats) {
    return JsonObject{}
        .text("version", client.server().version)
        .text("world", to_string(client.server().world))
        .number("sequence", static_cast<std::uint64_t>(client.position().sequence))
        .number("uptime_ms", stats.uptime.count())
        .number("entities", stats.entities)
        .number("table_count", stats.table_count)
        .number("client_count", stats.client_count)
        .number("world_bytes", stats.world_bytes)
        .number("buffered_bytes", stats.buffered_bytes)
        .number("pooled_bytes", stats.pooled_bytes)
        .number("requests", stats.requests)
        .number("refused", stats.refused)
        .number("stale_handles", stats.stale_handles)
        .json("latency_ns", latency_json(stats.latency))
        .array("components", stats.components, component_json)
        .array("tables", stats.tables, [&](const auto& table) { return table_json(stats, table); })
        .array("clients", stats.clients, client_json)
        .finish();
}

std::string brief(std::chrono::nanoseconds duration) {
    const double us = std::chrono::duration<double, std::micro>(duration).count();
    return us < 1000 ? fmt::format("{:.1f} us", us) : fmt::format("{:.1f} ms", us / 1000);
}

void print_summary(const Client& client, const Statistics& stats, Output& output) {
    const auto& server = client.server();
    const std::chrono::hh_mm_ss uptime(stats.uptime);
    const auto& latency = stats.latency;
    Table table({"Server", fmt::format("ecsd {} at {}, up {}:{:02}:{:02}", server.version,
                                       server.address, uptime.hours().count(),
                                       uptime.minutes().count(), uptime.seconds().count())});
    table.add({"World", fmt::format("{} at sequence {}", to_string(server.world),
                                    static_cast<std::uint64_t>(client.position().sequence))});
    table.add({"Entities", with_commas(stats.entities)});
    table.add({"Tables", with_commas(stats.table_count)});
    table.add({"Clients", with_commas(stats.client_count)});
    table.add(
        {"Memory", fmt::format("{} world, {} buffered, {} pooled", byte_size(stats.world_bytes),
                               byte_size(stats.buffered_bytes), byte_size(stats.pooled_bytes))});
    table.add(
        {"Requests", fmt::format("{} (refused: {}, stale handles: {})", with_commas(stats.requests),
                                 with_commas(stats.refused), with_commas(stats.stale_handles))});
    table.add({"Latency", fmt::format("p50 {}, p90 {}, p99 {}, p99.9 {}, max {}",
                                      brief(latency.p50), brief(latency.p90), brief(latency.p99),
                                      brief(latency.p999), brief(latency.max))});
    table.print(output);
}

void print_details(const Statistics& stats, Output& output) {
    Table components({"COMPONENT", "ENTITIES", "MEMORY"});
    components.align_right({1, 2});
    for (const auto& component : stats.components) {
        components.add(
            {component.name, with_commas(component.entities), byte_size(component.bytes)});
    }
    output.write(stats.components.empty() ? "" : "\n");
    components.print(output);

    Table clients({"CONNECTION", "CLIENT", "ADDRESS", "REQUESTS", "REFUSED", "STALE", "BUFFERED"});
    clients.align_right({0, 3, 4, 5, 6});
    for (const auto& client : stats.clients) {
        clients.add({std::to_string(client.connection), client.name, client.address,
                     with_commas(client.requests), with_commas(client.refused),
                     with_commas(client.stale_handles), byte_size(client.buffered_bytes)});
    }
    output.line("");
    clients.print(output);
}

}  // namespace

Result<void> run_stats(const Arguments& arguments, Output& output) {
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto stats = client->stats();
    ECSD_TRY(stats);
    if (output.wants_json()) {
        output.line(stats_json(*client, *stats));
    } else {
        print_summary(*client, *stats, output);
        print_details(*stats, output);
    }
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

}  // namespace ecsd::cli
