// The commands that change no entity: reads, watches, expectations and the log.

#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/failure.hpp"
#include "cpp/access.hpp"
#include "cpp/requests/command_encoder.hpp"
#include "wire/features.hpp"
#include "wire/write_table.hpp"

namespace ecsd::detail {

PlannedColumn plan_column(const ComponentKey& key, const SharedComponent& component) {
    const auto* const* info = std::get_if<const TypeInfo*>(&Access::source(key));
    return {component, Access::usage(key) && component->document,
            info != nullptr ? (*info)->verify : nullptr};
}

void CommandEncoder::note_rows(const SelectionPart& part, Answer answer) {
    command().answer = answer;
    if (part.selection == nullptr) {
        return;
    }
    command().required = part.required.components().size();
    command().others = part.selection->others;
    const auto note = [&](std::span<const ComponentKey> keys, const ComponentList& list) {
        for (std::size_t i = 0; i < keys.size(); ++i) {
            command().columns.push_back(plan_column(keys[i], list.components()[i]));
        }
    };
    command().columns.reserve(command().required + part.optional.components().size());
    note(part.selection->components, part.required);
    note(part.selection->optional, part.optional);
}

Result<void> CommandEncoder::encode(const Get& get) {
    const bool skip = note_skips(get.if_unable);
    Cost cost;
    const auto target = TargetPart::of(get.target, resolve_, cost);
    ECSD_TRY(target);
    const auto selection = SelectionPart::of(get.selection, resolve_, cost);
    ECSD_TRY(selection);
    note_rows(*selection, get.single ? Answer::kept_rows : Answer::rows);
    if (get.dependents) {
        plan_.need(relations_feature);
        command().adds_dependents = true;
        cost.why_whole = "targets may share their dependents, which would then come twice";
    }
    return add_pieces(cost, [&](Run run) {
        const auto wanted = selection->write(frame_);
        return write_table<wire::CreateGet>(frame_.builder(), target->type(),
                                            target->write(run, frame_), wanted, skip,
                                            get.dependents);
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
    note_rows(*selection, query.explain ? Answer::explanation
                          : counts      ? Answer::count
                                        : Answer::rows);
    const QueryOptions& options = query.options;
    cost.fixed_bytes += options.order_by.size();
    if (query.explain || !options.order_by.empty()) {
        plan_.need(queries_feature);
    }
    return add_pieces(cost, [&](Run /*run*/) {
        const auto wanted = counts ? 0 : selection->write(frame_);
        const auto order = write_text(options.order_by, frame_);
        return wire::CreateQuery(frame_.builder(), filter->write(frame_), wanted, options.offset,
                                 limit_of(options.limit), order, query.explain, !counts);
    });
}

Result<void> CommandEncoder::encode(const AggregateQuery& query) {
    command().answer = query.explain ? Answer::explanation : Answer::groups;
    plan_.need(queries_feature);
    Cost cost;
    const auto filter = FilterPart::of(query.filter, resolve_, cost);
    ECSD_TRY(filter);
    // With a line for each, an error's line says which of them is wrong.
    const std::string by = fmt::format("{}", fmt::join(query.by, ",\n"));
    const std::string aggregates = fmt::format("{}", fmt::join(query.aggregates, ",\n"));
    cost.fixed_bytes += by.size() + aggregates.size();
    return add_pieces(cost, [&](Run /*run*/) {
        const auto keys = write_text(by, frame_);
        const auto values = write_text(aggregates, frame_);
        return wire::CreateAggregate(frame_.builder(), filter->write(frame_), keys, values,
                                     query.explain);
    });
}

Result<void> CommandEncoder::encode(const StartWatch& watch) {
    const WatchOptions& options = watch.options;
    const bool skip = note_skips(options.if_unable);
    command().starts_watch = watch.id;
    Cost cost;
    const auto target = TargetPart::of(watch.target, resolve_, cost);
    ECSD_TRY(target);
    const auto selection = SelectionPart::of(watch.selection, resolve_, cost);
    ECSD_TRY(selection);
    ECSD_TRY(add_parameters(options.params, cost));
    cost.fixed_bytes += options.order_by.size();
    if (!options.order_by.empty()) {
        plan_.need(watch_order_feature);
    }
    const WorldPosition from = options.resume.value_or(WorldPosition{});
    const wire::Position resume{from.epoch, number(from.sequence)};
    // One watch cannot be cut into pieces.
    const Run all{0, cost.rows};
    const Cost whole{.fixed_bytes = cost.bytes_of(all) + Cost::table_bytes,
                     .parameters = cost.parameters};
    return add_pieces(whole, [&](Run /*run*/) {
        const auto wanted = selection->write(frame_);
        const auto order = write_text(options.order_by, frame_);
        return wire::CreateWatch(
            frame_.builder(), watch.id, target->type(), target->write(all, frame_), wanted, skip,
            options.last_values, static_cast<std::uint64_t>(options.interval.count()), watch.window,
            options.resume ? &resume : nullptr, order, limit_of(options.limit));
    });
}

Result<void> CommandEncoder::encode(const Rewatch& rewatch) {
    command().rewatches = rewatch.id;
    plan_.need(rewatch_feature);
    Cost cost;
    ECSD_TRY(add_parameters(rewatch.parameters, cost));
    return add_pieces(
        cost, [&](Run /*run*/) { return wire::CreateRewatch(frame_.builder(), rewatch.id); });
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

Result<void> CommandEncoder::encode(const ExpectValues& expect) {
    command().expects = true;
    plan_.need(expect_values_feature);
    Cost cost;
    const auto target = TargetPart::of(expect.target, resolve_, cost);
    ECSD_TRY(target);
    const auto ranges = RangesPart::of(expect.ranges, resolve_, cost);
    ECSD_TRY(ranges);
    const auto columns =
        ColumnsPart::of(Access::list(expect.columns), Holds::whole_value, resolve_, room(), cost);
    ECSD_TRY(columns);
    if (columns->has_cuts()) {
        return failure(ErrorCode::limit_exceeded,
                       "a collection that is larger than a frame cannot be expected whole; expect "
                       "it a range at a time");
    }
    return add_pieces(cost, [&](Run run) {
        const auto values = columns->write(run, frame_);
        const auto parts = ranges->write(frame_);
        return wire::CreateExpect(frame_.builder(), target->type(), target->write(run, frame_), 0,
                                  values, parts);
    });
}

Result<void> CommandEncoder::encode(const ExpectNames& expect) {
    command().expects = true;
    plan_.need(expect_values_feature);
    Cost cost;
    const auto target = TargetPart::of(expect.target, resolve_, cost);
    ECSD_TRY(target);
    if (!cost.counts_entities) {
        return failure(ErrorCode::invalid_argument,
                       "a filter's matches come in no order, so they cannot take names");
    }
    ECSD_TRY(add_cost_of_names(expect.names, cost));
    return add_pieces(cost, [&](Run run) {
        const auto names = write(expect.names, run, frame_);
        return wire::CreateExpect(frame_.builder(), target->type(), target->write(run, frame_), 0,
                                  0, 0, names);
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

}  // namespace ecsd::detail
