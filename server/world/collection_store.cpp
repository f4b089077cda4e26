#include "collection_store.hpp"

#include <algorithm>

namespace ecsd::world {

CollectionStore::~CollectionStore() {
    blocks_.for_each([&](std::uint32_t, const Block& block) {
        if (block.chunk == no_chunk) {
            memory_->deallocate(block.data, block.bytes);
        }
    });
}

void CollectionStore::define(const Component& component) {
    const std::size_t index = index_of(component.id);
    kinds_.resize(std::max(kinds_.size(), index + 1));
    kinds_[index].shape = Shape::of(component);
}

BlockRef CollectionStore::allocate(ComponentId component, std::uint32_t count) {
    Kind& kind = kinds_[index_of(component)];
    const auto bytes = block_bytes(kind.shape, count) - sizeof(Block);
    const auto index =
        blocks_.insert({nullptr, no_chunk, static_cast<std::uint32_t>(bytes), component,
                        static_cast<std::uint32_t>(bytes / kind.shape.element_bytes)});
    Block& block = blocks_[index];
    try {
        if (is_in_chunk(kind.shape, bytes)) {
            const auto place = chunks_.allocate(bytes);
            block.data = place.data;
            block.chunk = place.chunk;
        } else {
            block.data = static_cast<std::byte*>(memory_->allocate(bytes));
            heap_bytes_ += bytes;
        }
    } catch (...) {
        blocks_.release(index);
        throw;
    }
    kind.bytes += sizeof(Block) + bytes;
    return BlockRef{index + 1};
}

void CollectionStore::free(BlockRef ref) noexcept {
    const auto index = static_cast<std::uint32_t>(ref) - 1;
    invariant(blocks_.contains(index), "a block is freed once");
    const Block& block = blocks_[index];
    if (block.chunk != no_chunk) {
        chunks_.free({block.data, block.chunk});
    } else {
        memory_->deallocate(block.data, block.bytes);
        heap_bytes_ -= block.bytes;
    }
    kinds_[index_of(block.component)].bytes -= sizeof(Block) + block.bytes;
    blocks_.release(index);
    if (blocks_.empty()) {
        blocks_ = {};
    }
}

std::size_t CollectionStore::memory_bytes() const noexcept {
    return heap_bytes_ + chunks_.memory_bytes() + blocks_.memory_bytes();
}

}  // namespace ecsd::world
