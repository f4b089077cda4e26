#include "json/json_parser.hpp"

#include <string>
#include <vector>

#include "base/failure.hpp"
#include "support/catch.hpp"

namespace ecsd::test::json_parser_test {

using Texts = std::vector<std::string>;

constexpr std::size_t record_limit = 64 * kibibyte;

/// Each record as `line:value of its first member`, then any error as `line: message`.
Texts records_of(std::string_view text, std::size_t block_bytes = 4096) {
    JsonRecords records(
        [&] {
            const auto block = text.substr(0, block_bytes);
            text.remove_prefix(block.size());
            return block;
        },
        record_limit);
    Texts seen;
    const auto outcome = records.read([&](JsonValue record) {
        seen.push_back(fmt::format("{}:{}", record.line(), record.begin().summary()));
        return Result<void>{};
    });
    if (!outcome) {
        seen.push_back(fmt::format("{}: {}", records.line(), outcome.error().message));
    }
    return seen;
}

TEST_CASE("records read the same in every layout and wherever blocks are cut") {
    const std::size_t block = GENERATE(1, 2, 3, 4096);
    CHECK(records_of("{\"a\":1}\n{\"a\":2}\n", block) == Texts{"1:1", "2:2"});
    CHECK(records_of("\xEF\xBB\xBF{\"a\":1}\r\n\r\n \t{\"a\":2}", block) == Texts{"1:1", "3:2"});
    CHECK(records_of("{\n \"a\": 1\n}\n{\n \"a\": 2\n}\n", block) == Texts{"1:1", "4:2"});
    CHECK(records_of(R"([{"a":1},{"a":[]}])", block) == Texts{"1:1", "1:an array"});
    CHECK(records_of("\xEF\xBB\xBF[\n {\"a\":1},\n {\"a\":2}\n]\n", block) == Texts{"2:1", "3:2"});
    CHECK(records_of("\xEF\xBB\xBF\r\n", block).empty());
    CHECK(records_of("[]", block).empty());
}

TEST_CASE("a syntax error names the line on which its record starts") {
    CHECK_THAT(records_of("{\"a\":1}\n{\"a\":x}\n").back(),
               contains("2: invalid JSON at column 6: invalid literal"));
    CHECK_THAT(records_of("{\"a\":1}\n{\"a\":2\n{\"a\":3}\n").back(),
               contains("2: invalid JSON at line 3, column 1: unexpected '{'"));
    CHECK_THAT(records_of("[\n{\"a\":1},\n{\"a\":2}\n").back(),
               contains("unexpected end of input"));
    CHECK_THAT(records_of(std::string("{\"a\":1}\n\0{\"a\":2}", 16)).back(),
               contains("2: invalid JSON"));
    CHECK_THAT(records_of("\xFF\xFE{").back(), contains("save it as UTF-8"));
    CHECK_THAT(records_of("{\"a\":Idle}").back(),
               contains("column 6") && contains("names and text need double quotes"));
    for (const auto* text :
         {"{a:1}", "{name:1}", "{tint:1}", "{\"a\":1,b:2}", "{\n// note\na:1}"}) {
        CHECK_THAT(records_of(text).back(), contains("--strict-json"));
    }
    CHECK_THAT(records_of("// note\n{}").back(), contains("JSON has no comments"));
    CHECK_THAT(records_of("{\"a\":1e999}").back(), contains("out of range"));
}

TEST_CASE("NaN and infinity need no quotes, wherever blocks are cut") {
    const std::size_t block = GENERATE(1, 2, 3, 4096);
    for (const std::string word : {"nan", "NaN", "-nan", "inf", "-inf", "Infinity", "-Infinity"}) {
        CHECK(records_of("{\"a\":" + word + "}\n{\"a\":0}", block) == Texts{"1:" + word, "2:0"});
    }
    CHECK(records_of(R"({"nan\"":"\\","b":inf} {"a":"\" nan"} {"a":null})", block) ==
          Texts{R"(1:"\")", R"(1:"" nan")", "1:null"});
    for (const std::string near : {"1nan", "0nan", "nan1", "nan.5", "1e-inf", "1.inf", "nanny",
                                   "infinityy", "nan nan", "--inf", "nul"}) {
        CAPTURE(near);
        CHECK_THAT(records_of("{\"a\":" + near + "}", block).front(), contains("invalid JSON"));
    }
    // Callers take what is not JSON for a bare string or name.
    CHECK_FALSE(parse_json("nan"));
}

TEST_CASE("a number at the end of a line belongs to that line") {
    const auto tape = parse_json("[1\n,2\n]").value();
    auto element = tape.root().begin();
    CHECK(element.line() == 1);
    ++element;
    CHECK(element.line() == 2);
}

TEST_CASE("a source that fails is not taken for the end of the text") {
    bool first = true;
    JsonRecords records([&]() -> Result<std::string_view> {
        if (std::exchange(first, false)) {
            return std::string_view("{}\n");
        }
        return failure(ErrorCode::invalid_argument, "the disk is gone");
    });
    const auto outcome = records.read([](JsonValue) { return Result<void>{}; });
    REQUIRE_FALSE(outcome);
    CHECK(outcome.error().message == "the disk is gone");
}

TEST_CASE("a single value has nothing after it") {
    CHECK(parse_json(" 1 "));
    CHECK_FALSE(parse_json("1 2"));
    CHECK_FALSE(parse_json(""));
}

TEST_CASE("depth and record size are accepted up to their limits and no further") {
    const auto nested = [](std::size_t depth) {
        return std::string(depth, '[') + std::string(depth, ']');
    };
    CHECK(parse_json(nested(max_json_depth)));
    CHECK_THAT(parse_json(nested(max_json_depth + 1)).error().message, contains("limit of 256"));

    const auto padded = [](std::size_t bytes) {
        return "{\"a\":1" + std::string(bytes - 7, ' ') + "}";
    };
    CHECK(records_of("{\"a\":0}\n" + padded(record_limit)) == Texts{"1:0", "2:1"});
    CHECK_THAT(records_of(padded(record_limit + 1)).back(), contains("limit of 64 KiB"));
}

TEST_CASE("a record that never ends is cut off at the limit") {
    const std::string spaces(kibibyte, ' ');
    bool first = true;
    JsonRecords records(
        [&] { return std::exchange(first, false) ? std::string_view("{") : spaces; }, record_limit);
    const auto outcome = records.read([](JsonValue) { return Result<void>{}; });
    CHECK_THAT(outcome.error().message, contains("limit of 64 KiB"));
}

}  // namespace ecsd::test::json_parser_test
