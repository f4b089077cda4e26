#include "world.hpp"

#include <utility>

namespace ecsd::world {

World::World(std::pmr::memory_resource* memory)
    : memory_(memory),
      directory_{.entities = HandlePool<Location, EntityTag>(memory)},
      sparse_(memory),
      names_(memory) {}

const std::byte* World::value(std::uint32_t slot, ComponentId component) const noexcept {
    if (const auto* column = sparse_.find(component)) {
        const auto row = column->row_of(slot);
        return row && column->values() != nullptr ? column->values()->at(*row) : nullptr;
    }
    const Run run = row_of(slot);
    const auto* column = ColumnFinder(*this, component).in(*run.table);
    return column != nullptr ? column->at(run.row) : nullptr;
}

std::size_t World::memory_bytes() const noexcept {
    std::size_t bytes = entities().memory_bytes() + directory_.pages.memory_bytes() +
                        sparse_.memory_bytes() + names_.memory_bytes();
    tables_.for_each([&](std::uint32_t, const auto& table) { bytes += table->memory_bytes(); });
    for (const auto& holders : holders_) {
        bytes += holders.memory_bytes();
    }
    return bytes;
}

Result<Catalog::Definition> World::define(Component component) {
    if (holders_.size() == catalog_.size()) {
        holders_.emplace_back(memory_);
    }
    auto definition = catalog_.define(std::move(component));
    if (definition && definition->added) {
        try {
            sparse_.define(*definition->component);
        } catch (...) {
            catalog_.undo_define();
            throw;
        }
    }
    return definition;
}

void World::undo_define() noexcept {
    sparse_.undefine(static_cast<ComponentId>(catalog_.size() - 1));
    catalog_.undo_define();
}

Table* World::find_table(const BitSet& mask) const noexcept {
    const auto* found = by_mask_.find(mask);
    return found != nullptr ? *found : nullptr;
}

Table& World::add_table(const BitSet& mask) {
    const auto id = tables_.insert(std::make_unique<Table>(mask, catalog_, directory_, memory_));
    Table& table = *tables_[id];
    table.id = id;
    table.serial = next_serial_++;
    try {
        by_mask_.try_emplace(mask, &table);
        mask.for_each([&](std::size_t bit) { holders_[bit].try_emplace(id, Holder{&table}); });
        for (auto& member : table.members()) {
            holders_[index_of(member.component)].find(id)->column = &member.column;
        }
        touch(table);
    } catch (...) {
        drop_table(table);
        throw;
    }
    return table;
}

void World::drop_table(Table& table) noexcept {
    by_mask_.erase(table.mask());
    table.mask().for_each([&](std::size_t bit) {
        holders_[bit].erase(table.id);
        holders_[bit].shrink_to_fit();
    });
    tables_.release(table.id);
}

void World::release_spare() noexcept {
    for (Table* table : touched_) {
        table->touched = false;
        if (table->size() == 0) {
            drop_table(*table);
        } else {
            table->shrink_to_fit();
        }
    }
    touched_.clear();
    directory_.entities.shrink_to_fit();
    sparse_.release_spare();
    names_.release_spare();
}

void World::validate() const {
    std::size_t rows = 0;
    std::size_t memberships = 0;
    tables_.for_each([&](std::uint32_t id, const auto& table) {
        table->validate();
        invariant(table->id == id && find_table(table->mask()) == table.get(),
                  "a table is found by its id and by its mask");
        table->mask().for_each([&](std::size_t bit) {
            invariant(holders_[bit].contains(id), "a component knows its tables");
            ++memberships;
        });
        rows += table->size();
    });
    invariant(rows == entities().size(), "each entity has one row");
    invariant(by_mask_.size() == tables_.size(), "no mask outlives its table");
    for (const auto& holders : holders_) {
        memberships -= holders.size();
    }
    invariant(memberships == 0, "no component lists a table that has gone");

    const auto is_live = [&](std::uint32_t slot) { return entities().generation(slot) % 2 == 1; };
    sparse_.validate();
    for (std::uint32_t id = 0; id < catalog_.size(); ++id) {
        const auto* column = sparse_.find(ComponentId{id});
        invariant(column == nullptr || std::ranges::all_of(column->slots(), is_live),
                  "only live entities have sparse components");
    }
    for (const auto slot : names_.slots()) {
        invariant(is_live(slot) && names_.find(names_.of(slot)) == slot,
                  "a name leads to its live entity");
    }
}

}  // namespace ecsd::world
