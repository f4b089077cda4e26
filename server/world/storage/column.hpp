#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <span>

#include <ecsd/chunked_array.hpp>

namespace ecsd::world {

inline constexpr std::uint32_t chunk_rows = 1024;

/// Copies `count` pieces of `size` bytes. A source stride of 0 repeats one piece.
inline void copy_strided(std::byte* to, std::size_t to_stride, const std::byte* from,
                         std::size_t from_stride, std::size_t size, std::size_t count) noexcept {
    if (count == 1 || (to_stride == size && from_stride == size)) {
        std::memcpy(to, from, size * count);
        return;
    }
    for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(to + i * to_stride, from + i * from_stride, size);
    }
}

/// Calls `visit(row, count, done)` for each part of a range that lies within one chunk.
template <class Visit>
void for_each_piece(std::uint32_t row, std::uint32_t count, Visit visit) {
    for (std::uint32_t done = 0; done < count;) {
        const auto piece = std::min(count - done, chunk_rows - (row + done) % chunk_rows);
        visit(row + done, piece, done);
        done += piece;
    }
}

/// Values of one size, known only at run time, in chunks of `chunk_rows`.
///
/// A column of few rows has one short chunk, which moves as it grows. So a pointer lasts only
/// until the next `reserve`, `shrink_to_fit` or `tighten`.
class Column {
public:
    Column(std::uint32_t value_bytes, std::pmr::memory_resource* memory) noexcept;

    std::uint32_t value_bytes() const noexcept { return value_bytes_; }
    std::uint32_t size() const noexcept { return size_; }
    std::size_t memory_bytes() const noexcept { return bytes_.memory_bytes(); }

    /// The rows from here to the end of the chunk are contiguous.
    std::byte* at(std::uint32_t row) noexcept {
        return bytes_.chunk_data(row / chunk_rows) + std::size_t{row % chunk_rows} * value_bytes_;
    }
    const std::byte* at(std::uint32_t row) const noexcept {
        return const_cast<Column*>(this)->at(row);
    }

    void reserve(std::uint32_t rows) {
        if (rows > capacity_) {
            grow(rows);
        }
    }

    /// Within what was reserved. New rows are not initialised.
    void resize(std::uint32_t rows) noexcept;

    void shrink_to_fit() noexcept;

    /// What a lone chunk has beyond the one that growing to this size would have given.
    std::size_t spare_bytes() const noexcept;
    void tighten();

    // These take any range of rows.
    void read(std::uint32_t row, std::uint32_t count, std::byte* to) const noexcept;
    void write(std::uint32_t row, std::uint32_t count, const std::byte* from) noexcept;
    void zero(std::uint32_t row, std::uint32_t count) noexcept;
    /// The ranges must not overlap.
    void copy(std::uint32_t row, std::uint32_t count, const Column& from,
              std::uint32_t from_row) noexcept;

private:
    void grow(std::uint32_t rows);
    void move_to_chunk_of(std::uint32_t rows);

    ChunkedArray<std::byte, std::dynamic_extent> bytes_;
    std::uint32_t value_bytes_;
    std::uint32_t size_ = 0;
    std::uint32_t capacity_ = 0;
};

}  // namespace ecsd::world
