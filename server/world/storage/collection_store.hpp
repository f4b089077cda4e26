#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <utility>
#include <vector>

#include "base/raw_bytes.hpp"
#include "types/component_index.hpp"
#include "world/storage/block_table.hpp"
#include "world/storage/chunk_store.hpp"
#include "world/storage/elements.hpp"
#include "world/storage/shape.hpp"

namespace ecsd::world {

/// What a cell holds of a block. An empty value has none.
enum class BlockRef : std::uint32_t { none = 0 };

/// Each component's shape, and the blocks of the values that are not inline.
class CollectionStore {
public:
    explicit CollectionStore(std::pmr::memory_resource* memory) noexcept
        : memory_(memory), chunks_(memory), blocks_(memory) {}
    CollectionStore(const CollectionStore&) = delete;
    CollectionStore& operator=(const CollectionStore&) = delete;
    ~CollectionStore();

    /// A shape stays known after its component has gone, until its id is defined again.
    void define(const Component& component);
    const Shape& shape(ComponentId component) const noexcept { return kind_of(component).shape; }

    /// The elements of a cell of variable size, to read. The view lasts until the cell or its block
    /// moves.
    Elements elements(const Shape& shape, const std::byte* cell) const noexcept {
        if (!shape.refers()) {
            auto* const bytes = const_cast<std::byte*>(cell);
            auto* const header = reinterpret_cast<std::uint32_t*>(bytes);
            return {bytes + shape.items_offset, shape.element_bytes, shape.capacity, header,
                    shape.storage == Shape::Storage::fixed_ring ? header + 1 : nullptr};
        }
        const auto ref = load<BlockRef>(cell);
        return ref != BlockRef::none ? elements_in(shape, const_cast<Block&>(block(ref)))
                                     : Elements{};
    }
    /// The same, to change.
    Elements elements(const Shape& shape, std::byte* cell) noexcept {
        return shape.refers() ? elements(shape, load<BlockRef>(cell))
                              : std::as_const(*this).elements(shape, cell);
    }
    Elements elements(const Shape& shape, BlockRef ref) noexcept {
        if (ref == BlockRef::none) {
            return {};
        }
        Block& edited = blocks_[entry_of(ref)];
        edited.rests = 0;
        return elements_in(shape, edited);
    }

    void prefetch(BlockRef ref) const noexcept {
        if (ref != BlockRef::none) {
            __builtin_prefetch(&block(ref));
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
        return sizeof(Block) + block(ref).bytes;
    }
    std::size_t block_bytes(const Shape& shape, std::uint32_t count) const noexcept {
        return sizeof(Block) + room_for(shape, count);
    }

    /// An empty block, with room for at least `count` elements.
    BlockRef allocate(ComponentId component, std::uint32_t count);
    void free(BlockRef ref) noexcept;

    // For compaction, between transactions.

    /// A block keeps its room to grow until this many surveys have found it unchanged.
    static constexpr std::uint32_t surveys_to_rest = 3;

    /// In the gaps between blocks.
    std::size_t spare_bytes() const noexcept {
        return chunks_.spare_bytes() + blocks_.spare_bytes();
    }
    /// A survey visits each entry below this.
    std::uint32_t entry_bound() const noexcept { return blocks_.index_bound(); }
    /// Returns the spare bytes within that entry's block, if there is one.
    std::size_t survey(std::uint32_t entry) noexcept;
    void plan_compaction() noexcept { chunks_.plan_compaction(); }
    /// Moves the block of a cell that refers to one, if that frees memory. Returns the bytes
    /// copied.
    std::size_t compact(std::byte* cell);

    std::size_t block_count() const noexcept { return blocks_.size(); }
    std::size_t memory_bytes() const noexcept;
    /// Without the unused parts of chunks, which components share.
    std::size_t memory_bytes(ComponentId component) const noexcept {
        return kind_of(component).bytes;
    }

private:
    struct Kind {
        Shape shape;
        std::size_t bytes = 0;
    };

    static std::uint32_t entry_of(BlockRef ref) noexcept {
        return static_cast<std::uint32_t>(ref) - 1;
    }
    const Block& block(BlockRef ref) const noexcept { return blocks_[entry_of(ref)]; }

    static Elements elements_in(const Shape& shape, Block& block) noexcept {
        return {block.data, shape.element_bytes, block.capacity, &block.size, &block.head};
    }

    static std::size_t room_for(const Shape& shape, std::size_t count) noexcept {
        const auto bytes = count * shape.element_bytes;
        return bytes <= ChunkStore::max_block_bytes ? ChunkStore::block_size_for(bytes) : bytes;
    }

    Block take_room(ComponentId component, std::size_t bytes);
    void give_back(const Block& block) noexcept;
    std::size_t snug_bytes(const Block& block) const noexcept;

    const Kind& kind_of(ComponentId component) const noexcept {
        return kinds_[index_of(component)];
    }

    std::pmr::memory_resource* memory_;
    std::vector<Kind> kinds_;
    ChunkStore chunks_;
    BlockTable blocks_;
    /// Of the blocks that are not in chunks.
    std::size_t heap_bytes_ = 0;
};

}  // namespace ecsd::world
