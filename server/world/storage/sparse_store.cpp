#include "world/storage/sparse_store.hpp"

#include <utility>

#include "world/storage/spare_room.hpp"

namespace ecsd::world {

SparseColumn::SparseColumn(std::uint32_t value_bytes, std::pmr::memory_resource* memory)
    : members_(memory) {
    if (value_bytes > 0) {
        values_.emplace(value_bytes, memory);
    }
}

std::size_t SparseColumn::memory_bytes() const noexcept {
    return members_.memory_bytes() + (values_ ? values_->memory_bytes() : 0);
}

std::size_t SparseColumn::spare_bytes() const noexcept {
    return spare_bytes_of(members_) + (values_ ? values_->spare_bytes() : 0);
}

void SparseColumn::tighten() {
    tighten_set(members_);
    if (values_) {
        values_->tighten();
    }
}

void SparseStore::define(ComponentId component, std::uint32_t cell_bytes) {
    const std::size_t index = index_of(component);
    columns_.resize(std::max(columns_.size(), index + 1));
    columns_[index] = std::make_unique<SparseColumn>(cell_bytes, memory_);
}

void SparseStore::undefine(ComponentId component) noexcept {
    if (find(component) != nullptr) {
        columns_[index_of(component)].reset();
    }
}

void SparseStore::add(ComponentId component, std::uint32_t slot) {
    touch(component);
    SparseColumn& column = *find(component);
    const auto row = static_cast<std::uint32_t>(column.size());
    if (column.values_) {
        column.values_->reserve(row + 1);
    }
    auto* next = column.members_.try_emplace(slot, end_of_chain).first;
    try {
        *next = std::exchange(*first_.try_emplace(slot, end_of_chain).first, component);
    } catch (...) {
        column.members_.erase(slot);
        throw;
    }
    if (column.values_) {
        column.values_->resize(row + 1);
        column.values_->zero(row, 1);
    }
}

void SparseStore::remove(ComponentId component, std::uint32_t slot, std::byte* saved) noexcept {
    SparseColumn& column = *find(component);
    const auto row = *column.row_of(slot);

    auto* const head = first_.find(slot);
    auto* link = head;
    while (*link != component) {
        link = find(*link)->members_.find(slot);
    }
    *link = column.members_.value_at(row);
    if (*head == end_of_chain) {
        first_.erase(slot);
    }

    column.members_.erase(slot);
    if (auto* values = column.values()) {
        const auto last = values->size() - 1;
        if (saved != nullptr) {
            values->read(row, 1, saved);
        }
        if (row != last) {
            values->copy(row, 1, *values, last);
        }
        values->resize(last);
    }
}

void SparseStore::restore(ComponentId component, std::uint32_t slot, std::uint32_t row,
                          const std::byte* saved) noexcept {
    add(component, slot);
    SparseColumn& column = *find(component);
    const auto last = static_cast<std::uint32_t>(column.size() - 1);
    column.members_.swap_positions(row, last);
    if (auto* values = column.values()) {
        if (row != last) {
            values->copy(last, 1, *values, row);
        }
        values->write(row, 1, saved);
    }
}

void SparseStore::touch(ComponentId component) {
    if (SparseColumn& column = *find(component); !column.touched_) {
        touched_.push_back(component);
        column.touched_ = true;
    }
}

void SparseStore::release_spare() noexcept {
    if (touched_.empty()) {
        return;
    }
    for (const auto component : touched_) {
        if (auto* column = find(component)) {
            column->touched_ = false;
            column->members_.shrink_to_fit();
            if (column->values_) {
                column->values_->shrink_to_fit();
            }
        }
    }
    touched_.clear();
    first_.shrink_to_fit();
}

std::size_t SparseStore::memory_bytes() const noexcept {
    std::size_t bytes = first_.memory_bytes();
    for (const auto& column : columns_) {
        bytes += column ? column->memory_bytes() : 0;
    }
    return bytes;
}

std::size_t SparseStore::spare_bytes() const noexcept {
    return spare_bytes_of(first_);
}

void SparseStore::tighten() {
    tighten_set(first_);
}

void SparseStore::validate() const {
    std::size_t links = 0;
    for (const auto slot : first_.keys()) {
        invariant(first_of(slot) != end_of_chain, "no chain is empty");
        for_each_of(slot, [&](ComponentId component) {
            invariant(find(component)->contains(slot), "a chain holds the entity's own components");
            ++links;
        });
    }
    for (const auto& column : columns_) {
        if (column) {
            invariant(!column->values_ || column->values_->size() == column->size(),
                      "each member has a value");
            links -= column->size();
        }
    }
    invariant(links == 0, "every member is in its entity's chain");
}

}  // namespace ecsd::world
