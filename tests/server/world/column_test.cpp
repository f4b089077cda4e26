#include "world/storage/column.hpp"

#include <vector>

#include "base/block_pool.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::world::column_test {

using Bytes = std::vector<std::byte>;

Bytes contents(const Column& column) {
    Bytes bytes(std::size_t{column.size()} * column.value_bytes());
    column.read(0, column.size(), bytes.data());
    return bytes;
}

TEST_CASE("a column holds what a vector would") {
    const std::size_t width = GENERATE(1, 12, 37);
    test::Random random(width);
    BlockPool memory(0);
    Column column(static_cast<std::uint32_t>(width), &memory);
    Bytes expected;
    const auto fill = [&](std::uint32_t row, std::uint32_t count) {
        auto next = random.bits();
        for (auto& byte : std::span{expected}.subspan(row * width, count * width)) {
            byte = std::byte(next++ % 251);
        }
        column.write(row, count, expected.data() + row * width);
    };

    for (int step = 0; step < 300; ++step) {
        const auto size = column.size();
        const auto row = random.below(size + 1);
        const auto count = random.below(size - row + 1);
        switch (random.below(5)) {
            case 0: {
                const auto rows = random.below(random.one_in(2) ? 3 * chunk_rows : 40);
                column.reserve(rows);
                column.resize(rows);
                expected.resize(rows * width);
                fill(std::min(size, rows), rows - std::min(size, rows));
                break;
            }
            case 1:
                fill(row, count);
                break;
            case 2:
                column.zero(row, count);
                std::fill_n(expected.data() + row * width, count * width, std::byte{0});
                break;
            case 3: {
                const auto copied = std::min(row, count);
                const auto to = random.below(row - copied + 1);
                column.copy(to, copied, column, row);
                std::copy_n(expected.data() + row * width, copied * width,
                            expected.data() + to * width);
                break;
            }
            default:
                column.shrink_to_fit();
                REQUIRE(memory.used_bytes() <= 8 * expected.size() + 256);
        }
        CAPTURE(width, step);
        REQUIRE((contents(column) == expected));
    }
}

TEST_CASE("a column's rows stay put once it has a full chunk") {
    Column column(4, std::pmr::new_delete_resource());
    column.reserve(chunk_rows);
    column.resize(chunk_rows);
    const auto* first = column.at(0);
    column.reserve(100 * chunk_rows);

    CHECK(column.at(0) == first);
    CHECK(column.at(chunk_rows - 1) == first + std::size_t{4} * (chunk_rows - 1));
}

}  // namespace ecsd::world::column_test
