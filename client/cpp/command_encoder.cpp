#include "command_encoder.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "description.hpp"
#include "description_codec.hpp"
#include "failure.hpp"
#include "protocol_limits.hpp"
#include "text.hpp"

namespace ecsd::detail {
namespace {

/// Small enough that the server takes in one frame while the next is built.
constexpr std::size_t preferred_frame_bytes = 512 * kibibyte;

/// On the wire, -1 is no limit.
std::int64_t limit_of(std::optional<std::uint64_t> limit) {
    return limit && std::in_range<std::int64_t>(*limit) ? static_cast<std::int64_t>(*limit) : -1;
}

std::size_t encoded_bytes_at_most(const Component& component) {
    flatbuffers::FlatBufferBuilder builder;
    encode_description(builder, component);
    // Its padding depends on where in a frame it starts.
    return builder.GetSize() + builder.GetSize() / 4 + Cost::table_bytes;
}

Result<void> add_cost_of_names(const Names& names, Cost& cost) {
    if (names.size() != cost.rows) {
        return failure(ErrorCode::invalid_argument, "there are {} names for {} entities",
                       names.size(), cost.rows);
    }
    add_cost(names, cost);
    return {};
}

}  // namespace

CommandEncoder::CommandEncoder(RequestFrameBuilder& frame, RequestPlan& plan, std::size_t max_frame,
                               Resolver resolve, Sink sink)
    : frame_(frame),
      plan_(plan),
      max_frame_(max_frame),
      resolve_(std::move(resolve)),
      sink_(std::move(sink)) {}

Result<void> CommandEncoder::add(const Action& action) {
    plan_.commands.emplace_back();
    targets_written_ = 0;
    return std::visit([this](const auto& arguments) { return encode(arguments); }, action);
}

template <class Write>
Result<void> CommandEncoder::add_pieces(const Cost& cost, const Write& write) {
    std::size_t first = 0;
    do {
        const auto run = begin_piece(cost, first);
        ECSD_TRY(run);
        frame_.add_command(write(*run));
        first += run->count;
    } while (first < cost.rows);
    return {};
}

Result<Run> CommandEncoder::begin_piece(const Cost& cost, std::size_t first) {
    const auto whole = cost.bytes_of({first, first == 0 ? cost.rows : 0});
    const auto preferred = std::min(max_frame_, preferred_frame_bytes);
    if (!frame_.empty() && (first != 0 || frame_.size() + whole > preferred)) {
        ECSD_TRY(sink_(frame_.finish(true)));
    }
    const auto used = frame_.size() + cost.fixed_bytes;
    if (first == 0 && used + cost.widest_row_bytes() > max_frame_) {
        return failure(ErrorCode::limit_exceeded,
                       "a command needs {} in one piece, but the server takes frames of up to {}",
                       byte_size(used + cost.widest_row_bytes()), byte_size(max_frame_));
    }
    const auto room = max_frame_ - used;
    Run run = cost.run_within(first, cost.cut_reluctantly ? room : std::min(room, preferred));
    run.count = std::max(run.count, std::min<std::size_t>(1, cost.rows - first));

    frame_.frame().reserve(cost.bytes_of(run) + Cost::table_bytes);
    plan_.pieces.push_back({static_cast<std::uint32_t>(plan_.commands.size() - 1), targets_written_,
                            cost.counts_entities ? std::optional(run.count) : std::nullopt});
    targets_written_ += run.count;
    return run;
}

void CommandEncoder::note_write() {
    command().writes = true;
    plan_.repeat = Repeat::by_receipt;
}

void CommandEncoder::note_history(Answer answer, std::string_view feature, Repeat repeat) {
    command().answer = answer;
    plan_.feature = feature;
    plan_.repeat = repeat;
}

bool CommandEncoder::note_skips(IfUnable if_unable) {
    command().skips = if_unable == IfUnable::skip;
    return command().skips;
}

void CommandEncoder::note_rows(const SelectionPart& selection, Answer answer) {
    command().answer = answer;
    command().required = selection.required.components().size();
    command().others = selection.others;
    for (const auto list : {selection.required.components(), selection.optional.components()}) {
        command().columns.insert(command().columns.end(), list.begin(), list.end());
    }
}

Result<void> CommandEncoder::encode(const Define& define) {
    note_write();
    command().answer = Answer::descriptions;
    Cost cost{.rows = define.components.size()};
    for (const Component& component : define.components) {
        ECSD_TRY(check_description(component));
        cost.extra_bytes.push_back(encoded_bytes_at_most(component));
    }
    return add_pieces(cost, [&](Run run) {
        std::vector<Offset<wire::Component>> tables;
        for (const Component& component : define.components.subspan(run.first, run.count)) {
            tables.push_back(encode_description(frame_.builder(), component));
        }
        return wire::CreateDefineDirect(frame_.builder(), &tables);
    });
}

Result<void> CommandEncoder::encode(const Migrate& /*action*/) {
    return failure(ErrorCode::unsupported_feature, "this client cannot encode that yet");
}

Result<void> CommandEncoder::encode(const SetTtl& /*action*/) {
    return failure(ErrorCode::unsupported_feature, "this client cannot encode that yet");
}

Result<void> CommandEncoder::encode(const CollectionEdit& /*action*/) {
    return failure(ErrorCode::unsupported_feature, "this client cannot encode that yet");
}

Result<void> CommandEncoder::encode(const Describe& describe) {
    command().answer = Answer::descriptions;
    Cost cost{.rows = describe.names.size()};
    add_cost(describe.names, cost);
    return add_pieces(cost, [&](Run run) {
        return wire::CreateDescribe(frame_.builder(),
                                    run.count == 0 ? 0 : write(describe.names, run, frame_));
    });
}

Result<void> CommandEncoder::encode(const Spawn& spawn) {
    note_write();
    command().answer = Answer::kept_rows;
    if (spawn.count > std::numeric_limits<std::uint32_t>::max() - spawned_) {
        return failure(ErrorCode::limit_exceeded, "no request can spawn {} more entities",
                       spawn.count);
    }
    Cost cost{.rows = spawn.count, .counts_entities = true};
    const bool named = spawn.names.size() != 0;
    if (named) {
        ECSD_TRY(add_cost_of_names(spawn.names, cost));
    }
    const auto columns = ColumnsPart::of(spawn.columns, resolve_, cost);
    ECSD_TRY(columns);
    spawned_ += static_cast<std::uint32_t>(spawn.count);
    return add_pieces(cost, [&](Run run) {
        const auto values = columns->write(run, frame_);
        return wire::CreateSpawn(frame_.builder(), static_cast<std::uint32_t>(run.count), values,
                                 named ? write(spawn.names, run, frame_) : 0);
    });
}

// A target can be repeated only within one piece, so this is cut reluctantly.
Result<void> CommandEncoder::encode(const Despawn& despawn) {
    note_write();
    const bool skip = note_skips(despawn.if_unable);
    Cost cost;
    const auto target = TargetPart::of(despawn.target, resolve_, cost);
    ECSD_TRY(target);
    cost.cut_reluctantly = true;
    return add_pieces(cost, [&](Run run) {
        return wire::CreateDespawn(frame_.builder(), target->type(), target->write(run, frame_),
                                   skip);
    });
}

Result<void> CommandEncoder::encode(const Set& set) {
    note_write();
    const bool skip = note_skips(set.if_unable);
    Cost cost;
    const auto target = TargetPart::of(set.target, resolve_, cost);
    ECSD_TRY(target);
    const auto columns = ColumnsPart::of(set.columns, resolve_, cost);
    ECSD_TRY(columns);
    return add_pieces(cost, [&](Run run) {
        const auto values = columns->write(run, frame_);
        return wire::CreateSet(frame_.builder(), target->type(), target->write(run, frame_), values,
                               skip);
    });
}

// Every chunk has the same components, so what is wrong with any is found at the first.
Result<void> CommandEncoder::encode(const WriteBack& write_back) {
    if (write_back.chunks.empty()) {
        return encode(Set{std::span<const Entity>{}, Columns{}, write_back.if_unable});
    }
    for (const Chunk& chunk : write_back.chunks) {
        std::vector<Column> columns;
        for (const auto& source : write_back.sources) {
            columns.push_back(Column::each(source.component, chunk.columns[source.column].data));
        }
        ECSD_TRY(encode(Set{chunk.entities, std::move(columns), write_back.if_unable}));
    }
    return {};
}

Result<void> CommandEncoder::encode(const Remove& remove) {
    note_write();
    const bool skip = note_skips(remove.if_unable);
    Cost cost;
    const auto target = TargetPart::of(remove.target, resolve_, cost);
    ECSD_TRY(target);
    const auto components = ComponentList::of(remove.components, resolve_, cost);
    ECSD_TRY(components);
    return add_pieces(cost, [&](Run run) {
        const auto list = components->write(frame_);
        return wire::CreateRemove(frame_.builder(), target->type(), target->write(run, frame_),
                                  list, skip);
    });
}

// Entities can trade names only within one piece, so this is cut reluctantly.
Result<void> CommandEncoder::encode(const Rename& rename) {
    note_write();
    const bool skip = note_skips(rename.if_unable);
    Cost cost;
    const auto target = TargetPart::of(rename.target, resolve_, cost);
    ECSD_TRY(target);
    if (!cost.counts_entities) {
        return failure(ErrorCode::invalid_argument,
                       "a filter's matches come in no order, so they cannot take names");
    }
    ECSD_TRY(add_cost_of_names(rename.names, cost));
    cost.cut_reluctantly = true;
    return add_pieces(cost, [&](Run run) {
        const auto names = write(rename.names, run, frame_);
        return wire::CreateRename(frame_.builder(), target->type(), target->write(run, frame_),
                                  names, skip);
    });
}

Result<void> CommandEncoder::encode(const Get& get) {
    const bool skip = note_skips(get.if_unable);
    Cost cost;
    const auto target = TargetPart::of(get.target, resolve_, cost);
    ECSD_TRY(target);
    const auto selection = SelectionPart::of(get.selection, resolve_, cost);
    ECSD_TRY(selection);
    note_rows(*selection, get.single ? Answer::kept_rows : Answer::rows);
    return add_pieces(cost, [&](Run run) {
        const auto wanted = selection->write(frame_);
        return wire::CreateGet(frame_.builder(), target->type(), target->write(run, frame_), wanted,
                               skip);
    });
}

Result<void> CommandEncoder::encode(const Query& query) {
    Cost cost;
    const auto filter = FilterPart::of(query.filter, resolve_, cost);
    ECSD_TRY(filter);
    const bool counts = query.selection == nullptr;
    const auto selection =
        counts ? SelectionPart{} : SelectionPart::of(*query.selection, resolve_, cost);
    ECSD_TRY(selection);
    note_rows(*selection, counts ? Answer::count : Answer::rows);
    return add_pieces(cost, [&](Run /*run*/) {
        const auto wanted = counts ? 0 : selection->write(frame_);
        return wire::CreateQuery(frame_.builder(), filter->write(frame_), wanted, query.page.offset,
                                 limit_of(query.page.limit));
    });
}

Result<void> CommandEncoder::encode(const Expect& expect) {
    command().expects = true;
    Cost cost;
    const auto target = TargetPart::of(expect.target, resolve_, cost);
    ECSD_TRY(target);
    const auto filter = FilterPart::of(expect.filter, resolve_, cost);
    ECSD_TRY(filter);
    return add_pieces(cost, [&](Run run) {
        const auto test = filter->write(frame_);
        return wire::CreateExpect(frame_.builder(), target->type(), target->write(run, frame_),
                                  test);
    });
}

Result<void> CommandEncoder::encode(const ExpectCount& expect) {
    command().expects = true;
    Cost cost;
    const auto filter = FilterPart::of(expect.filter, resolve_, cost);
    ECSD_TRY(filter);
    return add_pieces(cost, [&](Run /*run*/) {
        return wire::CreateExpectCount(frame_.builder(), filter->write(frame_),
                                       expect.range.at_least, limit_of(expect.range.at_most));
    });
}

Result<void> CommandEncoder::encode(const Hash& /*hash*/) {
    command().answer = Answer::digest;
    return add_pieces({}, [&](Run /*run*/) { return wire::CreateHash(frame_.builder()); });
}

Result<void> CommandEncoder::encode(const Stats& /*stats*/) {
    command().answer = Answer::statistics;
    return add_pieces({}, [&](Run /*run*/) { return wire::CreateStats(frame_.builder()); });
}

Result<void> CommandEncoder::encode(const LogQuery& lines) {
    command().answer = Answer::log_lines;
    command().follows = lines.follow ? std::optional(lines.level) : std::nullopt;
    return add_pieces({}, [&](Run /*run*/) {
        return wire::CreateReadLog(frame_.builder(), lines.first, limit_of(lines.tail),
                                   static_cast<wire::LogLevel>(lines.level), lines.follow);
    });
}

Result<void> CommandEncoder::encode(const WriteLog& line) {
    Cost cost;
    cost.fixed_bytes += line.text.size();
    return add_pieces(cost, [&](Run /*run*/) {
        return wire::CreateWriteLog(frame_.builder(), static_cast<wire::LogLevel>(line.level),
                                    write_text(line.text, frame_));
    });
}

Result<void> CommandEncoder::encode(const HistoryAction& action) {
    return std::visit([this](const auto& arguments) { return encode(arguments); }, action);
}

Result<void> CommandEncoder::encode(const Snapshot& /*snapshot*/) {
    note_history(Answer::moment, journal_feature, Repeat::freely);
    return add_pieces({}, [&](Run /*run*/) { return wire::CreateSnapshot(frame_.builder()); });
}

Result<void> CommandEncoder::encode(const Mark& mark) {
    note_history(Answer::moment, journal_feature, Repeat::never);
    Cost cost;
    cost.fixed_bytes += mark.label.size();
    return add_pieces(cost, [&](Run /*run*/) {
        return wire::CreateMark(frame_.builder(), write_text(mark.label, frame_), mark.keep);
    });
}

Result<void> CommandEncoder::encode(const BeginBackup& /*backup*/) {
    note_history(Answer::files, journal_feature, Repeat::freely);
    return add_pieces({}, [&](Run /*run*/) { return wire::CreateBackup(frame_.builder()); });
}

Result<void> CommandEncoder::encode(const ReadBackup& read) {
    note_history(Answer::bytes, journal_feature, Repeat::freely);
    return add_pieces({}, [&](Run /*run*/) {
        return wire::CreateReadBackup(frame_.builder(), read.file, read.offset);
    });
}

Result<void> CommandEncoder::encode(const Seek& seek) {
    note_history(Answer::moment, replay_feature, Repeat::freely);
    Cost cost;
    cost.fixed_bytes += seek.moment.size();
    return add_pieces(cost, [&](Run /*run*/) {
        return wire::CreateSeek(frame_.builder(), write_text(seek.moment, frame_));
    });
}

Result<void> CommandEncoder::encode(const Step& step) {
    note_history(Answer::moment, replay_feature, Repeat::never);
    return add_pieces({},
                      [&](Run /*run*/) { return wire::CreateStep(frame_.builder(), step.count); });
}

}  // namespace ecsd::detail
