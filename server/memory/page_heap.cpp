#include "memory/page_heap.hpp"

#include <algorithm>
#include <bit>
#include <new>

#include <sys/mman.h>
#include <unistd.h>

#include <ecsd/invariant.hpp>

namespace ecsd::memory {
namespace {

constexpr std::size_t bits_per_word = 64;

std::size_t offset_in_region(const void* address) noexcept {
    return reinterpret_cast<std::uintptr_t>(address) % PageHeap::region_bytes;
}

// It keeps the highest aligned part. The kernel maps downwards, so regions then touch, and count
// as one mapping.
std::byte* map_aligned(std::size_t bytes, bool is_huge) {
    constexpr auto slack = PageHeap::region_bytes;
    void* const mapped =
        mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        throw std::bad_alloc();
    }
    const auto after = offset_in_region(mapped);
    std::byte* const start = static_cast<std::byte*>(mapped) + (slack - after);
    munmap(mapped, slack - after);
    if (after > 0) {
        munmap(start + bytes, after);
    }
    // It is only advice, which a kernel without huge pages refuses.
    madvise(start, bytes, is_huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return start;
}

bool stands_alone(std::size_t bytes) noexcept {
    return bytes > PageHeap::region_bytes / 2;
}

}  // namespace

PageHeap::PageHeap()
    : page_bytes_(static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
      region_pages_(region_bytes / page_bytes_) {}

PageHeap::~PageHeap() {
    trim();
    invariant(regions_.empty(), "a heap outlives its blocks");
}

void* PageHeap::allocate(std::size_t bytes) {
    invariant(is_whole_pages(bytes), "a page heap is asked for whole pages");
    if (stands_alone(bytes)) {
        return map_aligned(bytes, true);
    }
    const auto pages = bytes / page_bytes_;
    if (by_room_.empty() || by_room_.rbegin()->first < pages) {
        add_region();
    }
    std::byte* const start = by_room_.lower_bound({pages, nullptr})->second;
    Region& region = regions_.find(start)->second;
    Gap gap = next_gap(region, 0);
    while (gap.size() < pages) {
        gap = next_gap(region, gap.end);
    }
    flip(start, region, gap.first, pages);
    return start + gap.first * page_bytes_;
}

void PageHeap::release(void* block, std::size_t bytes) noexcept {
    if (stands_alone(bytes)) {
        munmap(block, bytes);
        return;
    }
    const auto offset = offset_in_region(block);
    std::byte* const start = static_cast<std::byte*>(block) - offset;
    if (start != untrimmed_) {
        trim();
        untrimmed_ = start;
    }
    flip(start, regions_.find(start)->second, offset / page_bytes_, bytes / page_bytes_);
}

void PageHeap::trim() noexcept {
    std::byte* const start = std::exchange(untrimmed_, nullptr);
    if (start == nullptr) {
        return;
    }
    const Region& region = regions_.find(start)->second;
    if (region.longest_gap == region_pages_) {
        by_room_.erase({region_pages_, start});
        regions_.erase(start);
        munmap(start, region_bytes);
    } else if (region.longest_gap > 0) {
        // Or the kernel would fill the gaps again, to make a huge page.
        madvise(start, region_bytes, MADV_NOHUGEPAGE);
        for (Gap gap = next_gap(region, 0); gap.size() > 0; gap = next_gap(region, gap.end)) {
            madvise(start + gap.first * page_bytes_, gap.size() * page_bytes_, MADV_DONTNEED);
        }
    }
}

std::size_t PageHeap::next_page(const Region& region, std::size_t from,
                                bool is_used) const noexcept {
    for (; from < region_pages_; from += bits_per_word - from % bits_per_word) {
        const auto word = region.used[from / bits_per_word];
        if (const auto rest = (is_used ? word : ~word) >> (from % bits_per_word); rest != 0) {
            return std::min<std::size_t>(from + std::countr_zero(rest), region_pages_);
        }
    }
    return region_pages_;
}

PageHeap::Gap PageHeap::next_gap(const Region& region, std::size_t from) const noexcept {
    const auto first = next_page(region, from, false);
    return {first, next_page(region, first, true)};
}

// Its entries are made apart, since an allocation that meets a ceiling frees into this heap.
void PageHeap::add_region() {
    auto region = decltype(regions_){{nullptr, {.longest_gap = region_pages_}}}.extract(nullptr);
    auto room = decltype(by_room_){{region_pages_, nullptr}}.extract({region_pages_, nullptr});
    std::byte* const start = map_aligned(region_bytes, regions_.size() >= plain_regions);
    region.key() = start;
    room.value().second = start;
    regions_.insert(std::move(region));
    by_room_.insert(std::move(room));
}

void PageHeap::flip(std::byte* start, Region& region, std::size_t first,
                    std::size_t count) noexcept {
    for (auto page = first; page < first + count; ++page) {
        region.used[page / bits_per_word] ^= std::uint64_t{1} << (page % bits_per_word);
    }
    auto entry = by_room_.extract({region.longest_gap, start});
    region.longest_gap = 0;
    for (Gap gap = next_gap(region, 0); gap.size() > 0; gap = next_gap(region, gap.end)) {
        region.longest_gap = std::max(region.longest_gap, gap.size());
    }
    entry.value().first = region.longest_gap;
    by_room_.insert(std::move(entry));
}

}  // namespace ecsd::memory
