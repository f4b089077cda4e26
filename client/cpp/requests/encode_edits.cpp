// The commands that edit collections.

#include "base/failure.hpp"
#include "cpp/access.hpp"
#include "cpp/requests/command_encoder.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {

Result<void> CommandEncoder::encode(const CollectionEdit& edit) {
    note_write();
    return std::visit([this](const auto& arguments) { return encode(arguments); }, edit);
}

Result<void> CommandEncoder::encode(const Push& push) {
    const bool skip = note_skips(push.options.if_unable);
    Cost cost;
    const auto target = TargetPart::of(push.target, resolve_, cost);
    ECSD_TRY(target);
    const auto column = ColumnsPart::of({&push.column, 1}, Holds::elements, resolve_, room(), cost);
    ECSD_TRY(column);
    ECSD_TRY(check_cuts(*target, *column, false));
    return add_pieces(
        cost,
        [&](Run run) {
            const auto elements = column->write(0, run, frame_);
            return wire::CreatePush(frame_.builder(), target->type(), target->write(run, frame_),
                                    elements, limit_of(push.options.keep), skip);
        },
        [&](Run run) { return push_rest(*target, *column, run, push.options); });
}

Result<void> CommandEncoder::check_cuts(const TargetPart& target, const ColumnsPart& columns,
                                        bool skips_by_column) {
    if (columns.has_cuts() && target.depends_on_content()) {
        return failure(ErrorCode::limit_exceeded,
                       "a collection that is larger than a frame is written in steps, which could "
                       "change what the filter matches; give the entities by handle or name");
    }
    if (columns.has_cuts() && skips_by_column) {
        return failure(ErrorCode::limit_exceeded,
                       "a collection that is larger than a frame is written in steps, which cannot "
                       "be skipped along with a field or a fixed_list; set it by itself");
    }
    return {};
}

Result<void> CommandEncoder::push_rest(const TargetPart& target, const ColumnsPart& columns,
                                       Run run, const PushOptions& options) {
    if (!columns.has_cuts() || (run.count == 0 && target.type() != wire::Target::Filter)) {
        return {};
    }
    const Run last = run.count == 0 ? run : Run{run.end() - 1, 1};
    for (const ColumnsPart::Rest& rest : columns.rest_of(last.first)) {
        // The rows of this cost are elements.
        const std::size_t size = rest.component->element.size();
        Cost cost{.rows = rest.elements.size() / size, .continues = true, .row_bytes = size};
        cost.fixed_bytes += Cost::table_bytes + target.bytes_of_one(last.first);
        const auto reference = reference_to(*rest.component);
        ECSD_TRY(add_pieces(cost, [&](Run part) {
            const auto data =
                frame_.add_vector(rest.elements.subspan(part.first * size, part.count * size), 1);
            const auto column = wire::CreateColumn(frame_.builder(), &reference, data, 0, true);
            return wire::CreatePush(frame_.builder(), target.type(), target.write(last, frame_),
                                    column, limit_of(options.keep),
                                    options.if_unable == IfUnable::skip);
        }));
    }
    return {};
}

Result<void> CommandEncoder::encode(const Pop& pop) {
    const bool skip = note_skips(pop.options.if_unable);
    Cost cost;
    const auto target = TargetPart::of(pop.target, resolve_, cost);
    ECSD_TRY(target);
    const auto collection = resolve_(pop.collection, ComponentKind::collection);
    ECSD_TRY(collection);
    command().answer = Answer::kept_rows;
    command().columns.push_back({*collection});
    command().required = 1;
    const auto reference = reference_to(**collection);
    return add_pieces(cost, [&](Run run) {
        return wire::CreatePop(frame_.builder(), target->type(), target->write(run, frame_),
                               &reference, pop.options.count, pop.options.newest, skip);
    });
}

template <class Create>
Result<void> CommandEncoder::encode_numbered(const Target& entities, const ComponentKey& key,
                                             const Numbers& numbers, std::string_view what,
                                             const Create& create) {
    Cost cost;
    const auto target = TargetPart::of(entities, resolve_, cost);
    ECSD_TRY(target);
    const auto collection = resolve_(key, ComponentKind::collection);
    ECSD_TRY(collection);
    const auto list = NumbersPart::of(Access::list(numbers), what, cost);
    ECSD_TRY(list);
    const auto reference = reference_to(**collection);
    return add_pieces(cost, [&](Run run) {
        const auto written = list->write<std::int64_t>(run, frame_);
        return create(frame_.builder(), target->type(), target->write(run, frame_), &reference,
                      written, command().skips);
    });
}

Result<void> CommandEncoder::encode(const Trim& trim) {
    note_skips(trim.if_unable);
    return encode_numbered(trim.target, trim.collection, trim.lengths, "lengths", wire::CreateTrim);
}

Result<void> CommandEncoder::encode(const EraseAt& erase) {
    note_skips(erase.if_unable);
    return encode_numbered(erase.target, erase.collection, erase.indexes, "indexes",
                           wire::CreateEraseAt);
}

template <class Edit, class Create>
Result<void> CommandEncoder::encode_indexed(const Edit& edit, const Create& create) {
    const bool skip = note_skips(edit.if_unable);
    Cost cost;
    const auto target = TargetPart::of(edit.target, resolve_, cost);
    ECSD_TRY(target);
    const auto indexes = NumbersPart::of(Access::list(edit.indexes), "indexes", cost);
    ECSD_TRY(indexes);
    const auto column =
        ColumnsPart::of({&edit.column, 1}, Holds::one_element, resolve_, room(), cost);
    ECSD_TRY(column);
    return add_pieces(cost, [&](Run run) {
        const auto elements = column->write(0, run, frame_);
        const auto places = indexes->template write<std::int64_t>(run, frame_);
        return create(frame_.builder(), target->type(), target->write(run, frame_), elements,
                      places, skip);
    });
}

Result<void> CommandEncoder::encode(const SetAt& set) {
    return encode_indexed(set, wire::CreateSetAt);
}

Result<void> CommandEncoder::encode(const Insert& insert) {
    plan_.need(insert_feature);
    return encode_indexed(insert, wire::CreateInsert);
}

Result<void> CommandEncoder::encode(const EraseValue& erase) {
    const bool skip = note_skips(erase.if_unable);
    Cost cost;
    const auto target = TargetPart::of(erase.target, resolve_, cost);
    ECSD_TRY(target);
    const auto column =
        ColumnsPart::of({&erase.column, 1}, Holds::one_element, resolve_, room(), cost);
    ECSD_TRY(column);
    return add_pieces(cost, [&](Run run) {
        const auto elements = column->write(0, run, frame_);
        return wire::CreateEraseValue(frame_.builder(), target->type(), target->write(run, frame_),
                                      elements, skip);
    });
}

}  // namespace ecsd::detail
