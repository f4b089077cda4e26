// The part of `OutputDecoder` that copies groups and explanations.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "cpp/replies/output_decoder.hpp"
#include "types/field.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {
namespace {

bool has_heading(const wire::GroupColumn& from, const GroupColumn& column) {
    return view(from.name()) == column.name && from.text() == column.is_text &&
           (column.is_text || static_cast<FieldType>(from.type()) == column.type);
}

bool has_values_for(const wire::GroupColumn& from, std::uint64_t count) {
    const std::size_t bytes = view(from.data()).size();
    const auto& offsets = elements(from.offsets());
    if (const auto marks = elements(from.present()).size(); marks != 0 && marks != count) {
        return false;
    }
    if (!from.text()) {
        const auto size = Field{.type = static_cast<FieldType>(from.type())}.element_size();
        return bytes % size == 0 && bytes / size == count;
    }
    const std::span ends(offsets.data(), offsets.size());
    return ends.empty() ? count == 0 && bytes == 0
                        : ends.size() - 1 == count && ends.front() == 0 && ends.back() == bytes &&
                              std::ranges::is_sorted(ends);
}

}  // namespace

Result<GroupColumn> OutputDecoder::decode_heading(const wire::GroupColumn& from) {
    GroupColumn column{.name = copy(from.name()), .is_text = from.text()};
    if (column.is_text) {
        column.offsets = {0};
        return column;
    }
    column.type = static_cast<FieldType>(from.type());
    const auto* table = from.enumeration();
    if (table != nullptr ? !is_integer(column.type)
                         : !is_primitive(column.type) && column.type != FieldType::handle) {
        return malformed("a column of groups whose type is not valid");
    }
    if (table != nullptr) {
        EnumType type{copy(table->name()), column.type, table->bit_flags()};
        for (const auto* value : elements(table->values())) {
            if (spend(sizeof(EnumValue))) {
                type.values.push_back({copy(value->name()), value->value()});
            }
        }
        column.enumeration = std::make_shared<const EnumType>(std::move(type));
    }
    return column;
}

Result<void> OutputDecoder::append(const wire::GroupColumn& from, std::uint64_t count,
                                   GroupColumn& into) {
    const auto& offsets = elements(from.offsets());
    spend(view(from.data()).size() + offsets.size() * sizeof(std::size_t));
    ECSD_TRY(within_budget());
    if (!has_heading(from, into)) {
        return malformed("groups whose columns change from part to part");
    }
    if (!has_values_for(from, count)) {
        return malformed("a column that does not fit its groups");
    }
    for (flatbuffers::uoffset_t i = 1; into.is_text && i < offsets.size(); ++i) {
        into.offsets.push_back(into.data.size() + offsets[i]);
    }
    into.data += as_text(view(from.data()));
    const auto& marks = elements(from.present());
    into.present.insert(into.present.end(), marks.data(), marks.data() + marks.size());
    into.present.resize(into.present.size() + count - marks.size(), 1);
    return {};
}

Result<void> OutputDecoder::decode(const wire::Groups& groups, std::uint64_t count, Groups& into) {
    const auto& columns = elements(groups.columns());
    const bool is_first = into.columns.empty();
    if (is_first ? columns.size() == 0 || columns.size() > 2 * max_query_terms
                 : columns.size() != into.columns.size()) {
        return malformed("groups with the wrong number of columns");
    }
    for (flatbuffers::uoffset_t i = 0; i < columns.size(); ++i) {
        if (is_first) {
            auto column = decode_heading(*columns[i]);
            ECSD_TRY(column);
            into.columns.push_back(std::move(*column));
        }
        ECSD_TRY(append(*columns[i], count, into.columns[i]));
    }
    return {};
}

Result<void> OutputDecoder::decode(const wire::Explanation& explanation, Explanation& into) {
    into = {{}, explanation.visited(), explanation.matched()};
    for (const auto* step : elements(explanation.steps())) {
        into.steps.push_back(copy(step));
    }
    return within_budget();
}

}  // namespace ecsd::detail
