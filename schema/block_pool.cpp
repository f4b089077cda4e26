#include "block_pool.hpp"

#include <algorithm>
#include <new>

#include <ecsd/invariant.hpp>

namespace ecsd {
namespace {

constexpr std::align_val_t block_alignment{BlockPool::max_alignment};

}  // namespace

BlockPool::~BlockPool() {
    invariant(used_bytes_ == 0, "a pool outlives its blocks");
    // The first call marks every idle block as unneeded, and the second frees it.
    trim();
    trim();
}

std::size_t BlockPool::trim() noexcept {
    const auto before = idle_bytes_;
    for (auto&& [bytes, size_class] : classes_) {
        while (size_class.unneeded_count > 0) {
            --size_class.unneeded_count;
            ::operator delete(take(size_class, bytes), block_alignment);
        }
        size_class.unneeded_count = size_class.idle_count;
    }
    return before - idle_bytes_;
}

void* BlockPool::take(SizeClass& size_class, std::size_t bytes) noexcept {
    IdleBlock* block = size_class.idle;
    size_class.idle = block->next;
    --size_class.idle_count;
    size_class.unneeded_count = std::min(size_class.unneeded_count, size_class.idle_count);
    idle_bytes_ -= bytes;
    return block;
}

void* BlockPool::do_allocate(std::size_t bytes, std::size_t alignment) {
    invariant(alignment <= max_alignment, "blocks need no more than a cache line's alignment");
    void* block = nullptr;
    if (bytes < min_pooled_bytes) {
        block = alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__
                    ? ::operator new(bytes)
                    : ::operator new(bytes, block_alignment);
    } else {
        // The class is made here, so that freeing never allocates.
        auto& size_class = classes_[bytes];
        block = size_class.idle != nullptr ? take(size_class, bytes)
                                           : ::operator new(bytes, block_alignment);
    }
    used_bytes_ += bytes;
    return block;
}

void BlockPool::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
    used_bytes_ -= bytes;
    if (bytes < min_pooled_bytes && alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__) {
        ::operator delete(block);
    } else if (bytes < min_pooled_bytes || idle_bytes_ + bytes > max_idle_bytes_) {
        ::operator delete(block, block_alignment);
    } else {
        auto* size_class = classes_.find(bytes);
        invariant(size_class != nullptr, "a block is freed with the size that it was given");
        size_class->idle = new (block) IdleBlock{size_class->idle};
        ++size_class->idle_count;
        idle_bytes_ += bytes;
    }
}

}  // namespace ecsd
