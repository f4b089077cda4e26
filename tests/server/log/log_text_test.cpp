#include "log/log_text.hpp"

#include <chrono>
#include <string_view>

#include "support/catch.hpp"

namespace ecsd::log::log_text_test {

using namespace std::literals;

TEST_CASE("long text is cut between characters and marked") {
    CHECK(shorten("ab😀cdef", 10) == "ab😀cdef");
    CHECK(shorten("ab😀cdef", 9) == "ab😀…");
    CHECK(shorten("ab😀cdef", 8) == "ab…");
    CHECK(shorten("ab😀cdef", 5) == "ab…");
}

TEST_CASE("a printed line has the time in UTC then level and source and text") {
    const std::chrono::system_clock::time_point time{1'709'210'096s + 7999us};
    CHECK(printable_line(time, Level::warn, "combat", "© {} 100%s é") ==
          "2024-02-29T12:34:56.007Z warn  [combat] © {} 100%s é\n");
}

TEST_CASE("a client's name cannot make its line pass for the server's") {
    CHECK(printable_line({}, Level::info, "ecsd] a [b", "c") ==
          "1970-01-01T00:00:00.000Z info  [ecsd) a [b] c\n");
}

TEST_CASE("a printed line holds no control characters") {
    CHECK(printable_line({}, Level::error, "a\nb", "\r\t\0\x1b[2J\x7f\xc2\x80\xc2\x9f"sv) ==
          R"(1970-01-01T00:00:00.000Z error [a\nb] \r\t\x00\x1b[2J\x7f\u0080\u009f)"
          "\n");
}

}  // namespace ecsd::log::log_text_test
