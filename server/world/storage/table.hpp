#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/free_list.hpp>
#include <ecsd/handle_pool.hpp>
#include <ecsd/small_list.hpp>

#include "types/component_index.hpp"
#include "world/storage/collection_store.hpp"
#include "world/storage/column.hpp"

namespace ecsd::world {

class Table;

/// One chunk's worth of a table's rows, in all its columns.
struct Page {
    Table* table;
    std::uint32_t first_row;
};

/// Where an entity's row is: a page's index times `chunk_rows`, plus the row within the page.
/// Naming the page and not the table is what fits an entity's whole slot into eight bytes.
enum class Location : std::uint32_t {};

/// Who is alive, and where. Tables keep the locations up to date as rows move.
struct Directory {
    HandlePool<Location, EntityTag> entities;
    FreeList<Page> pages;
};

/// Consecutive rows within one page, and so contiguous in each column.
struct Run {
    Table* table;
    std::uint32_t row;
    std::uint32_t count;
};

/// The entities that have exactly one set of components, sparse ones aside.
///
/// Only `reserve` allocates, and only `shrink_to_fit` frees, so whatever was removed can be put
/// back with no allocation.
class Table {
public:
    struct Member {
        ComponentId component;
        Column column;
    };

    Table(BitSet mask, const CollectionStore& shapes, Directory& directory,
          std::pmr::memory_resource* memory);
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;
    ~Table();

    const BitSet& mask() const noexcept { return mask_; }
    bool has(ComponentId component) const noexcept { return mask_.test(index_of(component)); }

    /// The components that have cells, in the order of their ids.
    std::span<Member> members() noexcept { return members_; }
    std::span<const Member> members() const noexcept { return members_; }

    std::uint32_t size() const noexcept { return slots_.size(); }
    /// The bytes of one row in all columns, its slot number included.
    std::size_t row_bytes() const noexcept { return row_bytes_; }
    std::size_t memory_bytes() const noexcept;

    /// The slots of the entities from `row` to the end of its page.
    const std::uint32_t* slots(std::uint32_t row) const noexcept {
        return reinterpret_cast<const std::uint32_t*>(slots_.at(row));
    }

    void reserve(std::uint32_t rows);
    void shrink_to_fit() noexcept;
    /// These are for compaction, between transactions. No row changes its number.
    std::size_t spare_bytes() const noexcept;
    void tighten();

    /// Adds rows for live entities and points them here. Their values are not initialised.
    void append(std::span<const Entity> entities) noexcept;

    /// Adds copies of another table's rows and points their entities here. Components that the
    /// other table lacks are zero.
    void append(const Run& source) noexcept;

    /// Drops the last `count` rows.
    void truncate(std::uint32_t count) noexcept { resize(size() - count); }

    /// Writes `count * row_bytes()` to `saved`, slots first, then fills the gap from the end.
    void remove(std::uint32_t row, std::uint32_t count, std::byte* saved) noexcept;

    /// The exact inverse of `remove`, for entities that are live.
    void restore(std::uint32_t row, std::uint32_t count, const std::byte* saved) noexcept;

    /// Aborts unless every row and its entity point at each other.
    void validate() const;

    /// The index in the world's list of tables.
    std::uint32_t id = 0;
    /// Queries visit tables in the order of their making, which refused requests cannot affect.
    std::uint64_t serial = 0;
    /// Waiting for `World::release_spare`.
    bool touched = false;

private:
    void resize(std::uint32_t rows) noexcept;
    void move_rows(std::uint32_t to, std::uint32_t from, std::uint32_t count) noexcept;
    void locate(std::uint32_t row, std::uint32_t count) noexcept;

    Location location(std::uint32_t row) const noexcept {
        return Location{pages_[row / chunk_rows] * chunk_rows + row % chunk_rows};
    }

    BitSet mask_;
    Directory& directory_;
    Column slots_;
    SmallList<Member, 4> members_;
    SmallList<std::uint32_t, 2> pages_;
    std::size_t row_bytes_ = sizeof(std::uint32_t);
};

}  // namespace ecsd::world
