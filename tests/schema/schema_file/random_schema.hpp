#pragma once

#include <array>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "support/random.hpp"

namespace ecsd::test {

/// Writes valid schemas with every kind of component. Their tables refer to one another in any
/// direction, and share short names across namespaces.
class RandomSchema {
public:
    /// flatc 2.0.8 takes string defaults only for a few languages.
    RandomSchema(Random& random, bool string_defaults)
        : random_(random), string_defaults_(string_defaults) {}

    std::string text() {
        std::string out = R"(include "ecsd.fbs"; namespace base;
            enum Side : short { Left = -1, Right = 1 }
            enum Mode : ubyte (bit_flags) { Read, Write }
            struct Point { x: float; y: long; }
            struct Line { ends: [Point:2]; mode: Mode; modes: [Mode:1]; })";
        out += fmt::format("union Any {{ {}, Alias: {} = 9, Point, Word: string }}\n", any_table(),
                           any_table());
        for (std::size_t i = 0; i < table_count; ++i) {
            out += fmt::format("namespace {}; table T{} {}\n", spaces.at(i % 3), i / 2, table());
            if (random_.one_in(5)) {
                out += fmt::format("root_type {}; file_identifier \"ID\\t{}\";\n", name(i), i % 10);
            }
        }
        return out + R"(
            table Derived (template, extends: "Kind") {
              line: base.Line (init: "{\"ends\":[{},{\"y\":\"-5\"}],\"mode\":\"Read Write\"}"); }
            table Kind (template) {
              ring: Ring (init: "{\"capacity\":9,\"v\":[1.5]}"); label: Label (init: "a \"b\" ë");
              late: Late (init: "{\"v\":1}"); page: Page (init: "{\"lines\":[\"x\"]}");)" +
               fmt::format("any: {}; }}", any_table()) + R"(
            table Ring (collection: "array_ring", capacity: 4) { v: [float]; }
            table Label { text: string; }
            table Page { lines: [string]; late: Late; }
            struct Late (sparse) { v: byte; })";
    }

private:
    static constexpr std::size_t table_count = 12;
    static constexpr std::array spaces{"a", "a.b", "c"};

    static std::string name(std::size_t i) {
        return fmt::format("{}.T{}", spaces.at(i % 3), i / 2);
    }
    std::string any_table() { return name(random_.below(table_count)); }

    std::string table() {
        if (random_.one_in(4)) {
            static constexpr std::array others{
                "(sparse) {}", "{ text: string (required); }",
                R"((collection: "queue") { v: [base.Side]; })",
                R"((collection: "fixed_ring", capacity: 3, sparse) { v: [base.Line] (required); })"};
            return random_.pick(others);
        }
        std::string out = random_.one_in(4) ? "(sparse) {" : "{";
        for (auto i = random_.below(7U); i > 0; --i) {
            out += fmt::format(" f{}: {};", i, field());
        }
        return out + " }";
    }

    std::string field() {
        static constexpr std::array plain{"int = -7",
                                          "bool = true",
                                          "ulong = 18446744073709551615",
                                          "float = 7.038531e-26",
                                          "float = -0.0",
                                          "double = nan",
                                          "double = -inf",
                                          "double = 1e23",
                                          "ubyte = null",
                                          "base.Side = Left",
                                          "base.Side = null",
                                          R"(base.Mode = "Read Write")",
                                          "base.Mode",
                                          "[base.Side]",
                                          "string",
                                          "[string] (required)",
                                          "base.Line",
                                          "base.Any",
                                          "[base.Any]",
                                          "base.Any (deprecated)",
                                          "ecsd_types.Handle",
                                          "[short] (force_align: 8)"};
        switch (random_.below(8)) {
            case 0:
                return any_table();
            case 1:
                return fmt::format("[{}]", any_table());
            case 2:
                return fmt::format(R"([ubyte] (nested_flatbuffer: "{}"))", any_table());
            case 3:
                return string_defaults_ ? R"(string = 'a;\n}"\u00eb')" : "string (deprecated)";
            default:
                return random_.pick(plain);
        }
    }

    Random& random_;
    bool string_defaults_;
};

}  // namespace ecsd::test
