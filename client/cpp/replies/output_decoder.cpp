#include "cpp/replies/output_decoder.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "types/description_codec.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {
namespace {

template <class Duration>
Duration duration_of(std::uint64_t count) {
    return Duration(static_cast<std::int64_t>(count));
}

std::chrono::sys_time<std::chrono::microseconds> time_of(std::int64_t microseconds) {
    return std::chrono::sys_time<std::chrono::microseconds>(
        std::chrono::microseconds(microseconds));
}

/// Whether a file of this name would be in the folder that it is meant for.
bool is_plain_name(std::string_view name) {
    static constexpr std::size_t max_bytes = 255;
    static constexpr std::string_view allowed =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    return !name.empty() && name.size() <= max_bytes && name.front() != '.' &&
           name.find_first_not_of(allowed) == std::string_view::npos;
}

/// The verifier does not align a vector's elements, so they are copied as bytes.
std::vector<std::uint64_t> copy_numbers(const flatbuffers::Vector<std::uint64_t>* vector) {
    std::vector<std::uint64_t> numbers(elements(vector).size());
    if (!numbers.empty()) {
        std::memcpy(numbers.data(), vector->Data(), numbers.size() * sizeof(std::uint64_t));
    }
    return numbers;
}

Result<Latency> decode_latency(const wire::Latency* table) {
    if (table == nullptr) {
        return Latency{.counts = {0}};
    }
    const auto time = duration_of<std::chrono::nanoseconds>;
    Latency latency{time(table->p50_ns()), time(table->p90_ns()), time(table->p99_ns()),
                    time(table->p999_ns()), time(table->max_ns())};
    std::ranges::transform(copy_numbers(table->bounds_ns()), std::back_inserter(latency.bounds),
                           time);
    latency.counts = copy_numbers(table->counts());
    latency.sum = time(table->sum_ns());
    if (latency.counts.size() != latency.bounds.size() + 1) {
        return malformed("a histogram whose counts do not fit its bounds");
    }
    return latency;
}

}  // namespace

Error malformed(std::string_view what) {
    return failure(ErrorCode::malformed, "the server sent {}", what);
}

Id id_of(const wire::Id* id) {
    return id != nullptr ? Id{id->high(), id->low()} : Id{};
}

Error decode_error(const wire::Error& error) {
    return {.code = static_cast<ErrorCode>(error.code()),
            .message = std::string(view(error.message())),
            .leader = std::string(view(error.leader()))};
}

Result<void> OutputDecoder::decode(const wire::Skipped& skipped, const Piece& piece,
                                   std::vector<Skipped>& into) {
    const auto& targets = elements(skipped.targets());
    spend(targets.size() * sizeof(wire::Skip));
    ECSD_TRY(within_budget());
    for (const auto* target : targets) {
        if (piece.targets && target->index() >= *piece.targets) {
            return malformed("a skipped target that the command did not have");
        }
        into.push_back({{target->handle().slot(), target->handle().generation()},
                        piece.first_target + target->index(),
                        static_cast<ErrorCode>(target->code())});
    }
    return {};
}

Result<void> OutputDecoder::decode(const wire::Descriptions& descriptions,
                                   std::vector<Component>& into) {
    return decode(descriptions.components(), into);
}

// The verifier bounds the number of tables, and `decode_description` what each may copy.
Result<void> OutputDecoder::decode(
    const flatbuffers::Vector<flatbuffers::Offset<wire::Component>>* tables,
    std::vector<Component>& into) {
    for (const auto* table : elements(tables)) {
        auto component = decode_description(*table, UnknownAttributes::kept);
        if (!component) {
            return malformed("a description that is not valid: " + component.error().message);
        }
        spend(component->name.size());
        into.push_back(std::move(*component));
    }
    return within_budget();
}

Result<void> OutputDecoder::decode(const wire::Plan& plan, Migrated& into) {
    for (const auto* change : elements(plan.changes())) {
        const auto* first_lossy = change->first_lossy_entity();
        into.plan.push_back({copy(change->component()), copy(change->text()), change->entities(),
                             change->lossy_entities(),
                             first_lossy != nullptr
                                 ? Entity{first_lossy->slot(), first_lossy->generation()}
                                 : Entity{},
                             copy(change->loss())});
    }
    return within_budget();
}

