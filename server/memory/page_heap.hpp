#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "base/protocol_limits.hpp"

namespace ecsd::memory {

/// Blocks of whole pages, cut from regions that are each one huge page. Not thread-safe.
///
/// A huge page costs one fault where small pages cost 512, and makes scattered rows quicker to
/// reach. But it is resident as a whole. So a small heap asks for none, and a region that gives
/// back some of its pages stops being one.
class PageHeap {
public:
    static constexpr std::size_t region_bytes = 2 * mebibyte;
    /// How many regions it has before it asks for huge pages.
    static constexpr std::size_t plain_regions = 2;

    PageHeap();
    PageHeap(const PageHeap&) = delete;
    PageHeap& operator=(const PageHeap&) = delete;
    ~PageHeap();

    bool is_whole_pages(std::size_t bytes) const noexcept {
        return bytes > 0 && bytes % page_bytes_ == 0;
    }

    /// Throws `std::bad_alloc`. A block of over half a region is mapped by itself.
    void* allocate(std::size_t bytes);
    /// The system has its pages back once a block of another region is released, or after `trim`.
    void release(void* block, std::size_t bytes) noexcept;
    void trim() noexcept;

    std::size_t region_count() const noexcept { return regions_.size(); }

private:
    /// Free pages in a row.
    struct Gap {
        std::size_t first = 0;
        std::size_t end = 0;

        std::size_t size() const noexcept { return end - first; }
    };

    struct Region {
        /// A bit for each page, which has at least 4 KiB.
        std::array<std::uint64_t, region_bytes / (4 * kibibyte) / 64> used{};
        std::size_t longest_gap = 0;
    };

    std::size_t next_page(const Region& region, std::size_t from, bool is_used) const noexcept;
    /// It is empty if there is none.
    Gap next_gap(const Region& region, std::size_t from) const noexcept;
    void add_region();
    void flip(std::byte* start, Region& region, std::size_t first, std::size_t count) noexcept;

    std::size_t page_bytes_;
    std::size_t region_pages_;
    std::map<std::byte*, Region> regions_;
    /// Each region's longest gap, and its start.
    std::set<std::pair<std::size_t, std::byte*>> by_room_;
    /// The region whose freed pages are still resident. Blocks tend to be freed in their order, so
    /// waiting for it to empty saves a system call for each.
    std::byte* untrimmed_ = nullptr;
};

}  // namespace ecsd::memory
