#include "world/storage/chunk_store.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/raw_bytes.hpp"

namespace ecsd::world {

ChunkStore::~ChunkStore() {
    chunks_.for_each(
        [&](std::uint32_t, const Chunk& chunk) { memory_->deallocate(chunk.data, chunk_bytes); });
}

std::size_t ChunkStore::block_size_for(std::size_t bytes) noexcept {
    // So few of these fit in a chunk that they may as well share all of it.
    if (bytes > chunk_bytes / 16) {
        const auto grains = (bytes + grain_bytes - 1) / grain_bytes;
        constexpr auto chunk_grains = chunk_bytes / grain_bytes;
        return chunk_grains / (chunk_grains / grains) * grain_bytes;
    }
    const auto step = std::max(grain_bytes, std::bit_floor(bytes) / 4);
    return (bytes + step - 1) / step * step;
}

ChunkStore::Place ChunkStore::allocate(std::size_t bytes) {
    SizeClass& size_class = class_of(bytes);
    if (size_class.first_open == none) {
        const auto index = chunks_.insert({nullptr, static_cast<std::uint32_t>(bytes)});
        try {
            chunks_[index].data = static_cast<std::byte*>(memory_->allocate(chunk_bytes));
        } catch (...) {
            chunks_.release(index);
            throw;
        }
        open(index);
        size_class.room += chunk_bytes / bytes;
    }
    return take_from(size_class.first_open);
}

ChunkStore::Place ChunkStore::take_from(std::uint32_t index) noexcept {
    Chunk& chunk = chunks_[index];
    auto offset = chunk.first_freed;
    if (offset != none) {
        chunk.first_freed = load<std::uint32_t>(chunk.data + offset);
    } else {
        offset = std::exchange(chunk.first_untouched, chunk.first_untouched + chunk.block_bytes);
    }
    ++chunk.used;
    chunk.is_leaving = false;
    --class_of(chunk.block_bytes).room;
    if (chunk.is_full()) {
        close(index);
    }
    return {chunk.data + offset, index};
}

void ChunkStore::free(Place place) noexcept {
    Chunk& chunk = chunks_[place.chunk];
    SizeClass& size_class = class_of(chunk.block_bytes);
    ++size_class.room;
    if (chunk.is_full()) {
        open(place.chunk);
    }
    if (--chunk.used > 0) {
        const auto offset = static_cast<std::uint32_t>(place.data - chunk.data);
        store(place.data, std::exchange(chunk.first_freed, offset));
        return;
    }
    close(place.chunk);
    size_class.room -= chunk_bytes / chunk.block_bytes;
    memory_->deallocate(chunk.data, chunk_bytes);
    chunks_.release(place.chunk);
    if (chunks_.empty()) {
        chunks_ = {};
    }
}

std::size_t ChunkStore::spare_bytes() const noexcept {
    std::size_t chunks = 0;
    for (std::size_t block_bytes = grain_bytes; const SizeClass& size_class : classes_) {
        chunks += size_class.room / (chunk_bytes / block_bytes);
        block_bytes += grain_bytes;
    }
    return chunks * chunk_bytes;
}

// The room in the chunks that stay is enough for the blocks of those that leave.
void ChunkStore::plan_compaction() noexcept {
    for (const SizeClass& size_class : classes_) {
        std::size_t open_count = 0;
        for (auto index = size_class.first_open; index != none; index = chunks_[index].next) {
            ++open_count;
        }
        for (auto index = size_class.first_open; index != none; index = chunks_[index].next) {
            Chunk& chunk = chunks_[index];
            chunk.is_leaving = open_count-- <= size_class.room / (chunk_bytes / chunk.block_bytes);
        }
    }
}

std::optional<ChunkStore::Place> ChunkStore::better_place(Place place) noexcept {
    const Chunk& chunk = chunks_[place.chunk];
    const auto first_open = class_of(chunk.block_bytes).first_open;
    if (!chunk.is_leaving || first_open == place.chunk) {
        return std::nullopt;
    }
    return take_from(first_open);
}

void ChunkStore::open(std::uint32_t index) noexcept {
    Chunk& chunk = chunks_[index];
    chunk.previous = none;
    chunk.next = std::exchange(class_of(chunk.block_bytes).first_open, index);
    if (chunk.next != none) {
        chunks_[chunk.next].previous = index;
    }
}

void ChunkStore::close(std::uint32_t index) noexcept {
    const Chunk& chunk = chunks_[index];
    (chunk.previous != none ? chunks_[chunk.previous].next
                            : class_of(chunk.block_bytes).first_open) = chunk.next;
    if (chunk.next != none) {
        chunks_[chunk.next].previous = chunk.previous;
    }
}

}  // namespace ecsd::world
