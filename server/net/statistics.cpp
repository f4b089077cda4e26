#include "net/statistics.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "access/disclosure.hpp"
#include "cluster/member.hpp"
#include "net/session.hpp"
#include "replication/leader/sender.hpp"
#include "replication/replica/replica.hpp"

namespace ecsd::net {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

constexpr std::size_t max_listed_tables = 100;
constexpr std::size_t max_listed_clients = 10'000;

auto encode_components(FlatBufferBuilder& builder, const world::World& world,
                       const Catalog& visible) {
    std::vector<Offset<wire::ComponentStats>> list;
    for (const Component* component : visible.all()) {
        if (component->kind == ComponentKind::entity_template) {
            continue;
        }
        std::uint64_t bytes = world.collections().memory_bytes(component->id);
        if (const auto* sparse = world.sparse().find(component->id)) {
            bytes += sparse->memory_bytes();
        }
        for (const auto& [table, column] : world.holders(component->id).values()) {
            bytes += column != nullptr ? column->memory_bytes() : 0;
        }
        list.push_back(wire::CreateComponentStatsDirect(builder, component->name.c_str(),
                                                        world.count(component->id), bytes));
    }
    return builder.CreateVector(list);
}

auto encode_indexes(FlatBufferBuilder& builder, const world::World& world, const Catalog& visible) {
    std::vector<Offset<wire::IndexStats>> list;
    const auto add = [&](const std::string& name, const char* kind, const world::Index* index) {
        list.push_back(wire::CreateIndexStatsDirect(builder, name.c_str(), kind,
                                                    index != nullptr ? index->size() : 0,
                                                    index != nullptr ? index->memory_bytes() : 0));
    };
    for (const auto component : visible.ruled()) {
        const Rules& rules = world.catalog().rules(component);
        for (const Rule& rule : rules.fields) {
            if (rule.is_indexed()) {
                add(rule.path, rule.index_kind(), &world.indexes().ordered(component, rule));
            }
        }
        if (!rules.axes.empty()) {
            add(world.catalog()[component].name, "spatial",
                world.indexes().built_spatial(component));
        }
    }
    return builder.CreateVector(list);
}

auto encode_tables(FlatBufferBuilder& builder, const world::World& world) {
    std::vector<const world::Table*> tables;
    world.tables().for_each(
        [&](std::uint32_t, const auto& table) { tables.push_back(table.get()); });
    const auto listed = std::span{tables}.first(std::min(tables.size(), max_listed_tables));
    std::partial_sort(tables.begin(), tables.begin() + std::ssize(listed), tables.end(),
                      [](const world::Table* a, const world::Table* b) {
                          return a->size() != b->size() ? a->size() > b->size()
                                                        : a->serial < b->serial;
                      });

    std::vector<Offset<wire::TableStats>> list;
    for (const auto* table : listed) {
        std::vector<std::uint32_t> ids;
        table->mask().for_each(
            [&](std::size_t id) { ids.push_back(static_cast<std::uint32_t>(id)); });
        list.push_back(
            wire::CreateTableStatsDirect(builder, &ids, table->size(), table->memory_bytes()));
    }
    return builder.CreateVector(list);
}

auto encode_clients(FlatBufferBuilder& builder, const Service& service,
                    const access::Rights& rights) {
    std::vector<Offset<wire::ClientStats>> list;
    for (const auto& [number, session] : service.sessions) {
        if (list.size() == max_listed_clients) {
            break;
        }
        if (!session->is_admitted()) {
            continue;
        }
        const Peer& peer = session->peer();
        const Id shown = access::client_id_shown_to(rights, peer.id);
        const wire::Id id{shown.high, shown.low};
        const auto name = builder.CreateString(peer.name);
        const auto token = builder.CreateString(peer.rights->token);
        const auto& counters = session->counters();
        list.push_back(wire::CreateClientStats(
            builder, number, name, &id, builder.CreateString(peer.address), counters.requests,
            counters.refused, counters.stale_handles, session->memory_bytes(), token));
    }
    return builder.CreateVector(list);
}

Offset<wire::Latency> encode_latency(FlatBufferBuilder& builder, const LatencyHistogram& latency) {
    const auto at = [&](double share) {
        return static_cast<std::uint64_t>(latency.percentile(share).count());
    };
    std::array<std::uint64_t, LatencyHistogram::bound_count> bounds_ns{};
    for (std::size_t i = 0; i < bounds_ns.size(); ++i) {
        bounds_ns[i] = LatencyHistogram::first_bound_ns << i;
    }
    const auto bounds = builder.CreateVector(bounds_ns.data(), bounds_ns.size());
    const auto counts =
        builder.CreateVector(latency.coarse_counts().data(), latency.coarse_counts().size());
    return wire::CreateLatency(builder, at(0.5), at(0.9), at(0.99), at(0.999), at(1), bounds,
                               counts, latency.sum_ns());
}

std::vector<Offset<wire::JournalShare>> encode_shares(
    FlatBufferBuilder& builder, const std::vector<commands::JournalShare>& shares) {
    std::vector<Offset<wire::JournalShare>> list;
    list.reserve(shares.size());
    for (const auto& [name, bytes] : shares) {
        list.push_back(wire::CreateJournalShare(builder, builder.CreateString(name), bytes));
    }
    return list;
}

void leave_out_hidden(commands::HistoryStats& stats, const commands::Context& context) {
    const access::Rights& rights = context.rights;
    if (!rights.sees_all() && !rights.may.has(access::Right::history) &&
        !rights.may.has(access::Right::admin)) {
        stats.marks = {};
    }
    if (context.sight.hides_components()) {
        std::erase_if(stats.components, [&](const commands::JournalShare& share) {
            const Component* component = context.sight.catalog().try_find(share.name);
            return component == nullptr || component->name != share.name;
        });
        stats.advice.clear();
    }
}

Offset<wire::HistoryStats> encode_history(FlatBufferBuilder& builder, commands::HistoryAdmin& admin,
                                          const commands::Context& context) {
    auto stats = admin.stats();
    if (!stats) {
        return {};
    }
    leave_out_hidden(*stats, context);
    std::vector<Offset<wire::MarkInfo>> marks;
    for (const auto& mark : stats->marks) {
        marks.push_back(
            wire::CreateMarkInfoDirect(builder, mark.label.c_str(), number(mark.sequence),
                                       mark.time.time_since_epoch().count(), mark.kept));
    }
    const auto components = encode_shares(builder, stats->components);
    const auto clients = encode_shares(builder, stats->clients);
    return wire::CreateHistoryStatsDirect(
        builder, std::string(stats->sync).c_str(), stats->journal_bytes, stats->snapshot_bytes,
        stats->snapshots, stats->written_bytes, stats->bytes_per_second, stats->unsynced_bytes,
        number(stats->oldest_sequence), stats->oldest_time.time_since_epoch().count(),
        number(stats->newest_sequence), &marks, stats->free_bytes, stats->refuses_writes,
        &components, &clients, stats->sample_bytes, stats->sample_bytes_per_second,
        stats->reach.count(), stats->sample_reach.count(), stats->retain_age.count(),
        stats->advice.c_str());
}

Offset<wire::ReplicationStats> encode_replication(FlatBufferBuilder& builder,
                                                  const Service& service) {
    if (service.source == nullptr) {
        return {};
    }
    std::vector<Offset<wire::ReplicaStats>> replicas;
    for (const auto& [connection, session] : service.sessions) {
        if (const auto* sender = session->sender(); sender != nullptr && !sender->is_member()) {
            const auto status = sender->status();
            const Peer& peer = session->peer();
            replicas.push_back(wire::CreateReplicaStatsDirect(
                builder, connection, peer.address.c_str(), peer.rights->token.c_str(),
                status.is_seeding, number(status.sequence), status.lag_records));
        }
    }
    const bool is_follower =
        service.member != nullptr && service.member->activity() != cluster::Activity::leading;
    const auto* replica = is_follower ? &service.member->replica() : service.replica;
    const auto own = replica != nullptr ? replica->status() : replication::Replica::Status{};
    return wire::CreateReplicationStatsDirect(
        builder, replica != nullptr ? wire::Role::Replica : wire::Role::Leader,
        std::string(replica != nullptr ? replica->leader() : "").c_str(), own.is_connected,
        own.is_seeding, number(own.leader_sequence), own.lag_records, own.lag.count(),
        own.problem.c_str(), own.hash_checks, number(own.checked_sequence), &replicas);
}

wire::MemberRole encode_role(std::optional<cluster::Activity> activity) {
    constexpr std::array roles{wire::MemberRole::Waiting, wire::MemberRole::Follower,
                               wire::MemberRole::Leader};
    return activity ? roles.at(static_cast<std::size_t>(*activity)) : wire::MemberRole::Absent;
}

Offset<wire::ClusterStats> encode_cluster(FlatBufferBuilder& builder, const Service& service) {
    if (service.member == nullptr) {
        return {};
    }
    const auto status = service.member->status();
    std::vector<Offset<wire::MemberStats>> members;
    for (const auto& member : status.members) {
        const wire::Id id{member.seat.id.high, member.seat.id.low};
        members.push_back(wire::CreateMemberStatsDirect(
            builder, &id, member.seat.address.c_str(), encode_role(member.activity),
            member.is_in_sync, member.is_seeding, member.is_connected, number(member.sequence),
            member.lag_records));
    }
    const wire::Id own{status.member.high, status.member.low};
    return wire::CreateClusterStatsDirect(
        builder, status.name.c_str(), &own, encode_role(status.activity), status.term,
        status.leader.c_str(), status.min_copies, status.takes_writes, number(status.committed),
        status.reaches_etcd, status.problem.c_str(), &members);
}

}  // namespace

