#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>

#include <ecsd/free_list.hpp>

#include "protocol_limits.hpp"

namespace ecsd::world {

/// Small blocks, packed with no headers into chunks that each hold one size. A chunk goes back to
/// the memory resource with its last block, which the standard pools never do.
class ChunkStore {
public:
    static constexpr std::size_t max_block_bytes = 4 * kibibyte;

    struct Place {
        std::byte* data;
        std::uint32_t chunk;
    };

    explicit ChunkStore(std::pmr::memory_resource* memory) noexcept;
    ChunkStore(const ChunkStore&) = delete;
    ChunkStore& operator=(const ChunkStore&) = delete;
    ~ChunkStore();

    /// The least size of block that holds `bytes`: at most a quarter more, or 15 bytes.
    static std::size_t block_size_for(std::size_t bytes) noexcept;

    /// `bytes` is a size of block, up to `max_block_bytes`.
    Place allocate(std::size_t bytes);
    void free(Place place) noexcept;

    std::size_t memory_bytes() const noexcept {
        return chunks_.size() * chunk_bytes + chunks_.memory_bytes();
    }

private:
    static constexpr std::size_t chunk_bytes = 64 * kibibyte;
    static constexpr std::size_t grain_bytes = 16;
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

        bool is_full() const noexcept {
            return first_freed == none && first_untouched + block_bytes > chunk_bytes;
        }
    };

    std::uint32_t& first_open(std::size_t block_bytes) noexcept {
        return first_open_[block_bytes / grain_bytes - 1];
    }
    void open(std::uint32_t index) noexcept;
    void close(std::uint32_t index) noexcept;

    std::pmr::memory_resource* memory_;
    FreeList<Chunk> chunks_;
    std::array<std::uint32_t, max_block_bytes / grain_bytes> first_open_;
};

}  // namespace ecsd::world
