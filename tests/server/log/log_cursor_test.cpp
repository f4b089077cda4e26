#include "log/log_cursor.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::log::log_cursor_test {

using Numbers = std::vector<std::uint64_t>;

void append(LogRing& ring, int count, Level level = Level::info) {
    for (int i = 0; i < count; ++i) {
        ring.append({.level = level, .source = "game", .text = "sixsix"});
    }
}

Numbers numbers(const Page& page) {
    Numbers result;
    result.reserve(page.lines.size());
    for (const Line* line : page.lines) {
        result.push_back(line->number);
    }
    return result;
}

TEST_CASE("a slow reader is told once how many lines of any level it missed") {
    LogRing ring(3);
    Cursor cursor(GENERATE(0, 1), {Level::warn});
    append(ring, 7, Level::debug);
    append(ring, 1, Level::error);

    const Page page = cursor.read(ring, SIZE_MAX);
    CHECK(page.missed == 5);
    CHECK(numbers(page) == Numbers{8});
    CHECK(cursor.caught_up(ring));
    CHECK(cursor.read(ring, SIZE_MAX).missed == 0);
}

TEST_CASE("every line is either read or counted as missed") {
    test::Random random(GENERATE(1, 2, 3));
    LogRing ring(16);
    Cursor cursor(1, {Level::debug});
    std::uint64_t expected = 1;
    for (int step = 0; step < 500; ++step) {
        append(ring, random.below(random.one_in(10) ? 40 : 5));
        const Page page = cursor.read(ring, random.below(600U));
        expected += page.missed;
        for (const Line* line : page.lines) {
            REQUIRE(line->number == expected++);
        }
        REQUIRE(cursor.next_number() == expected);
    }
}

TEST_CASE("a page keeps to its size but always makes progress") {
    constexpr std::size_t line_bytes = line_overhead_bytes + 10;
    LogRing ring(10);
    append(ring, 7);
    Cursor cursor(1, {Level::info});
    CHECK(numbers(cursor.read(ring, 3 * line_bytes)) == Numbers{1, 2, 3});
    CHECK(numbers(cursor.read(ring, 3 * line_bytes - 1)) == Numbers{4, 5});
    CHECK(numbers(cursor.read(ring, 0)) == Numbers{6});
    CHECK_FALSE(cursor.caught_up(ring));
}

TEST_CASE("a reader that resumes from beyond the end follows new lines") {
    LogRing ring(10);
    append(ring, 2);
    Cursor cursor(5000, {Level::info});
    REQUIRE_FALSE(cursor.caught_up(ring));
    CHECK(cursor.read(ring, SIZE_MAX).missed == 0);
    append(ring, 1);
    CHECK(numbers(cursor.read(ring, SIZE_MAX)) == Numbers{3});
}

TEST_CASE("a tail counts only lines of its level that are still in the ring") {
    LogRing ring(5);
    CHECK(start_of_tail(ring, 3, {Level::debug}) == 1);
    append(ring, 3, Level::error);
    append(ring, 1, Level::warn);
    append(ring, 2, Level::info);
    CHECK(start_of_tail(ring, 0, {Level::debug}) == 7);
    CHECK(start_of_tail(ring, 2, {Level::info}) == 5);
    CHECK(start_of_tail(ring, 2, {Level::warn}) == 3);
    CHECK(start_of_tail(ring, 9, {Level::error}) == 2);
}

}  // namespace ecsd::log::log_cursor_test
