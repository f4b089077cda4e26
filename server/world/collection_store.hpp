#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include <ecsd/free_list.hpp>

#include "chunk_store.hpp"
#include "component_index.hpp"
#include "elements.hpp"
#include "field.hpp"
#include "shape.hpp"

namespace ecsd::world {

/// What a cell holds of a block. An empty value has none.
enum class BlockRef : std::uint32_t { none = 0 };

/// Each component's shape, and the blocks of the values that are not inline.
class CollectionStore {
public:
    explicit CollectionStore(std::pmr::memory_resource* memory) noexcept
        : memory_(memory), chunks_(memory) {}
    CollectionStore(const CollectionStore&) = delete;
    CollectionStore& operator=(const CollectionStore&) = delete;
    ~CollectionStore();

    /// A shape stays known after its component has gone, until its id is defined again.
    void define(const Component& component);
    const Shape& shape(ComponentId component) const noexcept { return kind_of(component).shape; }

    /// The elements of a cell of variable size. The view lasts until the cell or its block moves.
    Elements elements(const Shape& shape, std::byte* cell) noexcept {
        if (!shape.refers()) {
            auto* header = reinterpret_cast<std::uint32_t*>(cell);
            return {cell + shape.items_offset, shape.element_bytes, shape.capacity, header,
                    shape.storage == Shape::Storage::fixed_ring ? header + 1 : nullptr};
        }
        return elements(shape, load<BlockRef>(cell));
    }
    /// For reading only.
    Elements elements(const Shape& shape, const std::byte* cell) const noexcept {
        return const_cast<CollectionStore*>(this)->elements(shape, const_cast<std::byte*>(cell));
    }
    Elements elements(const Shape& shape, BlockRef ref) noexcept {
        if (ref == BlockRef::none) {
            return {};
        }
        Block& block = blocks_[static_cast<std::uint32_t>(ref) - 1];
        return {block.data, shape.element_bytes, block.capacity, &block.size, &block.head};
    }

    void prefetch(BlockRef ref) const noexcept {
        if (ref != BlockRef::none) {
            __builtin_prefetch(&blocks_[static_cast<std::uint32_t>(ref) - 1]);
        }
    }

    /// The most elements that a cell's collection may have, if its kind has a most.
    static std::uint32_t length_of(const Shape& shape, const std::byte* cell) noexcept {
        const auto own = shape.storage == Shape::Storage::array_ring
                             ? load<std::uint32_t>(cell + sizeof(BlockRef))
                             : 0;
        return own != 0 ? own : shape.capacity != 0 ? shape.capacity : UINT32_MAX;
    }

    /// What a block takes, or would take for `count` elements.
    std::size_t block_bytes(BlockRef ref) const noexcept {
        return sizeof(Block) + blocks_[static_cast<std::uint32_t>(ref) - 1].bytes;
    }
    std::size_t block_bytes(const Shape& shape, std::uint32_t count) const noexcept {
        const auto bytes = std::size_t{count} * shape.element_bytes;
        return sizeof(Block) +
               (is_in_chunk(shape, bytes) ? ChunkStore::block_size_for(bytes) : bytes);
    }

    /// An empty block, with room for at least `count` elements.
    BlockRef allocate(ComponentId component, std::uint32_t count);
    void free(BlockRef ref) noexcept;

    std::size_t block_count() const noexcept { return blocks_.size(); }
    std::size_t memory_bytes() const noexcept;
    /// Without the unused parts of chunks, which components share.
    std::size_t memory_bytes(ComponentId component) const noexcept {
        return kind_of(component).bytes;
    }

private:
    static constexpr std::uint32_t no_chunk = UINT32_MAX;

    struct Block {
        std::byte* data;
        std::uint32_t chunk;
        std::uint32_t bytes;
        ComponentId component;
        std::uint32_t capacity;
        std::uint32_t size = 0;
        std::uint32_t head = 0;
    };

    struct Kind {
        Shape shape;
        std::size_t bytes = 0;
    };

    static bool is_in_chunk(const Shape& shape, std::size_t bytes) noexcept {
        return shape.storage != Shape::Storage::queue && bytes <= ChunkStore::max_block_bytes;
    }

    const Kind& kind_of(ComponentId component) const noexcept {
        return kinds_[index_of(component)];
    }

    std::pmr::memory_resource* memory_;
    std::vector<Kind> kinds_;
    ChunkStore chunks_;
    FreeList<Block> blocks_;
    /// Of the blocks that are not in chunks.
    std::size_t heap_bytes_ = 0;
};

}  // namespace ecsd::world
