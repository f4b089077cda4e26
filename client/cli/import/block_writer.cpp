#include "cli/import/block_writer.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/protocol_limits.hpp"

namespace ecsd::cli {

ComponentKey BlockWriter::key_of(const Component& component) {
    return *keys_.try_emplace(&component, component).first;
}

Promised<std::vector<Entity>> BlockWriter::spawn(ImportPlan::Block& block) {
    std::vector<Column> columns;
    columns.reserve(block.columns.size());
    for (auto& values : block.columns) {
        columns.push_back(column_of(values));
    }
    std::vector<std::string_view> names(block.names.empty() ? 0 : block.count);
    for (std::size_t row = 0; row < block.names.size(); ++row) {
        if (block.names[row] != ImportPlan::none) {
            names[row] = plan_.names[block.names[row]].text;
        }
    }
    block.ttls.resize(block.ttls.empty() ? 0 : block.count);
    const auto ttls = block.ttls.empty() ? Ttls{} : Ttls{block.ttls};
    const auto spawned =
        block.recipe == nullptr
            ? batch_.spawn(block.count, columns, names, ttls)
            : batch_.spawn_from(key_of(*block.recipe), block.count, columns, names, ttls);
    for (auto& values : block.columns) {
        push_held_back(spawned.pending(block.count - 1), values);
    }
    std::vector<ComponentKey> tags;
    tags.reserve(block.withheld.size());
    for (const Component* tag : block.withheld) {
        tags.push_back(key_of(*tag));
    }
    if (!tags.empty()) {
        batch_.remove_raw(spawned, tags);
    }
    return spawned;
}

void BlockWriter::set(std::span<const Entity> targets, ImportPlan::Values& values) {
    batch_.set(targets, column_of(values));
    push_held_back(targets.back(), values);
}

Result<void> BlockWriter::stage_if_large() {
    constexpr std::size_t staged_bytes = mebibyte;
    return batch_.unsent_bytes() >= staged_bytes ? batch_.stage() : Result<void>{};
}

/// A collection can be larger than a frame, so the elements of a large one are held back, after
/// the last offset. Only a block's last row can be large.
Column BlockWriter::column_of(ImportPlan::Values& values) {
    const Component& component = *values.component;
    const auto key = key_of(component);
    if (!component.is_variable()) {
        return component.layout ? Column::each(key, values.data) : Column::tag(key);
    }
    const auto last_start = values.offsets.end()[-2];
    if (component.kind == ComponentKind::collection &&
        values.offsets.back() - last_start > plan_.block_bytes) {
        values.offsets.back() = last_start;
    }
    auto column =
        Column::each(key, std::span(values.data).first(values.offsets.back()), values.offsets);
    if (!values.capacities.empty()) {
        return std::move(column).with_capacities(values.capacities);
    }
    return column;
}

/// Leaves the column whole again.
void BlockWriter::push_held_back(Entity entity, ImportPlan::Values& values) {
    if (values.component->kind != ComponentKind::collection) {
        return;
    }
    const std::size_t size = values.component->element.size();
    const auto piece_bytes = std::max(plan_.block_bytes - plan_.block_bytes % size, size);
    auto rest = std::span(values.data).subspan(values.offsets.back());
    while (!rest.empty()) {
        const auto piece = rest.first(std::min(rest.size(), piece_bytes));
        batch_.push_raw(entity, Column::all(key_of(*values.component), piece));
        rest = rest.subspan(piece.size());
    }
    values.offsets.back() = static_cast<std::uint32_t>(values.data.size());
}

}  // namespace ecsd::cli
