// The parts of Transaction that add and remove sparse components.

#include <cstring>

#include "world/transaction/transaction.hpp"

namespace ecsd::world {
namespace {

/// A sparse member's key, link and index entry.
constexpr std::size_t sparse_member_bytes = 12;

}  // namespace

void Transaction::write_sparse(std::span<const Entity> entities, const Values& values) {
    bytes_.progress(entities.size());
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
            undo_.add({.kind = Step::Kind::joined, .slot = slot, .component = values.component});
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
