#include "memory/heap.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include <malloc.h>

#include "base/protocol_limits.hpp"
#include "memory/page_heap.hpp"

namespace ecsd::memory {
namespace {

/// `malloc` keeps a block's size in front of it.
constexpr std::uint64_t block_header_bytes = sizeof(std::size_t);
/// Giving pages back to the system walks the whole heap.
constexpr std::size_t least_worth_trimming = 4 * mebibyte;

// One thread may release what another allocated, so either count may wrap. Their sum does not.
constinit std::uint64_t claimant_bytes = 0;
constinit std::atomic<std::uint64_t> other_bytes = 0;

constinit thread_local bool is_claimant = false;
constinit thread_local const Ceiling* current_ceiling = nullptr;

std::uint64_t size_of(void* block) noexcept {
    return block != nullptr ? malloc_usable_size(block) + block_header_bytes : 0;
}

void count(std::uint64_t change) noexcept {
    if (is_claimant) {
        claimant_bytes += change;
    } else {
        other_bytes.fetch_add(change, std::memory_order_relaxed);
    }
}

// AddressSanitizer guards the ends of only those blocks that come from `malloc`.
#ifdef __has_feature
constexpr bool is_sanitized = __has_feature(address_sanitizer);
#elif defined(__SANITIZE_ADDRESS__)
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

class BlockSource final : public std::pmr::memory_resource {
public:
    void trim() noexcept { pages_.trim(); }

private:
    bool takes_pages(std::size_t bytes) const noexcept {
        return !is_sanitized && pages_.is_whole_pages(bytes);
    }

    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        if (!takes_pages(bytes)) {
            return memory::allocate(bytes, alignment);
        }
        if (current_ceiling != nullptr) {
            current_ceiling->admit(bytes);
        }
        void* const block = pages_.allocate(bytes);
        count(bytes);
        return block;
    }

    void do_deallocate(void* block, std::size_t bytes, std::size_t /*alignment*/) override {
        if (!takes_pages(bytes)) {
            release(block);
            return;
        }
        count(0 - bytes);
        pages_.release(block, bytes);
    }

    bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }

    PageHeap pages_;
};

/// Never destroyed, since the process may end while it holds blocks.
constinit BlockSource* the_block_source = nullptr;

}  // namespace

void* allocate(std::size_t bytes, std::size_t alignment) {
    if (current_ceiling != nullptr) {
        current_ceiling->admit(bytes);
    }
    void* block = nullptr;
    if (alignment <= alignof(std::max_align_t)) {
        block = std::malloc(std::max<std::size_t>(bytes, 1));
    } else if (posix_memalign(&block, alignment, std::max<std::size_t>(bytes, 1)) != 0) {
        block = nullptr;
    }
    if (block == nullptr) {
        throw std::bad_alloc();
    }
    count(size_of(block));
    return block;
}

void* reallocate(void* block, std::size_t bytes) {
    const auto before = size_of(block);
    if (current_ceiling != nullptr && bytes > before) {
        current_ceiling->admit(bytes - before);
    }
    void* const moved = std::realloc(block, std::max<std::size_t>(bytes, 1));
    if (moved == nullptr) {
        throw std::bad_alloc();
    }
    count(size_of(moved) - before);
    return moved;
}

void release(void* block) noexcept {
    count(0 - size_of(block));
    std::free(block);
}

std::pmr::memory_resource* block_source() {
    if (the_block_source == nullptr) {
        the_block_source = new BlockSource;
    }
    return the_block_source;
}

void return_free_pages() noexcept {
    if (the_block_source != nullptr) {
        the_block_source->trim();
    }
    malloc_trim(0);
}

void claim_heap() noexcept {
    is_claimant = true;
}

std::uint64_t held_bytes() noexcept {
    return claimant_bytes + other_bytes.load(std::memory_order_relaxed);
}

Ceiling::Ceiling(std::uint64_t bytes, Use use, std::span<BlockPool* const> pools) noexcept
    : bytes_(bytes), use_(use), pools_(pools), outer_(current_ceiling) {
    if (outer_ == nullptr || bytes < outer_->bytes_) {
        current_ceiling = this;
    }
}

Ceiling::~Ceiling() {
    current_ceiling = outer_;
}

void Ceiling::make_room(std::size_t bytes) const {
    std::size_t freed = 0;
    for (BlockPool* pool : pools_) {
        freed += pool->release_idle();
    }
    if (freed >= least_worth_trimming) {
        return_free_pages();
    }
    if (bytes > bytes_ || held_bytes() > bytes_ - bytes) {
        throw CeilingReached(use_);
    }
}

}  // namespace ecsd::memory
