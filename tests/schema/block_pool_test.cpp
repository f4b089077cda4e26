#include "base/block_pool.hpp"

#include <algorithm>
#include <cstdint>

#include "base/protocol_limits.hpp"
#include "support/catch.hpp"

namespace ecsd::block_pool_test {

bool is_aligned(const void* address, std::size_t alignment) {
    return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

TEST_CASE("a pool reuses a block for about the same size") {
    BlockPool pool(mebibyte);
    void* block = pool.allocate(100'000);
    CHECK(is_aligned(block, BlockPool::max_alignment));
    CHECK(pool.used_bytes() == 100'000);
    pool.deallocate(block, 100'000);
    CHECK(pool.used_bytes() == 0);

    CHECK(pool.allocate(100'100) == block);
    CHECK(pool.idle_bytes() == 0);
    pool.deallocate(block, 100'100);
}

TEST_CASE("a pool rounds a size up by at most a sixteenth and honours alignment") {
    for (std::size_t bytes = 1; bytes < mebibyte; bytes += 1 + bytes / 7) {
        CAPTURE(bytes);
        BlockPool pool(gibibyte);
        void* block = pool.allocate(bytes, 32);
        REQUIRE(is_aligned(block, 32));
        pool.deallocate(block, bytes, 32);
        REQUIRE(pool.idle_bytes() >= bytes);
        REQUIRE(pool.idle_bytes() <= std::max(bytes + bytes / 16, BlockPool::min_pooled_bytes));
    }
}

TEST_CASE("a pool keeps no more than its limit and trims what stayed idle") {
    BlockPool pool(3 * 4096UL);
    for (void* block :
         {pool.allocate(4096), pool.allocate(4096), pool.allocate(4096), pool.allocate(4096)}) {
        pool.deallocate(block, 4096);
    }
    CHECK(pool.idle_bytes() == 3 * 4096UL);
    CHECK(pool.trim() == 0);

    pool.deallocate(pool.allocate(4096), 4096);
    CHECK(pool.trim() == 2 * 4096UL);
    CHECK(pool.trim() == 4096);
}

}  // namespace ecsd::block_pool_test
