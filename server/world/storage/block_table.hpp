#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <new>

#include <ecsd/chunked_array.hpp>
#include <ecsd/detail/layered_bitmap.hpp>

namespace ecsd::world {

/// Where the elements of one text, document or collection are.
struct Block {
    static constexpr std::uint32_t no_chunk = UINT32_MAX;

    /// Null in an entry that is free.
    std::byte* data;
    std::uint32_t chunk;
    std::uint32_t bytes;
    std::uint32_t component : 24;
    /// How many of compaction's surveys have passed since it was edited, up to a few.
    std::uint32_t rests : 8;
    std::uint32_t capacity;
    std::uint32_t size = 0;
    std::uint32_t head = 0;
};

/// Blocks, by index. The lowest free index is used first, and the table ends with its last block,
/// so it shrinks as blocks move down.
class BlockTable {
public:
    explicit BlockTable(std::pmr::memory_resource* memory) noexcept : blocks_(memory) {}

    std::size_t size() const noexcept { return size_; }
    std::uint32_t index_bound() const noexcept {
        return static_cast<std::uint32_t>(blocks_.size());
    }
    std::size_t memory_bytes() const noexcept {
        return blocks_.memory_bytes() + free_.memory_bytes();
    }
    /// Of the free entries.
    std::size_t spare_bytes() const noexcept { return (blocks_.size() - size_) * sizeof(Block); }

    bool contains(std::uint32_t index) const noexcept {
        return index < blocks_.size() && blocks_[index].data != nullptr;
    }
    Block& operator[](std::uint32_t index) noexcept { return blocks_[index]; }
    const Block& operator[](std::uint32_t index) const noexcept { return blocks_[index]; }

    /// Makes room for one `insert`.
    void reserve_one() {
        if (size_ < blocks_.size()) {
            return;
        }
        // A reference is an index plus one.
        if (size_ == UINT32_MAX - 1) {
            throw std::bad_alloc();
        }
        blocks_.reserve(size_ + 1);
        free_.reserve(blocks_.capacity());
    }

    std::uint32_t insert(const Block& block) noexcept {
        auto index = size_;
        if (size_ < blocks_.size()) {
            index = free_.next(0);
            free_.reset(index);
        } else {
            blocks_.resize_for_overwrite(size_ + 1);
        }
        blocks_[index] = block;
        ++size_;
        return static_cast<std::uint32_t>(index);
    }

    void release(std::uint32_t index) noexcept {
        blocks_[index].data = nullptr;
        free_.set(index);
        --size_;
        while (!blocks_.empty() && blocks_.back().data == nullptr) {
            blocks_.pop_back();
            free_.reset(blocks_.size());
        }
        blocks_.shrink_to_fit();
        if (size_ == 0) {
            free_ = {};
        }
    }

    /// Moves a block that lies beyond where a table with no gaps would end. Returns its index.
    std::uint32_t move_down(std::uint32_t index) noexcept {
        if (index < size_) {
            return index;
        }
        const auto lower = insert(blocks_[index]);
        release(index);
        return lower;
    }

private:
    ChunkedArray<Block, 512> blocks_;
    detail::LayeredBitmap free_;
    std::size_t size_ = 0;
};

}  // namespace ecsd::world
