#include "world/transaction/transaction.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"

namespace ecsd::world {
namespace {

using Kind = Step::Kind;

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

/// What is written to each new row beyond a template's values and one set of the spawn's own.
std::size_t rewritten_bytes(const World& world, const Table& table,
                            std::span<const Values> values) {
    std::size_t bytes = 0;
    for (const auto& part : values) {
        bytes += world.sparse().find(part.component) == nullptr ? part.size : 0;
    }
    return bytes - std::min(bytes, 2 * table.row_bytes());
}

}  // namespace

Transaction::Transaction(World& world, const Limits& limits, Observer* observer, Growth growth,
                         Overseer* overseer)
    : world_(world),
      observer_(observer),
      limits_(limits),
      bytes_(limits.change_bytes, too_many_bytes, overseer),
      growth_(growth),
      undo_(world, bytes_, growth_),
      ruled_(world, bytes_) {}

Transaction::~Transaction() {
    if (committed_) {
        undo_.commit();
    } else {
        roll_back();
    }
    world_.release_spare();
}

void Transaction::commit() noexcept {
    if (last_update_) {
        last_update_->run(nullptr);
        last_update_.reset();
    }
    committed_ = true;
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
    ruled_.writing(entities, values);
    Table& table = table_for(table_mask(values));
    const auto first = table.size();
    // New rows need no undo, so nothing else bounds how often they are written.
    bytes_.spend(entities.size() * rewritten_bytes(world_, table, values));
    reserve_rows(table, entities.size());
    // Of a run of new slots, the last speaks for all.
    const auto listed = world_.are_next_new(entities) ? entities.last(1) : entities;
    growth_.add(0, [&] {
        pool.reserve(std::size_t{std::ranges::max(listed, {}, &Entity::slot).slot} + 1);
    });
    const bool skips = std::ranges::any_of(listed, [&](Entity entity) {
        return entity.generation != pool.generation(entity.slot) + 1;
    });
    std::byte* const saved = undo_.prepare(skips ? entities.size() * sizeof(std::uint32_t) : 0);
    for (std::size_t i = 0; skips && i < entities.size(); ++i) {
        store(saved + i * sizeof(std::uint32_t), pool.generation(entities[i].slot));
    }

    pool.insert_at(entities, Location{});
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
        bytes_.progress(entities.size());
        if (observer_ != nullptr) {
            observer_->removing(entities, component);
        }
        ruled_.removing(entities, component);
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

std::size_t Transaction::despawn(std::span<const Entity> entities, DespawnCause cause,
                                 std::span<const Entity> causes) {
    if (observer_ != nullptr) {
        observer_->despawning(entities, cause, causes);
    }
    ruled_.despawning(entities);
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
                   .cause = cause,
                   .row = run.row,
                   .count = run.count,
                   .table = run.table,
                   .saved = saved});
        entities = entities.subspan(run.count);
    }
    return before - pool.size();
}

}  // namespace ecsd::world
