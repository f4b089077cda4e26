#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/free_list.hpp>
#include <ecsd/sparse_set.hpp>

#include "types/catalog.hpp"
#include "values/component_value.hpp"
#include "world/indexes/indexes.hpp"
#include "world/storage/collection_store.hpp"
#include "world/storage/deadlines.hpp"
#include "world/storage/names.hpp"
#include "world/storage/sparse_store.hpp"
#include "world/storage/table.hpp"

namespace ecsd::world {

/// A table that has a component, and that component's column, which is null for a tag.
struct Holder {
    Table* table;
    Column* column;
};

/// Entities and their components. Anyone may read it; only a `Transaction` changes it, and any
/// change invalidates runs and pointers. A `Compactor` invalidates pointers, but not runs.
class World {
public:
    /// `memory` must outlive the world.
    explicit World(std::pmr::memory_resource* memory);
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    std::pmr::memory_resource* memory() const noexcept { return memory_; }
    const Catalog& catalog() const noexcept { return catalog_; }
    const HandlePool<Location, EntityTag>& entities() const noexcept { return directory_.entities; }
    const SparseStore& sparse() const noexcept { return sparse_; }
    const Names& names() const noexcept { return names_; }
    const Deadlines& deadlines() const noexcept { return deadlines_; }
    const CollectionStore& collections() const noexcept { return collections_; }
    const Shape& shape(ComponentId component) const noexcept {
        return collections_.shape(component);
    }

    /// Even a reader may build them, since they hold nothing of their own.
    Indexes& indexes() const noexcept { return indexes_; }

    /// Between transactions none of them is empty.
    const FreeList<std::unique_ptr<Table>>& tables() const noexcept { return tables_; }

    /// The tables that have a component, by their ids. None, if it is sparse.
    const SparseSet<Holder>& holders(ComponentId component) const noexcept {
        return holders_[index_of(component)];
    }

    Run row_at(Location location) const noexcept {
        const auto bits = static_cast<std::uint32_t>(location);
        const Page& page = directory_.pages[bits / chunk_rows];
        return {page.table, page.first_row + bits % chunk_rows, 1};
    }

    /// The row of a live slot.
    Run row_of(std::uint32_t slot) const noexcept { return row_at(entities().at_slot(slot)); }

    /// The longest run of rows that the list starts with. Its first entity must be live.
    Run first_run(std::span<const Entity> list) const noexcept {
        const Location start = entities().at_slot(list.front().slot);
        Run run = row_at(start);
        const auto page_room = chunk_rows - run.row % chunk_rows;
        if (list.size() > 1) {
            run.count =
                run_length(list.first(std::min<std::size_t>(list.size(), page_room)), start);
        }
        return run;
    }

    bool is_live(std::uint32_t slot) const noexcept { return entities().generation(slot) % 2 == 1; }
    bool all_live(std::span<const Entity> list) const noexcept;

    /// Whether these are the first handles of the slots that follow the last one, in their order.
    bool are_next_new(std::span<const Entity> list) const noexcept;

    /// Writes a handle for each row.
    void handles_of(const Run& run, Entity* out) const noexcept;
    void handles_of(std::span<const Run> runs, Entity* out) const noexcept;

    /// Whether the entity in a live slot has a component.
    bool has(std::uint32_t slot, ComponentId component) const noexcept {
        const auto* column = sparse_.find(component);
        return column != nullptr ? column->contains(slot) : row_of(slot).table->has(component);
    }

    /// Calls `visit(component)` for each that the entity in a live slot has, in no fixed order.
    template <class Visit>
    void for_each_component(std::uint32_t slot, Visit visit) const {
        row_of(slot).table->mask().for_each(
            [&](std::size_t bit) { visit(static_cast<ComponentId>(bit)); });
        sparse_.for_each_of(slot, visit);
    }

    /// That entity's cell, which for a struct is its value. Null if it has none.
    const std::byte* cell(std::uint32_t slot, ComponentId component) const noexcept;

    /// The text in a cell. Texts are set whole, so each lies in one piece.
    std::string_view text_in(const std::byte* cell, ComponentId component) const noexcept;

