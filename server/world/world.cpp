#include "world/world.hpp"

#include <algorithm>
#include <utility>

#include "base/raw_bytes.hpp"

namespace ecsd::world {

World::World(std::pmr::memory_resource* memory)
    : memory_(memory),
      collections_(memory),
      directory_{.entities = HandlePool<Location, EntityTag>(memory)},
      sparse_(memory),
      names_(memory) {}

const std::byte* World::cell(std::uint32_t slot, ComponentId component) const noexcept {
    if (const auto* column = sparse_.find(component)) {
        const auto row = column->row_of(slot);
        return row && column->values() != nullptr ? column->values()->at(*row) : nullptr;
    }
    const Run run = row_of(slot);
    const auto* column = ColumnFinder(*this, component).in(*run.table);
    return column != nullptr ? column->at(run.row) : nullptr;
}

std::string_view World::text_in(const std::byte* cell, ComponentId component) const noexcept {
    const auto bytes = collections_.elements(shape(component), cell);
    return bytes.size() > 0 ? as_text({bytes.at(0), bytes.size()}) : std::string_view{};
}

void World::for_each_cells(ComponentId component,
                           const std::function<void(const CellRun&)>& visit) const {
    const auto visit_column = [&](const Column& column, auto slots_from) {
        for_each_piece(0, column.size(), [&](std::uint32_t row, std::uint32_t rows, std::uint32_t) {
            visit({{slots_from(row), rows}, column.at(row), column.value_bytes()});
        });
    };
    if (const auto* members = sparse_.find(component)) {
        visit_column(*members->values(), [&](std::uint32_t row) { return &members->slots()[row]; });
    }
    for (const Holder& holder : holders(component).values()) {
        visit_column(*holder.column, [&](std::uint32_t row) { return holder.table->slots(row); });
    }
}

void World::read(std::uint32_t slot, const Component& component, OwnedValue& value) const {
    const Shape& form = shape(component.id);
    const std::byte* bytes = cell(slot, component.id);
    value.component = &component;
    value.capacity =
        form.storage == Shape::Storage::array_ring ? CollectionStore::length_of(form, bytes) : 0;
    if (!form.is_variable()) {
        value.bytes.assign(bytes, bytes + form.cell_bytes);
        return;
    }
    const auto elements = collections_.elements(form, bytes);
    value.bytes.resize(elements.size_bytes());
    elements.read(0, elements.size(), value.bytes.data());
}

std::size_t World::count(ComponentId component) const noexcept {
    const auto* column = sparse_.find(component);
    std::size_t total = column != nullptr ? column->size() : 0;
    for (const Holder& holder : holders(component).values()) {
        total += holder.table->size();
    }
    return total;
}

std::vector<Entity> World::owners(ComponentId component) const {
    std::vector<Entity> found(count(component));
    list_owners(component, found.data());
    return found;
}

void World::list_owners(ComponentId component, Entity* out) const {
    if (const auto* column = sparse_.find(component)) {
        for (const auto slot : column->slots()) {
            *out++ = entities().handle_at(slot);
        }
    }
    std::vector<Table*> tables;
    for (const Holder& holder : holders(component).values()) {
        tables.push_back(holder.table);
    }
    std::ranges::sort(tables, {}, &Table::serial);
    for (Table* table : tables) {
        for_each_piece(0, table->size(), [&](std::uint32_t row, std::uint32_t rows, std::uint32_t) {
            handles_of(Run{table, row, rows}, out);
            out += rows;
        });
    }
}

std::size_t World::memory_bytes() const noexcept {
    std::size_t bytes = entities().memory_bytes() + directory_.pages.memory_bytes() +
                        sparse_.memory_bytes() + names_.memory_bytes() + deadlines_.memory_bytes() +
                        collections_.memory_bytes() + indexes_.memory_bytes();
    tables_.for_each([&](std::uint32_t, const auto& table) { bytes += table->memory_bytes(); });
    for (const auto& holders : holders_) {
        bytes += holders.memory_bytes();
    }
    return bytes;
}

void World::add_storage(const Component& component) {
    collections_.define(component);
    while (holders_.size() <= index_of(component.id)) {
        holders_.emplace_back(memory_);
    }
    if (component.sparse) {
        sparse_.define(component.id, shape(component.id).cell_bytes);
    }
}

void World::undo_define() noexcept {
    sparse_.undefine(static_cast<ComponentId>(catalog_.id_bound() - 1));
    catalog_.undo_define();
}

void World::drop_storage(const Catalog& catalog) noexcept {
    for (std::uint32_t index = 0; index < catalog.id_bound(); ++index) {
        if (!catalog_.contains(ComponentId{index})) {
            sparse_.undefine(ComponentId{index});
        }
    }
}

Table* World::find_table(const BitSet& mask) const noexcept {
    const auto* found = by_mask_.find(mask);
    return found != nullptr ? *found : nullptr;
}

Table& World::add_table(const BitSet& mask) {
    const auto id =
        tables_.insert(std::make_unique<Table>(mask, collections_, directory_, memory_));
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
    deadlines_.release_spare();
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

    sparse_.validate();
    std::size_t blocks = 0;
    for (std::uint32_t index = 0; index < holders_.size(); ++index) {
        const ComponentId id{index};
        const auto* column = sparse_.find(id);
        invariant(column == nullptr ||
                      std::ranges::all_of(column->slots(),
                                          [&](std::uint32_t slot) { return is_live(slot); }),
                  "only live entities have sparse components");
        invariant(catalog_.contains(id) || count(id) == 0, "only what is defined has values");
        for (const Entity owner : shape(id).refers() ? owners(id) : std::vector<Entity>{}) {
            blocks += load<BlockRef>(cell(owner.slot, id)) != BlockRef::none ? 1 : 0;
        }
    }
    invariant(blocks == collections_.block_count(), "each block belongs to one cell");
    for (std::size_t place = 0; place < deadlines_.size(); ++place) {
        const auto slot = deadlines_.slot_at(place);
        invariant(is_live(slot) && deadlines_.of(slot) != no_deadline,
                  "only live entities have deadlines");
    }
    for (const auto slot : names_.slots()) {
        invariant(is_live(slot) && names_.find(names_.of(slot)) == slot,
                  "a name leads to its live entity");
    }
    indexes_.validate();
}

}  // namespace ecsd::world
