#include "cli/output/metrics_text.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"
#include "wire/features.hpp"

namespace ecsd::cli {
namespace {

template <class Duration>
double in_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

/// `value` must be printable, and so has no line break.
std::string label_pair(std::string_view name, std::string_view value) {
    auto text = fmt::format("{}=\"", name);
    for (const char c : value) {
        text.append(c == '"' || c == '\\' ? "\\" : "") += c;
    }
    return text + '"';
}

class Exposition {
public:
    /// The samples that follow belong to it.
    void family(std::string_view name, std::string_view type, std::string_view help) {
        name_ = name;
        text_ += fmt::format("# HELP ecsd_{0} {1}\n# TYPE ecsd_{0} {2}\n", name, help, type);
    }

    template <class Number>
    void sample(std::string_view labels, Number value) {
        text_ += labels.empty() ? fmt::format("ecsd_{} {}\n", name_, value)
                                : fmt::format("ecsd_{}{{{}}} {}\n", name_, labels, value);
    }

    template <class Number>
    void gauge(std::string_view name, Number value, std::string_view help) {
        family(name, "gauge", help);
        sample({}, value);
    }

    void counter(std::string_view name, std::uint64_t value, std::string_view help) {
        family(name, "counter", help);
        sample({}, value);
    }

    void histogram(std::string_view name, const Latency& latency, std::string_view help) {
        family(name, "histogram", help);
        std::uint64_t count = 0;
        for (std::size_t i = 0; i < latency.counts.size(); ++i) {
            count += latency.counts[i];
            const auto bound =
                i < latency.bounds.size() ? fmt::to_string(in_seconds(latency.bounds[i])) : "+Inf";
            text_ += fmt::format("ecsd_{}_bucket{{{}}} {}\n", name, label_pair("le", bound), count);
        }
        text_ += fmt::format("ecsd_{0}_sum {1}\necsd_{0}_count {2}\n", name,
                             in_seconds(latency.sum), count);
    }

    /// A sample for each key of `series`, which is the value of `label`.
    template <class Totals>
    void gauges(std::string_view name, std::string_view label,
                const std::map<std::string, Totals>& series, std::uint64_t Totals::* member,
                std::string_view help) {
        family(name, "gauge", help);
        for (const auto& [key, totals] : series) {
            sample(label_pair(label, key), totals.*member);
        }
    }

