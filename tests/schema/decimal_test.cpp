#include "base/decimal.hpp"

#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd {

TEMPLATE_TEST_CASE("a decimal is read as from_chars reads it", "", float, double) {
    const auto check = [](const std::string& text) {
        TestType expected = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), expected);
        const bool is_number = error == std::errc{} && std::isfinite(expected);
        std::string_view rest = text;
        const auto number = take_decimal<TestType>(rest);
        CAPTURE(text);
        REQUIRE(number.has_value() == is_number);
        REQUIRE(rest == (is_number ? end : text));
        REQUIRE(
            (!number || (*number == expected && std::signbit(*number) == std::signbit(expected))));
    };
    for (const char* text : {"inf", "nan", "0x10", "1e-45", "5e-324", "1.7976931348623159e308",
                             "16777217.0000000001", "0e99999999999999999999", "1,5", " 1"}) {
        check(text);
    }
    constexpr std::string_view symbols = "00112345789..-+eEs";
    test::Random random(1);
    for (int round = 0; round < 5000; ++round) {
        std::string text(random.below(10U), ' ');
        for (char& symbol : text) {
            symbol = random.pick(symbols);
        }
        check(text);
    }
}

}  // namespace ecsd