Result<void> OutputDecoder::decode(const wire::Descriptions& descriptions, Migrated& into) {
    return decode(descriptions, into.components);
}

Result<void> OutputDecoder::decode(const wire::Digest& digest, std::string& into) {
    into = copy(digest.hash());
    return within_budget();
}

Result<void> OutputDecoder::decode(const wire::Statistics& statistics,
                                   std::shared_ptr<const Statistics>& into) {
    auto latency = decode_latency(statistics.latency());
    ECSD_TRY(latency);
    auto rounds = decode_latency(statistics.watch_rounds());
    ECSD_TRY(rounds);
    spend((latency->counts.size() + rounds->counts.size()) * 2 * sizeof(std::uint64_t));
    Statistics result{.uptime = duration_of<std::chrono::milliseconds>(statistics.uptime_ms()),
                      .entities = statistics.entities(),
                      .table_count = statistics.table_count(),
                      .client_count = statistics.client_count(),
                      .world_bytes = statistics.world_bytes(),
                      .buffered_bytes = statistics.buffered_bytes(),
                      .pooled_bytes = statistics.pooled_bytes(),
                      .requests = statistics.requests(),
                      .refused = statistics.refused(),
                      .stale_handles = statistics.stale_handles(),
                      .latency = *std::move(latency),
                      .collection_bytes = statistics.collection_bytes(),
                      .expiring = statistics.expiring(),
                      .watches = statistics.watches(),
                      .watch_bytes = statistics.watch_bytes(),
                      .memory_bytes = statistics.memory_bytes(),
                      .memory_limit_bytes = statistics.memory_limit_bytes(),
                      .watch_updates = statistics.watch_updates(),
                      .shared_watch_updates = statistics.shared_watch_updates(),
                      .watch_rounds = *std::move(rounds),
                      .readers = statistics.readers(),
                      .feeds = statistics.feeds(),
                      .waiting_readers = statistics.waiting_readers()};
    for (const auto* component : elements(statistics.components())) {
        result.components.push_back(
            {copy(component->name()), component->entities(), component->bytes()});
    }
    for (const auto* index : elements(statistics.indexes())) {
        result.indexes.push_back(
            {copy(index->name()), copy(index->kind()), index->entries(), index->bytes()});
    }
    for (const auto* table : elements(statistics.tables())) {
        result.tables.push_back(decode(*table));
    }
    for (const auto* client : elements(statistics.clients())) {
        result.clients.push_back(decode(*client));
    }
    if (const auto* history = statistics.history()) {
        result.history = decode(*history);
    }
    if (const auto* replication = statistics.replication()) {
        result.replication = decode(*replication);
    }
    if (const auto* cluster = statistics.cluster()) {
        result.cluster = decode(*cluster);
    }
    into = std::make_shared<const Statistics>(std::move(result));
    return within_budget();
}

TableStats OutputDecoder::decode(const wire::TableStats& table) {
    TableStats result{.entities = table.entities(), .bytes = table.bytes()};
    const auto& ids = elements(table.component_ids());
    if (spend(ids.size() * sizeof(ComponentId))) {
        for (const std::uint32_t id : ids) {
            result.components.push_back(ComponentId{id});
        }
    }
    return result;
}

ClientStats OutputDecoder::decode(const wire::ClientStats& client) {
    return {.connection = client.connection(),
            .name = copy(client.name()),
            .id = id_of(client.id()),
            .address = copy(client.address()),
            .requests = client.requests(),
            .refused = client.refused(),
            .stale_handles = client.stale_handles(),
            .buffered_bytes = client.buffered_bytes(),
            .token = copy(client.token())};
}

Result<void> OutputDecoder::decode(const wire::LogLines& lines, LogLines& into) {
    into.missed += lines.missed();
    into.next = lines.next();
    for (const auto* line : elements(lines.lines())) {
        into.lines.push_back({line->number(), time_of(line->time_us()),
                              std::min(static_cast<LogLevel>(line->level()), LogLevel::error),
                              copy(line->source()), copy(line->text())});
    }
    return within_budget();
}

