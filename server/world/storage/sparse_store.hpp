#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/sparse_set.hpp>

#include "types/component_index.hpp"
#include "world/storage/column.hpp"

namespace ecsd::world {

/// The members of one sparse component, by entity slot, with their values in the same order.
class SparseColumn {
public:
    SparseColumn(std::uint32_t value_bytes, std::pmr::memory_resource* memory);

    std::size_t size() const noexcept { return members_.size(); }
    std::span<const std::uint32_t> slots() const noexcept { return members_.keys(); }
    bool contains(std::uint32_t slot) const noexcept { return members_.contains(slot); }
    std::optional<std::uint32_t> row_of(std::uint32_t slot) const noexcept {
        return members_.index_of(slot);
    }

    /// Null for a tag.
    Column* values() noexcept { return values_ ? &*values_ : nullptr; }
    const Column* values() const noexcept { return values_ ? &*values_ : nullptr; }
    std::uint32_t value_bytes() const noexcept { return values_ ? values_->value_bytes() : 0; }

    std::size_t memory_bytes() const noexcept;
    /// These are for compaction, between transactions.
    std::size_t spare_bytes() const noexcept;
    void tighten();

private:
    friend class SparseStore;

    /// Each member holds the next sparse component of the same entity.
    SparseSet<ComponentId> members_;
    std::optional<Column> values_;
    bool touched_ = false;
};

/// All sparse components. An entity's own are chained together, so that finding them costs
/// nothing for the thousands that it does not have.
///
/// Removal frees nothing before `release_spare`, so `restore` never allocates.
class SparseStore {
public:
    explicit SparseStore(std::pmr::memory_resource* memory) : memory_(memory), first_(memory) {}

    void define(ComponentId component, std::uint32_t cell_bytes);
    /// Takes back `define`, if it got that far, or drops a component that has no members.
    void undefine(ComponentId component) noexcept;

    /// Null unless the component is sparse.
    SparseColumn* find(ComponentId component) noexcept {
        const std::size_t index = index_of(component);
        return index < columns_.size() ? columns_[index].get() : nullptr;
    }
    const SparseColumn* find(ComponentId component) const noexcept {
        return const_cast<SparseStore*>(this)->find(component);
    }

    /// Whether any entity, or this one, has a sparse component.
    bool any() const noexcept { return !first_.empty(); }
    bool any_of(std::uint32_t slot) const noexcept { return first_.contains(slot); }

    /// One of the sparse components of an entity that has some.
    ComponentId first_of(std::uint32_t slot) const noexcept { return *first_.find(slot); }

    /// Calls `visit(component)` for each of an entity's, in no fixed order.
    template <class Visit>
    void for_each_of(std::uint32_t slot, Visit visit) const {
        for (const auto* link = first_.find(slot); link != nullptr && *link != end_of_chain;) {
            visit(*link);
            link = find(*link)->members_.find(slot);
        }
    }

    /// Adds a member in the last row, with a value of zeros.
    void add(ComponentId component, std::uint32_t slot);

    /// Removes a member and copies its value to `saved`, unless that is null. The last member takes
    /// its row. Call `touch` first.
    void remove(ComponentId component, std::uint32_t slot, std::byte* saved) noexcept;

    /// The exact inverse of `remove`.
    void restore(ComponentId component, std::uint32_t slot, std::uint32_t row,
                 const std::byte* saved) noexcept;

    /// Marks a component for the next `release_spare`.
    void touch(ComponentId component);
    void release_spare() noexcept;

    std::size_t memory_bytes() const noexcept;
    /// These are for compaction, of what the columns share.
    std::size_t spare_bytes() const noexcept;
    void tighten();

    /// Aborts unless the chains and the sets agree.
    void validate() const;

private:
    static constexpr ComponentId end_of_chain{UINT32_MAX};

    std::pmr::memory_resource* memory_;
    std::vector<std::unique_ptr<SparseColumn>> columns_;
    SparseSet<ComponentId> first_;
    std::vector<ComponentId> touched_;
};

}  // namespace ecsd::world
