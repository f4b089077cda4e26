#include "world/storage/collection_store.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"

namespace ecsd::world {

static_assert(max_component_ids <= 1U << 24U, "a block has room for its component");

CollectionStore::~CollectionStore() {
    for (std::uint32_t entry = 0; entry < blocks_.index_bound(); ++entry) {
        if (blocks_.contains(entry) && blocks_[entry].chunk == Block::no_chunk) {
            memory_->deallocate(blocks_[entry].data, blocks_[entry].bytes);
        }
    }
}

void CollectionStore::define(const Component& component) {
    const std::size_t index = index_of(component.id);
    kinds_.resize(std::max(kinds_.size(), index + 1));
    kinds_[index].shape = Shape::of(component);
}

BlockRef CollectionStore::allocate(ComponentId component, std::uint32_t count) {
    blocks_.reserve_one();
    return BlockRef{blocks_.insert(take_room(component, room_for(shape(component), count))) + 1};
}

void CollectionStore::free(BlockRef ref) noexcept {
    invariant(blocks_.contains(entry_of(ref)), "a block is freed once");
    give_back(block(ref));
    blocks_.release(entry_of(ref));
}

Block CollectionStore::take_room(ComponentId component, std::size_t bytes) {
    Kind& kind = kinds_[index_of(component)];
    ChunkStore::Place place{nullptr, Block::no_chunk};
    if (bytes <= ChunkStore::max_block_bytes) {
        place = chunks_.allocate(bytes);
    } else {
        place.data = static_cast<std::byte*>(memory_->allocate(bytes));
        heap_bytes_ += bytes;
    }
    kind.bytes += sizeof(Block) + bytes;
    return {.data = place.data,
            .chunk = place.chunk,
            .bytes = static_cast<std::uint32_t>(bytes),
            .component = index_of(component) & 0xFF'FFFFU,
            .capacity = static_cast<std::uint32_t>(bytes / kind.shape.element_bytes)};
}

void CollectionStore::give_back(const Block& block) noexcept {
    if (block.chunk != Block::no_chunk) {
        chunks_.free({block.data, block.chunk});
    } else {
        memory_->deallocate(block.data, block.bytes);
        heap_bytes_ -= block.bytes;
    }
    kinds_[block.component].bytes -= sizeof(Block) + block.bytes;
}

// It leaves an eighth to grow by, so that pushes copy each element only a few times however often
// compaction comes between them.
std::size_t CollectionStore::snug_bytes(const Block& block) const noexcept {
    const Shape& form = kinds_[block.component].shape;
    const std::size_t size = std::max(block.size, 1U);
    if (block.rests < surveys_to_rest || 3 * std::size_t{block.bytes} <= 4 * room_for(form, size)) {
        return block.bytes;
    }
    return std::min<std::size_t>(block.bytes, room_for(form, size + size / 8));
}

std::size_t CollectionStore::survey(std::uint32_t entry) noexcept {
    if (!blocks_.contains(entry)) {
        return 0;
    }
    Block& surveyed = blocks_[entry];
    // Most blocks are snug. Writing to them would copy pages that a snapshot's process shares.
    const auto used = std::size_t{surveyed.size} * kinds_[surveyed.component].shape.element_bytes;
    if (3 * std::size_t{surveyed.bytes} <= 4 * used) {
        return 0;
    }
    if (surveyed.rests < surveys_to_rest) {
        ++surveyed.rests;
    }
    return surveyed.bytes - snug_bytes(surveyed);
}

std::size_t CollectionStore::compact(std::byte* cell) {
    const auto ref = load<BlockRef>(cell);
    if (ref == BlockRef::none) {
        return 0;
    }
    const auto entry = blocks_.move_down(entry_of(ref));
    if (entry != entry_of(ref)) {
        store(cell, BlockRef{entry + 1});
    }
    Block& old = blocks_[entry];
    if (const auto bytes = snug_bytes(old); bytes < old.bytes) {
        const ComponentId component{old.component};
        Block snug = take_room(component, bytes);
        elements_in(shape(component), old).read(0, old.size, snug.data);
        snug.size = old.size;
        give_back(std::exchange(old, snug));
        return bytes;
    }
    const auto place =
        old.chunk != Block::no_chunk ? chunks_.better_place({old.data, old.chunk}) : std::nullopt;
    if (!place) {
        return 0;
    }
    std::memcpy(place->data, old.data, old.bytes);
    chunks_.free({std::exchange(old.data, place->data), std::exchange(old.chunk, place->chunk)});
    return old.bytes;
}

std::size_t CollectionStore::memory_bytes() const noexcept {
    return heap_bytes_ + chunks_.memory_bytes() + blocks_.memory_bytes();
}

}  // namespace ecsd::world
