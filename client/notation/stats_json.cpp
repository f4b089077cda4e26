#include "notation/stats_json.hpp"

#include "json/json_object.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::cli {
namespace {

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

std::string index_json(const IndexStats& index) {
    return JsonObject{}
        .text("name", index.name)
        .text("kind", index.kind)
        .number("entries", index.entries)
        .number("bytes", index.bytes)
        .finish();
}

std::string table_json(const Catalog& catalog, const TableStats& table) {
    const auto name_json = [&](ComponentId id) {
        return json_string(catalog.contains(id) ? catalog[id].name : "?");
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
        .text("token", client.token)
        .text("name", client.name)
        .text("id", to_string(client.id))
        .text("address", client.address)
        .number("requests", client.requests)
        .number("refused", client.refused)
        .number("stale_handles", client.stale_handles)
        .number("buffered_bytes", client.buffered_bytes)
        .finish();
}

std::string mark_json(const MarkInfo& mark) {
    return JsonObject{}
        .text("label", mark.label)
        .number("sequence", number(mark.sequence))
        .text("time", to_rfc_3339(mark.time))
        .boolean("kept", mark.kept)
        .finish();
}

std::string share_json(const JournalShare& share) {
    return JsonObject{}.text("name", share.name).number("bytes", share.bytes).finish();
}

std::string history_json(const HistoryStats& history) {
    return JsonObject{}
        .json("sync", name_json(history.sync))
        .number("journal_bytes", history.journal_bytes)
        .number("written_bytes", history.written_bytes)
        .number("bytes_per_second", history.bytes_per_second)
        .number("unsynced_bytes", history.unsynced_bytes)
        .number("free_bytes", history.free_bytes)
        .boolean("refuses_writes", history.refuses_writes)
        .number("snapshots", history.snapshots)
        .number("snapshot_bytes", history.snapshot_bytes)
        .number("oldest_sequence", number(history.oldest_sequence))
        .text("oldest_time", to_rfc_3339(history.oldest_time))
        .number("newest_sequence", number(history.newest_sequence))
        .array("marks", history.marks, mark_json)
        .number("sample_bytes", history.sample_bytes)
        .number("sample_bytes_per_second", history.sample_bytes_per_second)
        .number("reach_s", history.reach.count())
        .number("sample_reach_s", history.sample_reach.count())
        .number("retain_age_s", history.retain_age.count())
        .text("advice", history.advice)
        .array("components", history.components, share_json)
        .array("clients", history.clients, share_json)
        .finish();
}

std::string replica_json(const ReplicaStats& replica) {
    return JsonObject{}
        .number("connection", replica.connection)
        .text("address", replica.address)
        .text("token", replica.token)
        .boolean("seeding", replica.seeding)
        .number("sequence", number(replica.sequence))
        .number("lag_records", replica.lag_records)
        .finish();
}

std::string replication_json(const ReplicationStats& replication) {
    JsonObject json;
    json.text("role", replication.role());
    if (replication.is_replica()) {
        json.text("leader", replication.leader)
            .boolean("connected", replication.connected)
            .boolean("seeding", replication.seeding)
            .text("problem", replication.problem)
            .number("leader_sequence", number(replication.leader_sequence))
            .number("lag_records", replication.lag_records)
            .number("lag_us", replication.lag.count())
            .number("hash_checks", replication.hash_checks)
            .number("checked_sequence", number(replication.checked_sequence));
    }
    return json.array("replicas", replication.replicas, replica_json).finish();
}

std::string member_json(const MemberStats& member) {
    return JsonObject{}
        .text("id", to_string(member.id))
        .text("address", member.address)
        .text("role", to_string(member.role))
        .boolean("in_sync", member.in_sync)
        .boolean("seeding", member.seeding)
        .boolean("connected", member.connected)
        .number("sequence", number(member.sequence))
        .number("lag_records", member.lag_records)
        .finish();
}

}  // namespace

std::string cluster_json(const ClusterStats& cluster) {
    return JsonObject{}
        .text("name", cluster.name)
        .text("member", to_string(cluster.member))
        .text("role", to_string(cluster.role))
        .number("term", cluster.term)
        .text("leader", cluster.leader)
        .number("min_copies", cluster.min_copies)
        .boolean("takes_writes", cluster.takes_writes)
        .number("committed_sequence", number(cluster.committed_sequence))
        .boolean("reaches_etcd", cluster.reaches_etcd)
        .text("problem", cluster.problem)
        .array("members", cluster.members, member_json)
        .finish();
}

Sequence sequence_of(const Client& client, const Statistics& stats) {
    return stats.cluster ? stats.cluster->committed_sequence : client.position().sequence;
}

std::string stats_json(const Client& client, const Catalog& catalog, const Statistics& stats) {
    return JsonObject{}
        .text("version", client.server().version)
        .text("world", to_string(client.server().world))
        .number("sequence", number(sequence_of(client, stats)))
        .number("uptime_ms", stats.uptime.count())
        .number("entities", stats.entities)
        .number("table_count", stats.table_count)
        .number("client_count", stats.client_count)
        .number("expiring", stats.expiring)
        .number("watches", stats.watches)
        .number("memory_bytes", stats.memory_bytes)
        .number("memory_limit_bytes", stats.memory_limit_bytes)
        .number("world_bytes", stats.world_bytes)
        .number("collection_bytes", stats.collection_bytes)
        .number("watch_bytes", stats.watch_bytes)
        .number("buffered_bytes", stats.buffered_bytes)
        .number("pooled_bytes", stats.pooled_bytes)
        .number("requests", stats.requests)
        .number("refused", stats.refused)
        .number("stale_handles", stats.stale_handles)
        .json("latency_ns", latency_json(stats.latency))
        .number("watch_updates", stats.watch_updates)
        .number("shared_watch_updates", stats.shared_watch_updates)
        .json("watch_rounds_ns", latency_json(stats.watch_rounds))
        .number("readers", stats.readers)
        .number("feeds", stats.feeds)
        .number("waiting_readers", stats.waiting_readers)
        .array("components", stats.components, component_json)
        .array("indexes", stats.indexes, index_json)
        .array("tables", stats.tables,
               [&](const auto& table) { return table_json(catalog, table); })
        .array("clients", stats.clients, client_json)
        .json("history", stats.history ? history_json(*stats.history) : "null")
        .json("replication", stats.replication ? replication_json(*stats.replication) : "null")
        .json("cluster", stats.cluster ? cluster_json(*stats.cluster) : "null")
        .finish();
}

}  // namespace ecsd::cli
