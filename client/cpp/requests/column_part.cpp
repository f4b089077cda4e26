#include "cpp/requests/column_part.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/failure.hpp"
#include "types/field.hpp"
#include "wire/write_table.hpp"

namespace ecsd::detail {
namespace {

/// A `fixed_list` takes all of its elements or none, which several pushes cannot promise.
bool can_be_cut(const CheckedColumn& column) {
    return !column.value_bytes && column.component->kind == ComponentKind::collection &&
           !column.component->is(CollectionKind::fixed_list);
}

}  // namespace

Result<ColumnsPart> ColumnsPart::of(std::span<const Column> columns, Holds holds,
                                    const Resolver& resolve, std::size_t room, Cost& cost) {
    ColumnsPart part;
    part.room_ = room;
    for (const Column& column : columns) {
        auto checked = CheckedColumn::of(column, holds, resolve, cost);
        ECSD_TRY(checked);
        part.columns_.push_back(std::move(*checked));
    }
    part.add_cost(cost);
    return part;
}

void ColumnsPart::add_cost(Cost& cost) {
    std::size_t uniform_elements = 0;
    for (const CheckedColumn& column : columns_) {
        cost.fixed_bytes += Cost::table_bytes + column.data->field.size();
        if (column.data->uniform) {
            (can_be_cut(column) ? uniform_elements : cost.fixed_bytes) += sent(column, 0).size();
        } else if (column.value_bytes) {
            cost.row_bytes += *column.value_bytes;
        } else {
            cost.fixed_bytes += Cost::table_bytes;
            cost.row_bytes += sizeof(std::uint32_t);
            cost.extra_bytes.resize(cost.rows);
        }
    }
    cuts_uniform_ = uniform_elements != 0 &&
                    cost.fixed_bytes + uniform_elements + cost.widest_row_bytes() > room_;
    cost.fixed_bytes += cuts_uniform_ ? 0 : uniform_elements;

    for (std::size_t row = 0; row < cost.extra_bytes.size(); ++row) {
        std::size_t& extra = cost.extra_bytes[row];
        std::size_t elements = 0;
        for (const CheckedColumn& column : columns_) {
            if (!column.data->uniform && !column.value_bytes) {
                (can_be_cut(column) ? elements : extra) += sent(column, row).size();
            }
        }
        if (elements != 0 && cost.fixed_bytes + cost.row_bytes + extra + elements > room_) {
            cut_rows_.push_back(row);
        } else {
            extra += elements;
        }
    }
    // The pushes must come before a later mention of the same entity.
    cost.last_rows = cut_rows_;
    if (cuts_uniform_) {
        cost.last_rows.resize(cost.rows);
        std::iota(cost.last_rows.begin(), cost.last_rows.end(), std::size_t{0});
    }
}

bool ColumnsPart::is_cut(const CheckedColumn& column, std::size_t row) const {
    return has_cuts() && can_be_cut(column) &&
           (column.data->uniform ? cuts_uniform_ : std::ranges::binary_search(cut_rows_, row));
}

Bytes ColumnsPart::sent(const CheckedColumn& column, std::size_t row) const {
    const Bytes value = is_cut(column, row) ? Bytes() : column.value(row);
    const Component& component = *column.component;
    if (value.size() > room_ / 2 && component.is(CollectionKind::fixed_list)) {
        // One element too many has the same effect as any more.
        const auto too_many = (std::size_t{component.capacity} + 1) * component.element.size();
        return value.last(std::min(value.size(), too_many));
    }
    return value;
}

std::vector<ColumnsPart::Rest> ColumnsPart::rest_of(std::size_t row) const {
    std::vector<Rest> rest;
    for (const CheckedColumn& column : columns_) {
        // A later column wins.
        std::erase_if(rest,
                      [&](const Rest& old) { return old.component->id == column.component->id; });
        if (is_cut(column, row) && !column.value(row).empty()) {
            rest.push_back({column.component.get(), column.value(row)});
        }
    }
    return rest;
}

bool ColumnsPart::can_be_unable() const {
    return std::ranges::any_of(columns_, [](const CheckedColumn& column) {
        return !column.data->field.empty() || column.component->is(CollectionKind::fixed_list);
    });
}

flatbuffers::uoffset_t ColumnsPart::write_values(const CheckedColumn& column, Run run,
                                                 RequestFrameBuilder& frame) const {
    const auto in_one = [&](Bytes bytes) { return bytes.empty() ? 0 : frame.add_vector(bytes, 1); };
    const ColumnData& data = *column.data;
    if (data.uniform) {
        return in_one(sent(column, 0));
    }
    if (const auto size = column.value_bytes) {
        return in_one(data.each.subspan(run.first * *size, run.count * *size));
    }
    std::size_t bytes = 0;
    for (auto row = run.first; row < run.end(); ++row) {
        bytes += sent(column, row).size();
    }
    if (const auto& offsets = data.offsets;
        bytes != 0 && offsets && (*offsets)[run.end()] - (*offsets)[run.first] == bytes) {
        return in_one(data.each.subspan((*offsets)[run.first], bytes));
    }
    std::byte* next = nullptr;
    const auto vector = frame.frame().add_vector(bytes, 1, sizeof(std::uint64_t), next);
    for (auto row = run.first; row < run.end(); ++row) {
        next = std::ranges::copy(sent(column, row), next).out;
    }
    return vector;
}

Offset<wire::Column> ColumnsPart::write(std::size_t index, Run run,
                                        RequestFrameBuilder& frame) const {
    const CheckedColumn& column = columns_[index];
    const auto values = write_values(column, run, frame);
    const auto offsets =
        column.data->uniform || column.value_bytes
            ? 0
            : write_offsets(run, frame, [&](std::size_t row) { return sent(column, row).size(); });
    const auto capacities =
        column.capacities ? column.capacities->write<std::uint32_t>(run, frame) : 0;
    const auto reference = reference_to(*column.component);
    return write_table<wire::CreateColumn>(frame.builder(), &reference, values,
                                           write_text(column.data->field, frame),
                                           column.data->uniform, 0U, offsets, capacities);
}

Offset<flatbuffers::Vector<Offset<wire::Column>>> ColumnsPart::write(
    Run run, RequestFrameBuilder& frame) const {
    SmallList<Offset<wire::Column>, 4> tables;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        tables.push_back(write(column, run, frame));
    }
    return frame.builder().CreateVector(tables.data(), tables.size());
}

}  // namespace ecsd::detail
