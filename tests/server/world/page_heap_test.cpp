#include "memory/page_heap.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::memory::page_heap_test {

const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
const auto region_pages = PageHeap::region_bytes / page_bytes;

/// Each of its pages starts with its mark.
struct Block {
    Block(PageHeap& heap, std::size_t pages, std::uint8_t first_byte)
        : bytes(static_cast<std::uint8_t*>(heap.allocate(pages * page_bytes)), pages * page_bytes),
          mark(first_byte) {
        for (std::size_t at = 0; at < bytes.size(); at += page_bytes) {
            bytes[at] = mark;
        }
    }

    void release(PageHeap& heap) const {
        bool is_whole = true;
        for (std::size_t at = 0; at < bytes.size(); at += page_bytes) {
            is_whole = is_whole && bytes[at] == mark;
        }
        heap.release(bytes.data(), bytes.size());
        CHECK(is_whole);
    }

    bool is_resident() const {
        std::vector<unsigned char> pages(bytes.size() / page_bytes);
        return mincore(bytes.data(), bytes.size(), pages.data()) == 0 &&
               std::ranges::any_of(pages, [](unsigned char page) { return (page & 1U) != 0; });
    }

    std::span<std::uint8_t> bytes;
    std::uint8_t mark;
};

TEST_CASE("a page heap's blocks keep their bytes, and its gaps are used again") {
    test::Random random(GENERATE(1, 2, 3));
    PageHeap heap;
    std::vector<Block> blocks;
    std::size_t pages_held = 0;
    std::size_t most_held = 0;
    for (int step = 0; step < 3000; ++step) {
        if (random.below(600U) >= blocks.size()) {
            const auto pages = 1 + random.below(random.one_in(40) ? region_pages : 8);
            blocks.emplace_back(heap, pages, static_cast<std::uint8_t>(1 + step % 255));
            most_held = std::max(most_held, pages_held += pages);
        } else {
            std::swap(blocks[random.below(blocks.size())], blocks.back());
            pages_held -= blocks.back().bytes.size() / page_bytes;
            blocks.back().release(heap);
            blocks.pop_back();
        }
    }
    CHECK(heap.region_count() * region_pages <= 2 * most_held);
    for (const Block& block : blocks) {
        block.release(heap);
    }
    heap.trim();
    CHECK(heap.region_count() == 0);
}

TEST_CASE("a page heap gives back the pages between its blocks, even those of a huge page") {
    PageHeap heap;
    std::vector<Block> blocks;
    while (blocks.size() < (PageHeap::plain_regions + 2) * region_pages / 4) {
        blocks.emplace_back(heap, 4, 7);
    }
    CHECK(heap.region_count() == PageHeap::plain_regions + 2);
    for (std::size_t i = 0; i < blocks.size(); i += 2) {
        blocks[i].release(heap);
    }
    heap.trim();

    for (std::size_t i = 0; i < blocks.size(); ++i) {
        CHECK(blocks[i].is_resident() == (i % 2 == 1));
    }
    for (std::size_t i = 1; i < blocks.size(); i += 2) {
        blocks[i].release(heap);
    }
}

TEST_CASE("a small page heap holds only the pages that were touched") {
    PageHeap heap;
    const Block touched(heap, 1, 7);
    Block next = touched;
    next.bytes = {static_cast<std::uint8_t*>(heap.allocate(page_bytes)), page_bytes};

    CHECK_FALSE(next.is_resident());
    heap.release(next.bytes.data(), page_bytes);
    touched.release(heap);
}

}  // namespace ecsd::memory::page_heap_test
