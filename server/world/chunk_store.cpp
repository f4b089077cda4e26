#include "chunk_store.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "field.hpp"

namespace ecsd::world {

ChunkStore::ChunkStore(std::pmr::memory_resource* memory) noexcept : memory_(memory) {
    first_open_.fill(none);
}

ChunkStore::~ChunkStore() {
    chunks_.for_each(
        [&](std::uint32_t, const Chunk& chunk) { memory_->deallocate(chunk.data, chunk_bytes); });
}

std::size_t ChunkStore::block_size_for(std::size_t bytes) noexcept {
    const auto step = std::max(grain_bytes, std::bit_floor(bytes) / 4);
    return (bytes + step - 1) / step * step;
}

ChunkStore::Place ChunkStore::allocate(std::size_t bytes) {
    if (first_open(bytes) == none) {
        const auto index = chunks_.insert({nullptr, static_cast<std::uint32_t>(bytes)});
        try {
            chunks_[index].data = static_cast<std::byte*>(memory_->allocate(chunk_bytes));
        } catch (...) {
            chunks_.release(index);
            throw;
        }
        open(index);
    }
    const auto index = first_open(bytes);
    Chunk& chunk = chunks_[index];
    auto offset = chunk.first_freed;
    if (offset != none) {
        chunk.first_freed = load<std::uint32_t>(chunk.data + offset);
    } else {
        offset = std::exchange(chunk.first_untouched, chunk.first_untouched + chunk.block_bytes);
    }
    ++chunk.used;
    if (chunk.is_full()) {
        close(index);
    }
    return {chunk.data + offset, index};
}

void ChunkStore::free(Place place) noexcept {
    Chunk& chunk = chunks_[place.chunk];
    if (chunk.is_full()) {
        open(place.chunk);
    }
    if (--chunk.used > 0) {
        const auto offset = static_cast<std::uint32_t>(place.data - chunk.data);
        store(place.data, std::exchange(chunk.first_freed, offset));
        return;
    }
    close(place.chunk);
    memory_->deallocate(chunk.data, chunk_bytes);
    chunks_.release(place.chunk);
    if (chunks_.empty()) {
        chunks_ = {};
    }
}

void ChunkStore::open(std::uint32_t index) noexcept {
    Chunk& chunk = chunks_[index];
    chunk.previous = none;
    chunk.next = std::exchange(first_open(chunk.block_bytes), index);
    if (chunk.next != none) {
        chunks_[chunk.next].previous = index;
    }
}

void ChunkStore::close(std::uint32_t index) noexcept {
    const Chunk& chunk = chunks_[index];
    (chunk.previous != none ? chunks_[chunk.previous].next : first_open(chunk.block_bytes)) =
        chunk.next;
    if (chunk.next != none) {
        chunks_[chunk.next].previous = chunk.previous;
    }
}

}  // namespace ecsd::world
