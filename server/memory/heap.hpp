#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <new>
#include <span>

#include "base/block_pool.hpp"

// `malloc`, counted. The daemon's `operator new` comes here, so nothing that it holds is left out.

namespace ecsd::memory {

/// These throw `std::bad_alloc`, and then change nothing.
void* allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t));
void* reallocate(void* block, std::size_t bytes);
void release(void* block) noexcept;

/// The source of one thread's pools. It takes blocks of whole pages from a `PageHeap`, and counts
/// them too.
std::pmr::memory_resource* block_source();

/// Gives the system the pages that hold nothing. It walks the whole heap, and is for the
/// thread that uses `block_source`.
void return_free_pages() noexcept;

/// Lets the calling thread count with no atomic operations. Only one thread may, and only that
/// one may then call `held_bytes` or make a `Ceiling`.
void claim_heap() noexcept;

/// What all threads have allocated and not released, with the allocator's own rounding.
std::uint64_t held_bytes() noexcept;

/// What memory is wanted for, from the first to be refused to the last.
enum class Use : std::uint8_t {
    /// A larger world.
    growth,
    /// Undo, scratch, replies and watches.
    work,
    /// Frames on their way in.
    input,
    /// The work of a request that only takes things away.
    removal,
};

/// An allocation would have passed a ceiling.
class CeilingReached : public std::bad_alloc {
public:
    explicit CeilingReached(Use use) noexcept : use_(use) {}
    Use use() const noexcept { return use_; }

private:
    Use use_;
};

/// While it lives, an allocation on this thread that would take `held_bytes` past `bytes` first
/// empties the pools of their idle blocks, and then throws `CeilingReached` if that was not
/// enough. Ceilings nest, and the lowest holds.
class Ceiling {
public:
    Ceiling(std::uint64_t bytes, Use use, std::span<BlockPool* const> pools = {}) noexcept;
    Ceiling(const Ceiling&) = delete;
    Ceiling& operator=(const Ceiling&) = delete;
    ~Ceiling();

    /// As if that much were about to be allocated.
    void admit(std::size_t bytes) const {
        if (bytes > bytes_ || held_bytes() > bytes_ - bytes) [[unlikely]] {
            make_room(bytes);
        }
    }

private:
    void make_room(std::size_t bytes) const;

    std::uint64_t bytes_;
    Use use_;
    std::span<BlockPool* const> pools_;
    const Ceiling* outer_;
};

}  // namespace ecsd::memory