    /// Visits every cell of a component that is not a tag, table by table.
    void for_each_cells(ComponentId component,
                        const std::function<void(const CellRun&)>& visit) const;

    /// Copies a component of any kind that the entity has. It reuses the value's memory.
    void read(std::uint32_t slot, const Component& component, OwnedValue& value) const;
    void read(std::uint32_t slot, ComponentId component, OwnedValue& value) const {
        read(slot, catalog_[component], value);
    }

    /// How many entities have a component, and which, table by table.
    std::size_t count(ComponentId component) const noexcept;
    std::vector<Entity> owners(ComponentId component) const;
    void list_owners(ComponentId component, Entity* out) const;

    std::size_t memory_bytes() const noexcept;

    /// See `Deadlines::set_aside`. It changes nothing that a client can see, or that is stored.
    void set_expiry_aside(std::uint32_t slot, bool is_aside) noexcept {
        deadlines_.set_aside(slot, is_aside);
    }

    /// Aborts unless all the parts agree.
    void validate() const;

private:
    friend class Compactor;
    friend class Transaction;
    friend class UndoLog;

    std::uint32_t run_length(std::span<const Entity> list, Location start) const noexcept;

    /// Makes room for the values of a component that is in the catalog, or is about to be.
    void add_storage(const Component& component);
    void undo_define() noexcept;
    /// Drops the sparse sets of the components that `catalog` has and this world's does not.
    void drop_storage(const Catalog& catalog) noexcept;

    Table* find_table(const BitSet& mask) const noexcept;
    Table& add_table(const BitSet& mask);
    void drop_table(Table& table) noexcept;

    /// Marks a table for the next `release_spare`.
    void touch(Table& table) {
        if (!table.touched) {
            touched_.push_back(&table);
            table.touched = true;
        }
    }

    /// Frees what the last transaction left unused: chunks, index pages and empty tables.
    void release_spare() noexcept;

    std::pmr::memory_resource* memory_;
    Catalog catalog_;
    CollectionStore collections_;
    Deadlines deadlines_;
    Directory directory_;
    SparseStore sparse_;
    Names names_;
    FreeList<std::unique_ptr<Table>> tables_;
    FlatHashMap<BitSet, Table*> by_mask_;
    /// By component id. It may be longer than the catalog.
    std::vector<SparseSet<Holder>> holders_;
    std::vector<Table*> touched_;
    std::uint64_t next_serial_ = 0;
    mutable Indexes indexes_{*this};
};

/// How many of the first handles have one generation, and slots that count up by one.
std::size_t consecutive_handles(std::span<const Entity> list) noexcept;

/// Finds one component's column in table after table, with no search while the table stays.
class ColumnFinder {
public:
    ColumnFinder(const World& world, ComponentId component) : holders_(world.holders(component)) {}

    /// Null if the table lacks the component, or it is a tag.
    Column* in(const Table& table) noexcept {
        if (&table != table_) {
            const auto* holder = holders_.find(table.id);
            table_ = &table;
            column_ = holder != nullptr ? holder->column : nullptr;
        }
        return column_;
    }

private:
    const SparseSet<Holder>& holders_;
    const Table* table_ = nullptr;
    Column* column_ = nullptr;
};

/// Finds one component's cells in run after run, whether it is sparse or not.
class CellFinder {
public:
    CellFinder(const World& world, ComponentId component)
        : sparse_(world.sparse().find(component)), columns_(world, component) {}

    /// Calls `visit(cell)` for each row, with null where it has none.
    template <class Visit>
    void for_each(const Run& run, Visit visit) {
        if (sparse_ != nullptr) {
            for (const auto slot : std::span{run.table->slots(run.row), run.count}) {
                const auto row = sparse_->row_of(slot);
                visit(row ? sparse_->values()->at(*row) : nullptr);
            }
            return;
        }
        const Column* column = columns_.in(*run.table);
        const std::byte* first = column != nullptr ? column->at(run.row) : nullptr;
        const std::size_t stride = column != nullptr ? column->value_bytes() : 0;
        for (std::size_t i = 0; i < run.count; ++i) {
            visit(first + i * stride);
        }
    }

private:
    const SparseColumn* sparse_;
    ColumnFinder columns_;
};

}  // namespace ecsd::world
