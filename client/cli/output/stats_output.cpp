#include "cli/output/stats_output.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <vector>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "cli/output/cluster_output.hpp"
#include "cli/output/replication_output.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/wording.hpp"
#include "notation/stats_json.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::cli {
namespace {

std::string percentiles(const Latency& latency) {
    return fmt::format("p50 {}, p90 {}, p99 {}, p99.9 {}, max {}", latency_text(latency.p50),
                       latency_text(latency.p90), latency_text(latency.p99),
                       latency_text(latency.p999), latency_text(latency.max));
}

void add_history(const HistoryStats& history, Table& table) {
    auto journal = byte_size(history.journal_bytes);
    if (!history.sync.empty()) {
        journal += fmt::format(", growing by {}/s; sync {}, {} unsynced",
                               byte_size(history.bytes_per_second), history.sync,
                               byte_size(history.unsynced_bytes));
    }
    table.add({"Journal", journal});
    // Both are zero from a replay, and from a server that is too old to measure its disk.
    if (history.free_bytes != 0 || history.retain_age.count() != 0) {
        table.add(
            {"Disk", fmt::format("{} free{}", byte_size(history.free_bytes),
                                 history.refuses_writes ? "; writes are being refused" : "")});
    }
    table.add({"Snapshots", fmt::format("{} ({})", with_commas(history.snapshots),
                                        byte_size(history.snapshot_bytes))});
    table.add(
        {"Replay", fmt::format("from sequence {} ({}) to {}", number(history.oldest_sequence),
                               to_rfc_3339(history.oldest_time), number(history.newest_sequence))});
    if (history.sample_bytes != 0) {
        table.add({"Samples", fmt::format("{}, growing by {}/s, so they will reach back {}",
                                          byte_size(history.sample_bytes),
                                          byte_size(history.sample_bytes_per_second),
                                          rough_duration(history.sample_reach))});
    }
    if (history.retain_age.count() != 0) {
        table.add({"Reach",
                   fmt::format("{} at this rate, of the {} asked for",
                               rough_duration(history.reach), rough_duration(history.retain_age))});
    }
    if (!history.advice.empty()) {
        table.add({"", history.advice});
    }
}

void print_shares(const char* heading, const std::vector<JournalShare>& shares, std::uint64_t total,
                  Output& output) {
    constexpr std::size_t most_rows = 10;
    Table table({heading, "BYTES", "SHARE"});
    table.align_right({1, 2});
    for (const auto& [name, bytes] : shares | std::views::take(most_rows)) {
        table.add({name, byte_size(bytes),
                   fmt::format("{}%", 100 * bytes / std::max<std::uint64_t>(total, 1))});
    }
    table.print_apart(output);
}

void print_marks(const std::vector<MarkInfo>& marks, Output& output) {
    Table table({"MARK", "SEQUENCE", "TIME", "KEPT"});
    table.align_right({1});
    for (const auto& mark : marks) {
        table.add({mark.label, std::to_string(number(mark.sequence)), to_rfc_3339(mark.time),
                   mark.kept ? "yes" : "no"});
    }
    table.print_apart(output);
}

void print_summary(const Client& client, const Statistics& stats, Output& output) {
    const auto& server = client.server();
    const std::chrono::hh_mm_ss uptime(stats.uptime);
    Table table({"Server", fmt::format("ecsd {} at {}, up {}:{:02}:{:02}", server.version,
                                       server.address, uptime.hours().count(),
                                       uptime.minutes().count(), uptime.seconds().count())});
    table.add({"World", fmt::format("{} at sequence {}", to_string(server.world),
                                    number(sequence_of(client, stats)))});
    if (stats.cluster) {
        table.add({"Role", std::string(to_string(stats.cluster->role))});
        add_cluster(*stats.cluster, table);
    } else if (stats.replication) {
        add_replication(*stats.replication, table);
    }
    table.add({"Entities", with_commas(stats.entities)});
    if (stats.expiring != 0) {
        table.add({"Expiring", with_commas(stats.expiring)});
    }
    table.add({"Tables", with_commas(stats.table_count)});
    table.add({"Clients", with_commas(stats.client_count)});
    if (stats.watches != 0) {
        table.add({"Watches", fmt::format("{} ({})", with_commas(stats.watches),
                                          byte_size(stats.watch_bytes))});
    }
    if (stats.readers + stats.feeds + stats.waiting_readers != 0) {
        table.add({"Readers", fmt::format("{} (feeds: {} more; waiting: {})", stats.readers,
                                          stats.feeds, stats.waiting_readers)});
    }
    table.add({"Memory", fmt::format("{} of {} allowed", byte_size(stats.memory_bytes),
                                     byte_size(stats.memory_limit_bytes))});
    table.add({"", fmt::format("{} world ({} in collections), {} buffered, {} pooled",
                               byte_size(stats.world_bytes), byte_size(stats.collection_bytes),
                               byte_size(stats.buffered_bytes), byte_size(stats.pooled_bytes))});
    table.add(
        {"Requests", fmt::format("{} (refused: {}, stale handles: {})", with_commas(stats.requests),
                                 with_commas(stats.refused), with_commas(stats.stale_handles))});
    table.add({"Latency", percentiles(stats.latency)});
    if (stats.watch_updates != 0) {
        table.add({"Watch updates", fmt::format("{} (shared: {})", with_commas(stats.watch_updates),
                                                with_commas(stats.shared_watch_updates))});
        table.add({"Watch rounds", percentiles(stats.watch_rounds)});
    }
    if (stats.history) {
        add_history(*stats.history, table);
    }
    table.print(output);
    if (stats.cluster) {
        print_members(*stats.cluster, output);
    }
    if (stats.replication) {
        print_replicas(*stats.replication, output);
    }
    if (stats.history) {
        const HistoryStats& history = *stats.history;
        print_marks(history.marks, output);
        print_shares("JOURNAL BY COMPONENT", history.components, history.written_bytes, output);
        print_shares("JOURNAL BY CLIENT", history.clients, history.written_bytes, output);
    }
}

void print_details(const Statistics& stats, Output& output) {
    Table components({"COMPONENT", "ENTITIES", "MEMORY"});
    components.align_right({1, 2});
    for (const auto& component : stats.components) {
        components.add(
            {component.name, with_commas(component.entities), byte_size(component.bytes)});
    }
    components.print_apart(output);

    Table indexes({"INDEX", "KIND", "ENTRIES", "MEMORY"});
    indexes.align_right({2, 3});
    for (const auto& index : stats.indexes) {
        indexes.add({index.name, index.kind, with_commas(index.entries), byte_size(index.bytes)});
    }
    indexes.print_apart(output);

    Table clients(
        {"CONNECTION", "TOKEN", "CLIENT", "ADDRESS", "REQUESTS", "REFUSED", "STALE", "BUFFERED"});
    clients.align_right({0, 4, 5, 6, 7});
    for (const auto& client : stats.clients) {
        clients.add({std::to_string(client.connection), client.token.empty() ? "-" : client.token,
                     client.name, client.address, with_commas(client.requests),
                     with_commas(client.refused), with_commas(client.stale_handles),
                     byte_size(client.buffered_bytes)});
    }
    output.line("");
    clients.print(output);
}

}  // namespace

std::string latency_text(std::chrono::nanoseconds duration) {
    const double us = std::chrono::duration<double, std::micro>(duration).count();
    return us < 1000 ? fmt::format("{:.1f} us", us) : fmt::format("{:.1f} ms", us / 1000);
}

void print_stats(const Client& client, const Catalog& catalog, const Statistics& stats,
                 Output& output) {
    if (output.wants_json()) {
        output.line(stats_json(client, catalog, stats));
    } else {
        print_summary(client, stats, output);
        print_details(stats, output);
    }
}

}  // namespace ecsd::cli
