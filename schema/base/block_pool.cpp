#include "base/block_pool.hpp"

#include <algorithm>
#include <bit>
#include <new>

#include <ecsd/invariant.hpp>

namespace ecsd {
namespace {

bool is_plain(std::size_t bytes, std::size_t alignment) {
    return bytes < BlockPool::min_pooled_bytes && alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__;
}

}  // namespace

BlockPool::~BlockPool() {
    invariant(used_bytes_ == 0, "a pool outlives its blocks");
    release_idle();
}

std::size_t BlockPool::release_idle() noexcept {
    // The first call marks every idle block as unneeded, and the second frees it.
    return idle_bytes_ == 0 ? 0 : trim() + trim();
}

std::size_t BlockPool::trim() noexcept {
    const auto before = idle_bytes_;
    for (auto& size_class : classes_) {
        while (size_class.unneeded_count > 0) {
            --size_class.unneeded_count;
            source_->deallocate(take(size_class), size_class.bytes, max_alignment);
        }
        size_class.unneeded_count = size_class.idle_count;
    }
    return before - idle_bytes_;
}

BlockPool::SizeClass& BlockPool::class_for(std::size_t bytes) noexcept {
    // A size is rounded up to its five leading bits, of which the first is always set.
    const auto last = std::max(bytes, min_pooled_bytes) - 1;
    const auto shift = static_cast<std::size_t>(std::bit_width(last)) - 5;
    auto& size_class = classes_[shift * 16 + (last >> shift) - 16];
    size_class.bytes = ((last >> shift) + 1) << shift;
    return size_class;
}

void* BlockPool::take(SizeClass& size_class) noexcept {
    IdleBlock* block = size_class.idle;
    size_class.idle = block->next;
    --size_class.idle_count;
    size_class.unneeded_count = std::min(size_class.unneeded_count, size_class.idle_count);
    idle_bytes_ -= size_class.bytes;
    return block;
}

void* BlockPool::do_allocate(std::size_t bytes, std::size_t alignment) {
    invariant(alignment <= max_alignment, "blocks need no more than a cache line's alignment");
    void* block = nullptr;
    if (is_plain(bytes, alignment)) {
        block = ::operator new(bytes);
    } else if (auto& size_class = class_for(bytes); size_class.idle != nullptr) {
        block = take(size_class);
    } else {
        block = source_->allocate(size_class.bytes, max_alignment);
    }
    used_bytes_ += bytes;
    return block;
}

void BlockPool::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
    used_bytes_ -= bytes;
    if (is_plain(bytes, alignment)) {
        ::operator delete(block);
        return;
    }
    auto& size_class = class_for(bytes);
    if (idle_bytes_ + size_class.bytes > max_idle_bytes_) {
        source_->deallocate(block, size_class.bytes, max_alignment);
        return;
    }
    size_class.idle = new (block) IdleBlock{size_class.idle};
    ++size_class.idle_count;
    idle_bytes_ += size_class.bytes;
}

}  // namespace ecsd
