#include "notation/value_commands.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

namespace ecsd::cli {
namespace {

bool edits_elements(const ValueOperand& operand) {
    return operand.effect != ValueOperand::Effect::set;
}

Column column_of(const ValueOperand& operand) {
    const auto& [component, bytes, capacity] = operand.value;
    auto column = Column::all(*component, bytes, operand.path);
    if (capacity != 0) {
        return std::move(column).with_capacities(capacity);
    }
    return column;
}

}  // namespace

void gather_sets(std::vector<ValueOperand>& values) {
    std::vector<ValueOperand> sets;
    std::vector<ValueOperand> rest;
    std::set<const Component*> edited;
    for (ValueOperand& operand : values) {
        if (edits_elements(operand)) {
            edited.insert(operand.value.component);
        }
        (edited.contains(operand.value.component) ? rest : sets).push_back(std::move(operand));
    }
    std::ranges::move(rest, std::back_inserter(sets));
    values = std::move(sets);
}

std::vector<Column> take_columns(std::span<const ValueOperand>& values) {
    std::vector<Column> columns;
    for (; !values.empty() && !edits_elements(values.front()); values = values.subspan(1)) {
        columns.push_back(column_of(values.front()));
    }
    return columns;
}

Promised<Applied> add_next(Batch& batch, const Target& target,
                           std::span<const ValueOperand>& values, IfUnable unable) {
    const auto& next = values.front();
    if (!edits_elements(next)) {
        return batch.set(target, take_columns(values), unable);
    }
    values = values.subspan(1);
    switch (next.effect) {
        case ValueOperand::Effect::push:
            return batch.push_raw(target, column_of(next), {.if_unable = unable});
        case ValueOperand::Effect::erase:
            return batch.erase_value_raw(target, column_of(next), unable);
        default:
            return batch.set_at_raw(target, next.index, column_of(next), unable);
    }
}

}  // namespace ecsd::cli