HistoryStats OutputDecoder::decode(const wire::HistoryStats& history) {
    HistoryStats result{.sync = copy(history.sync()),
                        .journal_bytes = history.journal_bytes(),
                        .snapshot_bytes = history.snapshot_bytes(),
                        .snapshots = history.snapshots(),
                        .written_bytes = history.written_bytes(),
                        .bytes_per_second = history.bytes_per_second(),
                        .unsynced_bytes = history.unsynced_bytes(),
                        .oldest_sequence = Sequence{history.oldest_sequence()},
                        .oldest_time = time_of(history.oldest_time_us()),
                        .newest_sequence = Sequence{history.newest_sequence()},
                        .free_bytes = history.free_bytes(),
                        .refuses_writes = history.refuses_writes(),
                        .sample_bytes = history.sample_bytes(),
                        .sample_bytes_per_second = history.sample_bytes_per_second(),
                        .reach = std::chrono::seconds(history.reach_s()),
                        .sample_reach = std::chrono::seconds(history.sample_reach_s()),
                        .retain_age = std::chrono::seconds(history.retain_age_s()),
                        .advice = copy(history.advice())};
    for (const auto* share : elements(history.components())) {
        result.components.push_back({copy(share->name()), share->bytes()});
    }
    for (const auto* share : elements(history.clients())) {
        result.clients.push_back({copy(share->name()), share->bytes()});
    }
    for (const auto* mark : elements(history.marks())) {
        result.marks.push_back({copy(mark->label()), Sequence{mark->sequence()},
                                time_of(mark->time_us()), mark->kept()});
    }
    return result;
}

ReplicationStats OutputDecoder::decode(const wire::ReplicationStats& replication) {
    ReplicationStats result{.leader = copy(replication.leader()),
                            .connected = replication.connected(),
                            .seeding = replication.seeding(),
                            .leader_sequence = Sequence{replication.leader_sequence()},
                            .lag_records = replication.lag_records(),
                            .lag = duration_of<std::chrono::microseconds>(replication.lag_us()),
                            .problem = copy(replication.problem()),
                            .hash_checks = replication.hash_checks(),
                            .checked_sequence = Sequence{replication.checked_sequence()}};
    for (const auto* replica : elements(replication.replicas())) {
        result.replicas.push_back({.connection = replica->connection(),
                                   .address = copy(replica->address()),
                                   .token = copy(replica->token()),
                                   .seeding = replica->seeding(),
                                   .sequence = Sequence{replica->sequence()},
                                   .lag_records = replica->lag_records()});
    }
    return result;
}

Result<void> OutputDecoder::decode(const wire::Moment& moment,
                                   std::shared_ptr<const Moment>& into) {
    Moment result{.sequence = Sequence{moment.sequence()},
                  .time = time_of(moment.time_us()),
                  .client = copy(moment.client()),
                  .client_id = id_of(moment.client_id()),
                  .address = copy(moment.address()),
                  .note = copy(moment.note()),
                  .samples_gone = moment.samples_gone(),
                  .token = copy(moment.token())};
    for (const auto* line : elements(moment.commands())) {
        result.commands.push_back(copy(line));
    }
    into = std::make_shared<const Moment>(std::move(result));
    return within_budget();
}

Result<void> OutputDecoder::decode(const wire::BackupFiles& files, Backup& into) {
    into.sequence = Sequence{files.sequence()};
    for (const auto* file : elements(files.files())) {
        if (!is_plain_name(view(file->name()))) {
            return malformed("a file name that is not plain: " + in_quotes(view(file->name())));
        }
        into.files.push_back({copy(file->name()), file->size()});
    }
    return within_budget();
}

Result<void> OutputDecoder::decode(const wire::Bytes& bytes, std::vector<std::byte>& into) {
    if (const auto data = view(bytes.data()); spend(data.size())) {
        into.insert(into.end(), data.begin(), data.end());
    }
    return within_budget();
}

bool OutputDecoder::spend(std::size_t bytes) {
    overspent_ = overspent_ || bytes > bytes_left_;
    bytes_left_ -= std::min(bytes, bytes_left_);
    return !overspent_;
}

std::string OutputDecoder::copy(const flatbuffers::String* text) {
    return spend(view(text).size()) ? std::string(view(text)) : std::string();
}

Result<void> OutputDecoder::within_budget() const {
    if (overspent_) {
        return malformed("a frame that refers to far more than it holds");
    }
    return {};
}

}  // namespace ecsd::detail