    std::string take() { return std::move(text_); }

private:
    std::string_view name_;
    std::string text_;
};

Exposition exposition_with_up(bool is_up) {
    Exposition page;
    page.gauge("up", is_up ? 1 : 0, "Whether the server answered this scrape.");
    return page;
}

std::string_view storage_of(const ServerInfo& server) {
    for (const std::string_view feature : {replay_feature, journal_feature}) {
        if (std::ranges::count(server.features, feature) != 0) {
            return feature;
        }
    }
    return "memory";
}

void expose_server(Exposition& page, const ServerInfo& server, const Statistics& stats) {
    page.family("info", "gauge", "The server's release, its world, and how it keeps that.");
    page.sample(
        fmt::format("{},{},{},{}", label_pair("version", printable(server.version)),
                    label_pair("world", to_string(server.world)),
                    label_pair("storage", storage_of(server)),
                    label_pair("sync", stats.history ? printable(stats.history->sync) : "")),
        1);
    page.gauge("uptime_seconds", in_seconds(stats.uptime), "Time since the server started.");
    page.gauge("entities", stats.entities, "Live entities.");
    page.gauge("expiring_entities", stats.expiring, "Entities that have a time to live.");
    page.gauge("tables", stats.table_count, "Distinct sets of components.");
    page.gauge("connections", stats.client_count, "Open connections, with this scrape's.");
    page.gauge("watches", stats.watches, "Watches, with those kept for a client to resume.");
    page.gauge("readers", stats.readers, "Processes that read the past, apart from feeds.");
    page.gauge("feeds", stats.feeds, "Change feeds.");
    page.gauge("waiting_readers", stats.waiting_readers, "Clients that wait for a reader.");
}

void expose_memory(Exposition& page, const Statistics& stats) {
    page.gauge("memory_bytes", stats.memory_bytes, "All that counts towards --max-memory.");
    page.gauge("memory_limit_bytes", stats.memory_limit_bytes, "The server's --max-memory.");
    page.gauge("world_bytes", stats.world_bytes, "Memory in entities and their components.");
    page.gauge("collection_bytes", stats.collection_bytes,
               "The world's memory in text, documents and collections that are not inline.");
    page.gauge("watch_bytes", stats.watch_bytes, "Memory in watches.");
    page.gauge("buffered_bytes", stats.buffered_bytes, "Requests and replies on their way.");
    page.gauge("pooled_bytes", stats.pooled_bytes, "Free memory that is kept for reuse.");
}

void expose_work(Exposition& page, const Statistics& stats) {
    page.counter("requests_total", stats.requests, "Requests, with those that were refused.");
    page.counter("refused_requests_total", stats.refused, "Requests that were refused.");
    page.counter("stale_handles_total", stats.stale_handles,
                 "Null, unissued and stale handles, refused or skipped.");
    page.histogram("request_duration_seconds", stats.latency,
                   "The time that requests took to run, without their time in transit.");
    page.counter("watch_updates_total", stats.watch_updates, "Watch updates that were sent.");
    page.counter("shared_watch_updates_total", stats.shared_watch_updates,
                 "Watch updates that were copied from another watch's.");
    page.histogram("watch_round_duration_seconds", stats.watch_rounds,
                   "The time that rounds of watch updates took, with the requests in between.");
}

/// The server lists the largest first, so those are the ones that are kept.
void expose_shares(Exposition& page, std::string_view label, std::span<const JournalShare> shares,
                   std::size_t most) {
    // By the name as it is written, since two names may be written alike.
    std::map<std::string, std::uint64_t> series;
    for (const auto& [name, bytes] : shares.first(std::min(shares.size(), most))) {
        series[printable(name)] += bytes;
    }
    const auto name = fmt::format("{}_journal_bytes_total", label);
    page.family(name, "counter", fmt::format("Bytes that the {} has added to the journal.", label));
    for (const auto& [key, bytes] : series) {
        page.sample(label_pair(label, key), bytes);
    }
}

void expose_retention(Exposition& page, const HistoryStats& history) {
    page.gauge("sample_bytes", history.sample_bytes, "The samples' size on disk.");
    page.gauge("history_reach_seconds", history.reach.count(),
               "How far back history will reach at the last minute's rate.");
    page.gauge("sample_reach_seconds", history.sample_reach.count(), "The same for samples.");
    page.gauge("history_retain_age_seconds", history.retain_age.count(),
               "The server's --retain-age.");
    expose_shares(page, "component", history.components, max_component_series);
    expose_shares(page, "client", history.clients, max_client_series);
}

void expose_history(Exposition& page, const HistoryStats& history) {
    page.gauge("journal_bytes", history.journal_bytes, "The journal's size on disk.");
    page.gauge("journal_unsynced_bytes", history.unsynced_bytes,
               "The part of the journal that is not yet durable.");
    page.counter("journal_written_bytes_total", history.written_bytes,
                 "Bytes added to the journal.");
    // Both are zero from a replay, and from a server that is too old to measure its disk.
    if (history.free_bytes != 0 || history.retain_age.count() != 0) {
        page.gauge("disk_free_bytes", history.free_bytes, "Free space on the journal's disk.");
        page.gauge("refuses_writes", history.refuses_writes ? 1 : 0,
                   "1 while the disk is full and changes are refused.");
    }
    if (history.retain_age.count() != 0) {
        expose_retention(page, history);
    }
    page.gauge("snapshots", history.snapshots, "Snapshots on disk.");
    page.gauge("snapshot_bytes", history.snapshot_bytes, "The size of all snapshots.");
    page.gauge("marks", history.marks.size(), "Moments that have a label.");
    page.gauge("history_oldest_sequence", number(history.oldest_sequence),
               "The oldest moment that replay can start from.");
    page.gauge("history_oldest_timestamp_seconds",
               in_seconds(history.oldest_time.time_since_epoch()), "The time of that moment.");
}

void expose_leader(Exposition& page, const ReplicationStats& replication) {
    page.gauge("replication_leader_connected", replication.connected ? 1 : 0,
               "1 while this replica has a connection to its leader.");
    page.gauge("replication_following", replication.is_following() ? 1 : 0,
               "1 while the leader's changes are reaching this replica's world.");
    page.gauge("replication_leader_sequence", number(replication.leader_sequence),
               "How far the leader had come when it last spoke.");
    page.gauge("replication_lag_records", replication.lag_records,
               "Records of that which are not yet here.");
    page.gauge("replication_lag_seconds", in_seconds(replication.lag),
               "Time since this replica last had all that its leader had.");
    page.counter("replication_hash_checks_total", replication.hash_checks,
                 "Times that its hash was found equal to the leader's.");
}

void expose_replication(Exposition& page, const ReplicationStats& replication) {
    page.family("replication_info", "gauge", "The server's role, and whom it follows.");
    page.sample(label_pair("role", replication.role()) + ',' +
                    label_pair("leader", printable(replication.leader)),
                1);
    if (replication.is_replica()) {
        expose_leader(page, replication);
    }
    page.gauge("replicas", replication.replicas.size(), "Replicas that follow this server.");
    page.family("replica_lag_records", "gauge", "Records that the replica has yet to confirm.");
    for (const ReplicaStats& replica : replication.replicas) {
        // Replicas on one Unix socket may have the same address.
        page.sample(
            fmt::format("{},{},{}", label_pair("connection", std::to_string(replica.connection)),
                        label_pair("address", printable(replica.address)),
                        label_pair("token", printable(replica.token))),
            replica.lag_records);
    }
}

void expose_cluster(Exposition& page, const ClusterStats& cluster) {
    page.family("cluster_info", "gauge", "This member's cluster, id and role, and its leader.");
    page.sample(fmt::format("{},{},{},{}", label_pair("cluster", printable(cluster.name)),
                            label_pair("member", to_string(cluster.member)),
                            label_pair("role", to_string(cluster.role)),
                            label_pair("leader", printable(cluster.leader))),
                1);
    page.gauge("cluster_term", cluster.term, "The newest term that this member knows.");
    page.gauge("cluster_takes_writes", cluster.takes_writes ? 1 : 0,
               "1 while this member leads and takes writes.");
    page.gauge("cluster_healthy", cluster.is_healthy() ? 1 : 0,
               "1 while this member takes writes or follows.");
    page.gauge("cluster_reaches_etcd", cluster.reaches_etcd ? 1 : 0,
               "1 if etcd answered this member's last call.");
    page.gauge("cluster_min_copies", cluster.min_copies, "The copies that a change needs.");
    const auto labels = [](const MemberStats& member) {
        return label_pair("member", to_string(member.id)) + ',' +
               label_pair("address", printable(member.address));
    };
    page.family("cluster_member_in_sync", "gauge", "1 if the member has every committed change.");
    for (const MemberStats& member : cluster.members) {
        page.sample(labels(member), member.in_sync ? 1 : 0);
    }
    page.family("cluster_member_lag_records", "gauge",
                "Records of this leader that the member lacks.");
    for (const MemberStats& member : cluster.members) {
        if (member.connected) {
            page.sample(labels(member), member.lag_records);
        }
    }
}

void expose_components(Exposition& page, std::span<const ComponentStats> components) {
    std::map<std::string, ComponentStats> series;
    for (const auto& one : components.first(std::min(components.size(), max_component_series))) {
        series.emplace(printable(one.name), one);
    }
    page.gauges("component_entities", "component", series, &ComponentStats::entities,
                "Entities that have the component.");
    page.gauges("component_bytes", "component", series, &ComponentStats::bytes,
                "Memory in the component's values.");
}

void expose_indexes(Exposition& page, std::span<const IndexStats> indexes) {
    const auto gauges = [&](std::string_view name, std::uint64_t IndexStats::* member,
                            std::string_view help) {
        page.family(name, "gauge", help);
        for (const auto& one : indexes.first(std::min(indexes.size(), max_index_series))) {
            page.sample(label_pair("index", printable(one.name)) + ',' +
                            label_pair("kind", printable(one.kind)),
                        one.*member);
        }
    };
    gauges("index_entries", &IndexStats::entries, "Entries in the index.");
    gauges("index_bytes", &IndexStats::bytes, "Memory in the index.");
}

/// Over the open connections of one name.
struct ClientTotals {
    std::uint64_t connections = 0;
    std::uint64_t buffered_bytes = 0;
};

void expose_clients(Exposition& page, std::span<const ClientStats> clients) {
    // By the name as it is written, since two names may be written alike.
    std::map<std::string, ClientTotals> series;
    for (const auto& client : clients) {
        const auto name = printable(client.name);
        if (series.size() < max_client_series || series.contains(name)) {
            auto& totals = series[name];
            totals.connections += 1;
            totals.buffered_bytes += client.buffered_bytes;
        }
    }
    page.gauges("client_connections", "client", series, &ClientTotals::connections,
                "Open connections with this name.");
    page.gauges("client_buffered_bytes", "client", series, &ClientTotals::buffered_bytes,
                "Requests and replies on their way on those connections.");
}

}  // namespace

std::string metrics_text(const ServerInfo& server, Sequence sequence, const Statistics& stats) {
    auto page = exposition_with_up(true);
    expose_server(page, server, stats);
    page.gauge("sequence", number(sequence), "Requests that have changed the world.");
    expose_memory(page, stats);
    expose_work(page, stats);
    if (stats.history) {
        expose_history(page, *stats.history);
    }
    if (stats.replication) {
        expose_replication(page, *stats.replication);
    }
    if (stats.cluster) {
        expose_cluster(page, *stats.cluster);
    }
    expose_components(page, stats.components);
    expose_indexes(page, stats.indexes);
    expose_clients(page, stats.clients);
    return page.take();
}

std::string metrics_text_without_server() {
    return exposition_with_up(false).take();
}

}  // namespace ecsd::cli
