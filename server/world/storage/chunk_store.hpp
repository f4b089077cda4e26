#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>

#include <ecsd/free_list.hpp>

#include "base/protocol_limits.hpp"

namespace ecsd::world {

/// Small blocks, packed with no headers into chunks that each hold one size. A chunk goes back to
/// the memory resource with its last block, which the standard pools never do. Compaction
/// empties whole chunks, by having the blocks' owners move them.
class ChunkStore {
    static constexpr std::size_t chunk_bytes = 64 * kibibyte;
    static constexpr std::size_t grain_bytes = 16;

public:
    /// A larger block on the heap keeps at most a third more in pages that it shares with gaps.
    static constexpr std::size_t max_block_bytes = chunk_bytes / 5 / grain_bytes * grain_bytes;

    struct Place {
        std::byte* data;
        std::uint32_t chunk;
    };

    explicit ChunkStore(std::pmr::memory_resource* memory) noexcept : memory_(memory) {}
    ChunkStore(const ChunkStore&) = delete;
    ChunkStore& operator=(const ChunkStore&) = delete;
    ~ChunkStore();

    /// The least size of block that holds `bytes`: at most a quarter more, or 15 bytes.
    static std::size_t block_size_for(std::size_t bytes) noexcept;

    /// `bytes` is a size of block, up to `max_block_bytes`.
    Place allocate(std::size_t bytes);
    void free(Place place) noexcept;

    /// Of the chunks that would go if all blocks were packed.
    std::size_t spare_bytes() const noexcept;
    /// Picks those chunks.
    void plan_compaction() noexcept;
    /// A new place for a block that lies in one of them, if another chunk has room. The owner
    /// copies the block, and frees its old place.
    std::optional<Place> better_place(Place place) noexcept;

    std::size_t memory_bytes() const noexcept {
        return chunks_.size() * chunk_bytes + chunks_.memory_bytes();
    }

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    struct Chunk {
        std::byte* data;
        std::uint32_t block_bytes;
        std::uint32_t used = 0;
        /// Offsets. A freed block holds that of the next.
        std::uint32_t first_freed = none;
        std::uint32_t first_untouched = 0;
        /// Among the chunks of its size that have room.
        std::uint32_t previous = none;
        std::uint32_t next = none;
        /// It is to be emptied. Such chunks come last among those that have room.
        bool is_leaving = false;

        bool is_full() const noexcept {
            return first_freed == none && first_untouched + block_bytes > chunk_bytes;
        }
    };

    /// The chunks of one size of block.
    struct SizeClass {
        std::uint32_t first_open = none;
        /// How many more blocks they have room for.
        std::size_t room = 0;
    };

    SizeClass& class_of(std::size_t block_bytes) noexcept {
        return classes_[block_bytes / grain_bytes - 1];
    }
    Place take_from(std::uint32_t index) noexcept;
    void open(std::uint32_t index) noexcept;
    void close(std::uint32_t index) noexcept;

    std::pmr::memory_resource* memory_;
    FreeList<Chunk> chunks_;
    std::array<SizeClass, max_block_bytes / grain_bytes> classes_;
};

}  // namespace ecsd::world
