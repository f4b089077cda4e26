// The parts of Transaction that make tables, and move rows between them.

#include <fmt/format.h>

#include "world/transaction/transaction.hpp"

namespace ecsd::world {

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
    undo_.add({.kind = Step::Kind::arrived, .count = run.count, .table = &destination});
    run.table->remove(run.row, run.count, saved);
    undo_.add({.kind = Step::Kind::departed,
               .row = run.row,
               .count = run.count,
               .table = run.table,
               .saved = saved});
}

}  // namespace ecsd::world
