#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/sparse_set.hpp>

#include "world/storage/chunk_store.hpp"

namespace ecsd::world {

/// Entities' names, both ways, by slot.
///
/// `take` frees nothing before `release_spare`, so giving a name back never allocates.
class Names {
public:
    /// Whoever takes one must `restore` or `discard` it.
    struct Name {
        std::byte* data;
        std::uint32_t chunk;
        std::uint32_t size;

        std::string_view text() const noexcept {
            return {reinterpret_cast<const char*>(data), size};
        }
    };

    /// About what a name takes beside its text.
    static constexpr std::size_t overhead_bytes = 96;

    explicit Names(std::pmr::memory_resource* memory) : texts_(memory), by_slot_(memory) {}

    std::size_t size() const noexcept { return by_slot_.size(); }
    bool empty() const noexcept { return by_slot_.empty(); }
    std::span<const std::uint32_t> slots() const noexcept { return by_slot_.keys(); }

    /// Empty if it has none.
    std::string_view of(std::uint32_t slot) const noexcept {
        const auto* name = by_slot_.find(slot);
        return name != nullptr ? name->text() : std::string_view{};
    }

    std::optional<std::uint32_t> find(std::string_view name) const noexcept {
        const auto* slot = by_name_.find(name);
        return slot != nullptr ? std::optional{*slot} : std::nullopt;
    }

    /// The slot must have no name, and the name no slot.
    void give(std::uint32_t slot, std::string_view text);
    Name take(std::uint32_t slot) noexcept;
    void discard(Name name) noexcept { texts_.free({name.data, name.chunk}); }

    /// The place of a named slot in `slots()`.
    std::uint32_t row_of(std::uint32_t slot) const noexcept { return *by_slot_.index_of(slot); }

    /// The exact inverse of `take`.
    void restore(std::uint32_t slot, std::uint32_t row, Name name) noexcept;

    void release_spare() noexcept;
    std::size_t memory_bytes() const noexcept;

    // For compaction, between transactions.
    std::size_t spare_bytes() const noexcept;
    void plan_compaction() noexcept { texts_.plan_compaction(); }
    /// Moves a slot's name, if it has one and that frees memory. Returns the bytes copied.
    std::size_t compact(std::uint32_t slot) noexcept;
    void tighten();

private:
    void enter(std::uint32_t slot, Name name);
    bool has_loose_map() const noexcept;

    ChunkStore texts_;
    SparseSet<Name> by_slot_;
    /// Its keys are views of `texts_`.
    FlatHashMap<std::string_view, std::uint32_t> by_name_;
};

}  // namespace ecsd::world
