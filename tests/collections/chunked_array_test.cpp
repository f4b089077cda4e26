#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/chunked_array.hpp>

#include "collections/elements.hpp"
#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::chunked_array_test {

using Texts = ChunkedArray<std::string, 4>;
using Bytes = ChunkedArray<std::byte, std::dynamic_extent>;

static_assert(std::random_access_iterator<Texts::const_iterator>);
static_assert(!std::is_copy_constructible_v<ChunkedArray<Tracked, 4>>);

Texts one_full_chunk() {
    Texts array;
    for (std::size_t i = 0; i < 4; ++i) {
        array.push_back(long_text(i));
    }
    return array;
}

TEST_CASE("a chunked array behaves like a vector") {
    Random random(GENERATE(1, 2, 3));
    {
        ChunkedArray<Tracked, 4> array;
        std::vector<int> model;
        for (int step = 1; step < 2000; ++step) {
            if (random.one_in(20)) {
                model.resize(random.below(40U));
                array.resize(model.size());
            } else if (random.one_in(20)) {
                array.shrink_to_fit();
                REQUIRE(array.capacity() == (model.size() + 3) / 4 * 4);
            } else if (random.one_in(3) && !model.empty()) {
                REQUIRE(array.back() == model.back());
                array.pop_back();
                model.pop_back();
            } else {
                array.emplace_back(step);
                model.push_back(step);
            }
            std::vector<int> swept;
            for (std::size_t i = 0; i < array.chunk_count(); ++i) {
                swept.insert(swept.end(), array.chunk(i).begin(), array.chunk(i).end());
            }
            REQUIRE(swept == model);
            REQUIRE(numbers(array) == model);
            REQUIRE(Tracked::alive == model.size());
        }
    }
    CHECK(Tracked::alive == 0);
}

TEST_CASE("references into a chunked array survive growth") {
    Texts array = one_full_chunk();
    const std::string* first = &array[0];
    for (int i = 0; i < 100; ++i) {
        array.push_back(array[0]);
    }
    CHECK(&array[0] == first);
    CHECK(array.back() == long_text(0));
}

TEST_CASE("a chunked array of bytes takes any chunk size and keeps bytes when resized") {
    Bytes column(std::size_t{12} * 3);
    column.resize_for_overwrite(100);
    REQUIRE(column.chunk_count() == 3);
    CHECK(column.chunk(2).size() == 28);
    CHECK(&column[37] == column.chunk_data(1) + 1);
    column[99] = std::byte{7};

    const std::size_t allocations = allocations_in([&] {
        column.resize_for_overwrite(0);
        column.resize_for_overwrite(108);
    });
    CHECK(allocations == 0);
    CHECK(column[99] == std::byte{7});
}

TEST_CASE("chunks are aligned for any scalar even in a packed resource") {
    std::pmr::monotonic_buffer_resource packed;
    Bytes column(3, &packed);
    column.reserve(6);
    CHECK(reinterpret_cast<std::uintptr_t>(column.chunk_data(1)) % alignof(std::max_align_t) == 0);
}

TEST_CASE("chunks return to the resource that they came from") {
    CountingResource first;
    CountingResource second;
    Bytes source(10, &first);
    Bytes target(7, &second);
    CHECK(first.bytes() == 0);
    source.resize(25);
    target.resize(1);

    target = std::move(source);
    CHECK(target.chunk_size() == 10);
    CHECK(second.bytes() == 0);
    target.clear();
    CHECK(first.bytes() == 30);
    target.shrink_to_fit();
    CHECK(first.bytes() == 0);
    CHECK(target.memory_bytes() == 0);
}

TEST_CASE("a chunked array is a value and survives allocation failure") {
    const auto push = [](Texts& array) { array.push_back(long_text(9)); };
    check_value_semantics(one_full_chunk, push, texts<Texts>);
    check_strong_guarantee(one_full_chunk, push, texts<Texts>);
    check_strong_guarantee(
        one_full_chunk, [](Texts& array) { array.resize(11, array[1]); }, texts<Texts>);
}

}  // namespace ecsd::test::chunked_array_test
