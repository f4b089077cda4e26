#include "world/storage/column.hpp"

#include <bit>
#include <new>

namespace ecsd::world {
namespace {

constexpr std::uint32_t least_rows = 4;
/// A lone chunk moves to a shorter one once it is this many times too long.
constexpr std::uint32_t shrink_factor = 8;

std::uint32_t chunk_for(std::uint32_t rows) {
    return std::bit_ceil(std::clamp(rows, least_rows, chunk_rows));
}

}  // namespace

Column::Column(std::uint32_t value_bytes, std::pmr::memory_resource* memory) noexcept
    : bytes_(value_bytes, memory), value_bytes_(value_bytes) {}

void Column::grow(std::uint32_t rows) {
    if (capacity_ < chunk_rows) {
        move_to_chunk_of(chunk_for(rows));
    }
    if (rows > capacity_) {
        bytes_.reserve(std::size_t{rows} * value_bytes_);
        capacity_ = static_cast<std::uint32_t>(bytes_.capacity() / value_bytes_);
    }
}

void Column::move_to_chunk_of(std::uint32_t rows) {
    decltype(bytes_) moved(std::size_t{rows} * value_bytes_, bytes_.resource());
    moved.reserve(1);
    moved.resize_for_overwrite(bytes_.size());
    read(0, size_, moved.chunk_data(0));
    bytes_ = std::move(moved);
    capacity_ = rows;
}

void Column::resize(std::uint32_t rows) noexcept {
    invariant(rows <= capacity_, "rows are reserved before they are used");
    bytes_.resize_for_overwrite(std::size_t{rows} * value_bytes_);
    size_ = rows;
}

void Column::shrink_to_fit() noexcept {
    bytes_.shrink_to_fit();
    capacity_ = static_cast<std::uint32_t>(bytes_.capacity() / value_bytes_);
    if (size_ > 0 && size_ <= capacity_ / shrink_factor) {
        try {
            move_to_chunk_of(chunk_for(2 * size_));
        } catch (const std::bad_alloc&) {
            return;  // The longer chunk still serves.
        }
    }
}

std::size_t Column::spare_bytes() const noexcept {
    const bool is_loose = size_ > 0 && capacity_ <= chunk_rows && capacity_ > chunk_for(size_);
    return is_loose ? std::size_t{capacity_ - chunk_for(size_)} * value_bytes_ : 0;
}

void Column::tighten() {
    if (spare_bytes() > 0) {
        move_to_chunk_of(chunk_for(size_));
    }
}

void Column::read(std::uint32_t row, std::uint32_t count, std::byte* to) const noexcept {
    for_each_piece(row, count, [&](std::uint32_t first, std::size_t rows, std::size_t done) {
        std::memcpy(to + done * value_bytes_, at(first), rows * value_bytes_);
    });
}

void Column::write(std::uint32_t row, std::uint32_t count, const std::byte* from) noexcept {
    for_each_piece(row, count, [&](std::uint32_t first, std::size_t rows, std::size_t done) {
        std::memcpy(at(first), from + done * value_bytes_, rows * value_bytes_);
    });
}

void Column::zero(std::uint32_t row, std::uint32_t count) noexcept {
    for_each_piece(row, count, [&](std::uint32_t first, std::size_t rows, std::size_t /*done*/) {
        std::memset(at(first), 0, rows * value_bytes_);
    });
}

void Column::copy(std::uint32_t row, std::uint32_t count, const Column& from,
                  std::uint32_t from_row) noexcept {
    for_each_piece(row, count, [&](std::uint32_t first, std::uint32_t rows, std::uint32_t done) {
        from.read(from_row + done, rows, at(first));
    });
}

}  // namespace ecsd::world
