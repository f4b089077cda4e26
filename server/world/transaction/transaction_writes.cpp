// Writing values to entities that exist.

#include <algorithm>
#include <cstring>

#include "world/scattered_rows.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::world {

void Transaction::set(std::span<const Entity> entities, std::span<const Values> values) {
    for (const auto& part : values) {
        expect_copies(entities.size(), part);
    }
    ruled_.writing(entities, values);
    write(entities, values);
    for (std::size_t i = 0; observer_ != nullptr && i < values.size(); ++i) {
        bytes_.progress(entities.size());
        observer_->written(entities, values[i].component);
    }
}

// Entities whose tables lack any of the components move to tables that have it all.
void Transaction::write(std::span<const Entity> entities, std::span<const Values> values) {
    if (auto done = write_rows(entities, 0, values); done < entities.size()) {
        reshape(entities.subspan(done), table_mask(values), {});
        done = write_rows(entities, done, values);
        invariant(done == entities.size(), "entities have the components that they were given");
    }
    for (const auto& part : values) {
        if (world_.sparse_.find(part.component) != nullptr) {
            write_sparse(entities, part);
        }
        if (world_.shape(part.component).is_variable()) {
            assign(entities, part);
        }
    }
}

// It stops at or shortly before an entity whose table lacks any of the components, and returns
// where. So a write that moves nobody, as most do, finds each row once.
std::size_t Transaction::write_rows(std::span<const Entity> entities, std::size_t next,
                                    std::span<const Values> values) {
    const Table* settled = nullptr;
    const auto is_settled = [&](const Run& run) {
        if (run.table == settled) {
            return true;
        }
        const auto has_room = [&](const Values& part) {
            return run.table->has(part.component) || world_.sparse_.find(part.component) != nullptr;
        };
        settled = std::ranges::all_of(values, has_room) ? run.table : nullptr;
        return settled != nullptr;
    };
    const auto is_in_column = [&](const Values& part) {
        return part.size > 0 && world_.sparse_.find(part.component) == nullptr;
    };
    while (next < entities.size()) {
        bytes_.progress(values.size());
        const auto rest = entities.subspan(next);
        const Run run = world_.first_run(rest);
        if (run.count >= std::min(ScatteredRows::shortest_run, rest.size())) {
            if (!is_settled(run)) {
                break;
            }
            for (const auto& part : values) {
                if (is_in_column(part)) {
                    overwrite(*ColumnFinder(world_, part.component).in(*run.table), run.row,
                              run.count, part, next);
                }
            }
            next += run.count;
            continue;
        }
        ScatteredRows batch(world_, rest);
        if (!std::ranges::all_of(batch.rows(), is_settled)) {
            break;
        }
        for (const auto& part : values) {
            if (is_in_column(part)) {
                overwrite(rest, batch.cells(part.component, part.offset, part.size), part, next);
            }
        }
        next += batch.rows().size();
    }
    return next;
}

void Transaction::overwrite(Column& column, std::uint32_t row, std::uint32_t count,
                            const Values& values, std::size_t index) {
    std::byte* saved = undo_.prepare(std::size_t{count} * values.size);
    std::byte* target = column.at(row) + values.offset;
    copy_strided(saved, values.size, target, column.value_bytes(), values.size, count);
    copy_strided(target, column.value_bytes(), values.data.data() + index * values.stride(),
                 values.stride(), values.size, count);
    undo_.add({.kind = Step::Kind::overwritten,
               .row = row,
               .count = count,
               .offset = values.offset,
               .size = values.size,
               .column = &column,
               .saved = saved});
}

void Transaction::overwrite(std::span<const Entity> entities, std::span<std::byte* const> cells,
                            const Values& values, std::size_t index) {
    std::byte* const saved = undo_.prepare(cells.size() * (sizeof(std::uint32_t) + values.size));
    const auto stride = values.stride();
    const std::byte* const source = values.data.data() + index * stride;
    with_known_size(values.size, [=](auto size) {
        std::byte* out = saved;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            std::byte* const cell = cells[i];
            store(out, entities[i].slot);
            std::memcpy(out + sizeof(std::uint32_t), cell, size);
            std::memcpy(cell, source + i * stride, size);
            out += sizeof(std::uint32_t) + size;
        }
    });
    undo_.add({.kind = Step::Kind::scattered,
               .count = static_cast<std::uint32_t>(cells.size()),
               .offset = values.offset,
               .size = values.size,
               .component = values.component,
               .saved = saved});
}

}  // namespace ecsd::world
