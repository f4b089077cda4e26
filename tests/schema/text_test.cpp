#include "base/text.hpp"

#include <ecsd/entity.hpp>
#include <ecsd/position.hpp>

#include "base/name_match.hpp"
#include "schema/refusals.hpp"
#include "spelling/entity_name.hpp"
#include "wire/address.hpp"

namespace ecsd::text_test {

using test::check_refused;

TEST_CASE("printable text has no controls and is valid UTF-8") {
    CHECK(printable("héros 世界") == "héros 世界");
    CHECK(printable("a\n\r\t\x1B[2J\x7F") == R"(a\n\r\t\u001b[2J\u007f)");
    CHECK(printable(std::string_view("\0", 1)) == R"(\u0000)");
    CHECK(printable("\xC2\x9B") == R"(\u009b)");
    const std::string right_to_left_override{'\xE2', '\x80', '\xAE'};
    CHECK(printable(right_to_left_override) == R"(\u202e)");
    for (const std::string broken : {"\xFF", "\xE4\xB8", "\xF0", "\xC0\x80", "\xED\xA0\x80"}) {
        CHECK_FALSE(is_utf8(broken));
        CHECK(printable("a" + broken) == "a\uFFFD");
        CHECK(printable(broken + "z") == "\uFFFDz");
    }
}

TEST_CASE("long text in quotes is cut between characters") {
    const std::string start(119, 'a');
    CHECK(in_quotes("a\n") == R"("a\n")");
    CHECK(in_quotes(start + "b") == '"' + start + "b\"");
    CHECK(in_quotes(start + "é") == '"' + start + "...\"");
}

TEST_CASE("text is trimmed and split and read as a whole number") {
    CHECK(trimmed("  a b\t ") == "a b\t");
    CHECK(trimmed(" \r\n", " \r\n").empty());
    CHECK(split(",a, b,,c ", ", ") == std::vector<std::string_view>{"a", "b", "c"});
    std::uint8_t number = 0;
    CHECK((parse_whole("fe", number, 16) && number == 254));
    for (const auto* text : {"", "256", "-1", "1 ", "1.0"}) {
        CHECK_FALSE(parse_whole(text, number));
    }
}

TEST_CASE("a size is written in the largest unit that it fills") {
    CHECK(byte_size(0) == "0 B");
    CHECK(byte_size(1023) == "1023 B");
    CHECK(byte_size(1536) == "1.5 KiB");
    CHECK(byte_size(16 << 20) == "16 MiB");
    CHECK(byte_size(UINT64_MAX) == "16777216.0 TiB");
}

TEST_CASE("only a likely slip gets a suggestion") {
    const std::vector<std::string_view> names{"x", "Health", "Wealth", "Position"};
    for (const auto* slip : {"Helth", "Haelth", "HEALTH", "Healthy"}) {
        CHECK(suggestion(slip, names) == R"( Did you mean "Health"?)");
    }
    for (const auto* stranger : {"Velocity", "y", ""}) {
        CHECK(suggestion(stranger, names).empty());
    }
}

TEST_CASE("a name matches in another letter case only if that is not ambiguous") {
    struct Named {
        std::string name;
    };
    const std::vector<Named> items{{"hp"}, {"HP"}, {"Max"}};
    CHECK(match_name(items, "HP") == 1U);
    CHECK(match_name(items, "max") == 2U);
    CHECK_FALSE(match_name(items, "Hp"));
}

TEST_CASE("a long list of names is cut short") {
    CHECK(name_list(std::vector<std::string_view>{"a", "b"}) == "a, b");
    CHECK(name_list(std::vector<std::string_view>(15, "a")).ends_with("a, a and 3 more"));
}

TEST_CASE("a handle reads back as it is written and nothing else does") {
    for (const Entity entity : {Entity{}, Entity{12, 3}, Entity{UINT32_MAX, UINT32_MAX}}) {
        CHECK(parse_entity(to_string(entity)) == entity);
    }
    CHECK(to_string(parse_entity("12V3").value()) == "12v3");
    for (const auto* text :
         {"", "v", "1v", "v1", "-1v1", "1v+1", " 1v1", "1v1v1", "4294967296v1"}) {
        CHECK_FALSE(parse_entity(text));
    }
}

TEST_CASE("an id and a position read back as they are written and nothing else does") {
    for (const std::uint64_t bits : {std::uint64_t{0}, std::uint64_t{0xAB}, UINT64_MAX}) {
        const Id id{bits, ~bits};
        CHECK(parse_id(to_string(id)) == id);
        const WorldPosition position{bits, Sequence{~bits}};
        CHECK(parse_position(to_string(position)) == position);
    }
    const std::string half = "5C1E07A2B94D6F38";
    CHECK(to_string(parse_position(half + ":812").value()) == "5c1e07a2b94d6f38:812");
    CHECK(parse_id(half + half).value().low == 0x5C1E'07A2'B94D'6F38);
    for (const auto& text :
         {std::string(), half, half + ":", half + ":-1", half + ":a", half + ":1 ",
          half + ":18446744073709551616", half.substr(1) + ":1", half + half + "0",
          half + half.substr(1), half + "0x" + half.substr(2)}) {
        CAPTURE(text);
        CHECK_FALSE(parse_position(text));
        CHECK_FALSE(parse_id(text));
    }
}

TEST_CASE("an entity's name may be anything but a handle or broken text") {
    for (const auto* name : {"hero", "12", "v3", "12v", "12v3x", "héros"}) {
        CHECK(check_entity_name(name));
    }
    for (const auto* name : {"", "12v3", "12V3", "99999999999v1", "\xFF"}) {
        check_refused(check_entity_name(name), "invalid_argument");
    }
    CHECK(check_entity_name(std::string(1024, 'a')));
    check_refused(check_entity_name(std::string(1025, 'a')), "limit_exceeded");
}

TEST_CASE("an address reads back as it is written") {
    for (const auto* text : {"127.0.0.1:7340", "localhost:0", "[::1]:65535", "unix:run/a:b"}) {
        CHECK(to_string(parse_address(text).value()) == text);
    }
    CHECK(parse_address("[::1]:80")->host == "::1");
    CHECK(parse_address("[::1]:80")->port == 80);
    CHECK(parse_address("unix:run/a")->path == "run/a");
}

TEST_CASE("a wrong address is refused") {
    for (const auto* text :
         {"", "7340", "localhost", ":80", "localhost:", "localhost:65536", "localhost:-1",
          "localhost:8x", "::1:80", "[]:80", "[::1]", "http://localhost:80"}) {
        check_refused(parse_address(text), "is not an address");
    }
    check_refused(parse_address("unix:"), "must have from 1 to");
    check_refused(parse_address("unix:" + std::string(200, 'a')), "must have from 1 to");
}

}  // namespace ecsd::text_test
