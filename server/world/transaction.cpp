#include "transaction.hpp"

#include <utility>

#include <fmt/format.h>

#include "text.hpp"

namespace ecsd::world {
namespace {

using Kind = Step::Kind;

/// A sparse member's key, link and index entry.
constexpr std::size_t sparse_member_bytes = 12;

std::string too_many_bytes(std::uint64_t limit) {
    return fmt::format("the request would change more than {} (--max-request-bytes)",
                       byte_size(limit));
}

/// Fills in the rows of a table from `first`, which are new and so need no undo.
void initialise(Column& column, std::uint32_t first, const Values& values, bool is_first_write) {
    const auto count = column.size() - first;
    if (is_first_write && values.size < column.value_bytes()) {
        column.zero(first, count);
    }
    for_each_piece(first, count, [&](std::uint32_t row, std::size_t rows, std::size_t done) {
        copy_strided(column.at(row) + values.offset, column.value_bytes(),
                     values.data.data() + done * values.stride(), values.stride(), values.size,
                     rows);
    });
}

}  // namespace

Transaction::Transaction(World& world, const Limits& limits, Observer* observer, Growth growth)
    : world_(world),
      observer_(observer),
      limits_(limits),
      bytes_(limits.change_bytes, too_many_bytes),
      growth_(growth),
      undo_(world, bytes_, growth_) {}

Transaction::~Transaction() {
    if (committed_) {
        undo_.commit();
    } else {
        roll_back();
    }
    world_.release_spare();
}

void Transaction::spawn(std::span<const Entity> entities, std::span<const Values> values) {
    if (entities.empty()) {
        return;
    }
    auto& pool = world_.directory_.entities;
    if (pool.size() + entities.size() > limits_.entities) {
        throw LimitExceeded(fmt::format(
            "the world would hold more than {} entities (--max-entities)", limits_.entities));
    }
    for (const auto& part : values) {
        expect_copies(entities.size(), part);
    }
    Table& table = table_for(table_mask(values));
    const auto first = table.size();
    reserve_rows(table, entities.size());
    growth_.add(0, [&] {
        pool.reserve(std::size_t{std::ranges::max(entities, {}, &Entity::slot).slot} + 1);
    });
    const bool skips = std::ranges::any_of(entities, [&](Entity entity) {
        return entity.generation != pool.generation(entity.slot) + 1;
    });
    std::byte* const saved = undo_.prepare(skips ? entities.size() * sizeof(std::uint32_t) : 0);
    for (std::size_t i = 0; skips && i < entities.size(); ++i) {
        store(saved + i * sizeof(std::uint32_t), pool.generation(entities[i].slot));
    }

    for (const Entity entity : entities) {
        pool.insert_at(entity, Location{});
    }
    table.append(entities);
    undo_.add({.kind = Kind::spawned,
               .count = table.size() - first,
               .table = &table,
               .saved = skips ? saved : nullptr});

    BitSet written;
    for (const auto& part : values) {
        const bool is_variable = world_.shape(part.component).is_variable();
        const bool is_first_write = !written.test(index_of(part.component));
        written.set(index_of(part.component));
        auto* column = ColumnFinder(world_, part.component).in(table);
        if (column != nullptr && !is_variable) {
            initialise(*column, first, part, is_first_write);
        } else if (column != nullptr && is_first_write) {
            column->zero(first, table.size() - first);
        } else if (world_.sparse_.find(part.component) != nullptr) {
            write_sparse(entities, part);
        }
        if (is_variable && !(is_first_write && part.data.empty() && part.capacities.empty())) {
            assign(entities, part);
        }
    }
    if (observer_ != nullptr) {
        observer_->spawned(entities, values);
    }
}

void Transaction::remove(std::span<const Entity> entities,
                         std::span<const ComponentId> components) {
    BitSet removed;
    for (const auto component : components) {
        if (observer_ != nullptr) {
            observer_->removing(entities, component);
        }
        drop(entities, component, removed);
    }
    reshape(entities, {}, removed);
}

// A sparse component goes at once. Any other is noted for a `reshape`.
void Transaction::drop(std::span<const Entity> entities, ComponentId component,
                       BitSet& from_tables) {
    const auto* column = world_.sparse_.find(component);
    if (column == nullptr) {
        from_tables.set(index_of(component));
        return;
    }
    for (const Entity entity : entities) {
        if (column->contains(entity.slot)) {
            leave_sparse(component, entity.slot);
        }
    }
}

std::size_t Transaction::despawn(std::span<const Entity> entities) {
    if (observer_ != nullptr) {
        observer_->despawning(entities);
    }
    clear_deadlines(entities);
    if (world_.sparse_.any() || !world_.names_.empty()) {
        for (const Entity entity : entities) {
            while (world_.sparse_.any_of(entity.slot)) {
                leave_sparse(world_.sparse_.first_of(entity.slot), entity.slot);
            }
            if (!world_.names_.of(entity.slot).empty()) {
                undo_.unname(entity.slot);
            }
        }
    }

    auto& pool = world_.directory_.entities;
    const auto before = pool.size();
    while (!entities.empty()) {
        if (!pool.contains(entities.front())) {
            entities = entities.subspan(1);
            continue;
        }
        const Run run = world_.first_run(entities);
        world_.touch(*run.table);
        for (const auto& [component, column] : run.table->members()) {
            retire_cells(component, column, run.row, run.count);
        }
        std::byte* saved = undo_.prepare(run.count * run.table->row_bytes());
        run.table->remove(run.row, run.count, saved);
        growth_.remove(run.count * run.table->row_bytes());
        for (const Entity entity : entities.first(run.count)) {
            pool.erase(entity);
        }
        undo_.add({.kind = Kind::despawned,
                   .row = run.row,
                   .count = run.count,
                   .table = run.table,
                   .saved = saved});
        entities = entities.subspan(run.count);
    }
    return before - pool.size();
}

void Transaction::rename(Entity entity, std::string_view name) {
    const auto old_name = world_.names_.of(entity.slot);
    if (old_name == name) {
        return;
    }
    if (!old_name.empty()) {
        undo_.unname(entity.slot);
    }
    if (!name.empty()) {
        bytes_.spend(name.size());
        undo_.prepare();
        growth_.add(name.size() + Names::overhead_bytes, [&] {
            world_.names_.give(entity.slot, std::make_unique<const std::string>(name));
            undo_.add({.kind = Kind::named, .slot = entity.slot});
        });
    }
    if (observer_ != nullptr) {
        observer_->renamed(entity);
    }
}

std::optional<std::size_t> Transaction::rename(std::span<const Entity> entities,
                                               std::span<const std::string_view> names) {
    for (std::size_t i = 0; i < entities.size(); ++i) {
        if (world_.names_.of(entities[i].slot) != names[i]) {
            rename(entities[i], {});
        }
    }
    for (std::size_t i = 0; i < entities.size(); ++i) {
        if (const auto holder = world_.names_.find(names[i]);
            holder && *holder != entities[i].slot) {
            return i;
        }
        rename(entities[i], names[i]);
    }
    return std::nullopt;
}

BitSet Transaction::table_mask(std::span<const Values> values) const {
    BitSet mask;
    for (const auto& part : values) {
        if (world_.sparse_.find(part.component) == nullptr) {
            mask.set(index_of(part.component));
        }
    }
    return mask;
}

Table& Transaction::table_for(const BitSet& mask) {
    if (Table* known = world_.find_table(mask)) {
        return *known;
    }
    if (world_.tables_.size() >= limits_.tables) {
        throw LimitExceeded(fmt::format(
            "the world would hold more than {} different sets of components (--max-tables); mark "
            "components that come and go as sparse",
            limits_.tables));
    }
    const auto bytes = sizeof(Table) + mask.count() * sizeof(Table::Member);
    bytes_.spend(bytes);
    Table* table = nullptr;
    growth_.add(0, [&] { table = &world_.add_table(mask); });
    // The rows that are about to move here may free more than this.
    growth_.defer(bytes);
    return *table;
}

void Transaction::reserve_rows(Table& table, std::size_t count) {
    bytes_.spend(count * table.row_bytes());
    world_.touch(table);
    growth_.add(count * table.row_bytes(),
                [&] { table.reserve(static_cast<std::uint32_t>(table.size() + count)); });
}

void Transaction::reshape(std::span<const Entity> entities, const BitSet& added,
                          const BitSet& removed) {
    if (added.none() && removed.none()) {
        return;
    }
    // By the id of the table that rows leave, so that there is one hash lookup for each table.
    SparseSet<Table*> destinations(world_.memory());
    const Table* settled = nullptr;
    while (!entities.empty()) {
        const Run run = world_.first_run(entities);
        entities = entities.subspan(run.count);
        const BitSet& mask = run.table->mask();
        if (run.table == settled || (mask.contains(added) && !mask.intersects(removed))) {
            settled = run.table;
            continue;
        }
        auto [destination, is_new] = destinations.try_emplace(run.table->id, nullptr);
        if (is_new) {
            BitSet changed = mask;
            changed |= added;
            changed -= removed;
            *destination = &table_for(changed);
        }
        move(run, **destination);
    }
}

void Transaction::move(const Run& run, Table& destination) {
    world_.touch(*run.table);
    for (const auto& [component, column] : run.table->members()) {
        if (!destination.has(component)) {
            retire_cells(component, column, run.row, run.count);
        }
    }
    growth_.remove(run.count * run.table->row_bytes());
    reserve_rows(destination, run.count);
    std::byte* saved = undo_.prepare(run.count * run.table->row_bytes());
    destination.append(run);
    undo_.add({.kind = Kind::arrived, .count = run.count, .table = &destination});
    run.table->remove(run.row, run.count, saved);
    undo_.add({.kind = Kind::departed,
               .row = run.row,
               .count = run.count,
               .table = run.table,
               .saved = saved});
}

void Transaction::write_sparse(std::span<const Entity> entities, const Values& values) {
    SparseColumn& column = *world_.sparse_.find(values.component);
    for (std::size_t i = 0; i < entities.size(); ++i) {
        const auto slot = entities[i].slot;
        if (const auto row = column.row_of(slot)) {
            if (values.size > 0) {
                overwrite(*column.values(), *row, 1, values, i);
            }
            continue;
        }
        bytes_.spend(sparse_member_bytes + column.value_bytes());
        undo_.prepare();
        growth_.add(sparse_member_bytes + column.value_bytes(), [&] {
            world_.sparse_.add(values.component, slot);
            undo_.add({.kind = Kind::joined, .slot = slot, .component = values.component});
        });
        if (values.size > 0) {
            std::memcpy(column.values()->at(column.values()->size() - 1) + values.offset,
                        values.data.data() + i * values.stride(), values.size);
        }
    }
}

void Transaction::leave_sparse(ComponentId component, std::uint32_t slot) {
    const SparseColumn& column = *world_.sparse_.find(component);
    const auto row = *column.row_of(slot);
    world_.sparse_.touch(component);
    if (column.values() != nullptr) {
        retire_cells(component, *column.values(), row, 1);
    }
    std::byte* saved = undo_.add_leaving({component, slot, row}, column.value_bytes());
    world_.sparse_.remove(component, slot, saved);
    growth_.remove(sparse_member_bytes + column.value_bytes());
}

}  // namespace ecsd::world