void write_statistics(const Service& service, commands::Context& context) {
    const auto& world = context.world;
    constexpr std::size_t bytes_per_entry = 256;
    const auto entries = world.catalog().size() + world.catalog().ruled().size() +
                         service.sessions.size() +
                         std::min(world.tables().size(), max_listed_tables);
    context.work.spend((entries + world.tables().size() + service.watches.size()) *
                       bytes_per_entry);
    const auto memory_bytes = service.store.memory().used_bytes();
    const auto buffered_bytes = service.buffers.used_bytes();

    auto& builder = context.reply.prepare(entries * bytes_per_entry).builder();
    const auto components = encode_components(builder, world, context.sight.catalog());
    const auto indexes = encode_indexes(builder, world, context.sight.catalog());
    // Archetypes show which components go together, hidden ones too.
    const bool shows_tables = !context.sight.hides_components();
    const auto tables = shows_tables ? encode_tables(builder, world) : 0;
    const auto clients = encode_clients(builder, service, context.rights);
    const auto latency = encode_latency(builder, service.latency);
    const auto watch_rounds = encode_latency(builder, service.watch_rounds);
    const auto history = encode_history(builder, service.store.admin(), context);
    const auto replicas = encode_replication(builder, service);
    const auto membership = encode_cluster(builder, service);

    wire::StatisticsBuilder statistics(builder);
    statistics.add_uptime_ms(
        std::chrono::duration_cast<std::chrono::milliseconds>(service.now() - service.started)
            .count());
    statistics.add_entities(world.entities().size());
    statistics.add_table_count(shows_tables ? world.tables().size() : 0);
    statistics.add_client_count(service.admitted_sessions);
    statistics.add_world_bytes(world.memory_bytes());
    statistics.add_buffered_bytes(buffered_bytes);
    statistics.add_pooled_bytes(service.world_memory.idle_bytes() + service.buffers.idle_bytes());
    statistics.add_requests(service.counters.requests);
    statistics.add_refused(service.counters.refused);
    statistics.add_stale_handles(service.counters.stale_handles);
    statistics.add_latency(latency);
    statistics.add_components(components);
    statistics.add_tables(tables);
    statistics.add_clients(clients);
    statistics.add_history(history);
    statistics.add_collection_bytes(world.collections().memory_bytes());
    statistics.add_expiring(world.deadlines().size());
    statistics.add_watches(service.watches.size());
    statistics.add_watch_bytes(service.watches.memory_bytes());
    statistics.add_memory_bytes(memory_bytes);
    statistics.add_memory_limit_bytes(service.store.memory().bytes());
    statistics.add_indexes(indexes);
    statistics.add_watch_updates(service.watches.counters().updates);
    statistics.add_shared_watch_updates(service.watches.counters().shared_updates);
    statistics.add_watch_rounds(watch_rounds);
    const auto readers = service.readers.counts();
    statistics.add_readers(readers.readers);
    statistics.add_feeds(readers.feeds);
    statistics.add_waiting_readers(readers.waiting);
    statistics.add_replication(replicas);
    statistics.add_cluster(membership);
    context.reply.add(0, statistics.Finish());
}

}  // namespace ecsd::net
