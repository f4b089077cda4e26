// Random entities, written as JSON and as a sheet in a random dialect, must read the same.

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/cli/sheet/sheet_reading.hpp"
#include "json/value_writer.hpp"
#include "support/catch.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::dialects_test {

/// One value, as a cell and as JSON.
struct Spelled {
    std::string cell;
    std::string json;
};

class Author {
public:
    explicit Author(std::uint64_t seed) : random_(seed) {
        for (std::size_t i = columns_.size(); i > 1; --i) {
            std::swap(columns_.at(i - 1), columns_.at(random_.below(i)));
        }
        if (random_.one_in(4)) {
            sheet += "\xEF\xBB\xBF";
        }
        if (random_.one_in(6)) {
            sheet += fmt::format("sep={}{}", separator_, break_);
        }
        while (random_.one_in(3)) {
            add_row({random_.pick(std::array{"Items", "Item", "Prices, 2026; draft", "", "Name"})});
        }
        std::vector<std::string> header;
        header.reserve(columns_.size());
        for (const std::string_view column : columns_) {
            header.push_back(column == "name" ? "name" : padded(any_case(std::string(column))));
        }
        add_row(header);
        for (int count = random_.below(12); count > 0; --count) {
            add_entity();
            if (random_.one_in(8)) {
                add_row(random_.one_in(2) ? header : std::vector<std::string>(random_.below(9U)));
            }
        }
    }

    char decimal_mark() const { return mark_; }
    /// Such a sheet can be a clean file of other numbers, byte for byte.
    bool needs_mark_given() const { return separator_ == ',' && group_ == "."; }

    std::string sheet;
    std::string json;

private:
    std::string any_case(std::string word) {
        if (random_.one_in(3)) {
            std::ranges::transform(word, word.begin(),
                                   [](char c) { return static_cast<char>(std::toupper(c)); });
        }
        return word;
    }

    std::string padded(const std::string& word) {
        return random_.one_in(5) ? ' ' + word + ' ' : word;
    }

    Spelled number(std::uint64_t bound, int decimals) {
        const std::string sign = random_.one_in(4) ? "-" : "";
        const auto whole = std::to_string(1 + random_.below(1 + (bound >> random_.below(24))));
        std::string fraction;
        for (int count = random_.below(decimals + 1); count > 0; --count) {
            fraction += static_cast<char>('0' + random_.below(10));
        }
        auto shown = whole;
        for (auto at = std::ssize(whole) - 3; at > 0; at -= 3) {
            shown.insert(static_cast<std::size_t>(at), group_);
        }
        return {padded(sign + shown + (fraction.empty() ? "" : mark_ + fraction)),
                sign + whole + (fraction.empty() ? "" : '.' + fraction)};
    }

    Spelled text(std::string start) {
        while (!random_.one_in(4)) {
            start +=
                random_.pick(std::array{"\"", ",", ";", "\t", "\n", " ", "é", "1,5", "|", "x"});
        }
        return {start, json_string(start)};
    }

    Spelled value(std::string_view column) {
        if (column == "Item.price" || column == "Item.weight" || column == "Spot.y") {
            return number(2'000'000'000, column == "Item.price" ? 0 : 4);
        }
        if (column == "Account.id") {
            const auto id = std::to_string(random_.bits() | 1U);
            return {id, id};
        }
        if (column == "Item.rarity") {
            const std::string name = random_.pick(std::array{"Common", "Rare", "Epic"});
            return {padded(any_case(name)), json_string(name)};
        }
        if (column == "Item.stackable") {
            const std::string word = random_.one_in(2) ? "true" : "false";
            return {any_case(word), word};
        }
        if (column == "Friends") {
            const auto list = fmt::format("[{}, null]", text("f").json);
            return {list, list};
        }
        return column == "Player" ? Spelled{any_case("true"), "{}"} : text("t");
    }

    void add_entity() {
        const auto name = text(fmt::format("n{}x", sheet.size()));
        std::vector<std::string> cells;
        std::vector<std::string> components;
        std::vector<std::string> item;
        for (const std::string_view column : columns_) {
            if (column == "name" || column.empty() || (column != "Player" && random_.one_in(3))) {
                cells.push_back(column == "name" ? name.cell : "");
                continue;
            }
            const auto spelled = value(column);
            cells.push_back(spelled.cell);
            const auto dot = column.find('.');
            const auto member = fmt::format(R"("{}":{})", column.substr(dot + 1), spelled.json);
            if (column.starts_with("Item.")) {
                item.push_back(member);
            } else {
                components.push_back(
                    dot == std::string_view::npos
                        ? member
                        : fmt::format(R"("{}":{{{}}})", column.substr(0, dot), member));
            }
        }
        if (!item.empty()) {
            components.push_back(fmt::format(R"("Item":{{{}}})", fmt::join(item, ",")));
        }
        json += fmt::format(R"({{"name":{},"components":{{{}}}}})", name.json,
                            fmt::join(components, ","));
        while (has_short_rows_ && cells.back().empty()) {
            cells.pop_back();
        }
        add_row(cells);
    }

    void add_row(const std::vector<std::string>& cells) {
        for (const auto& cell : cells) {
            const bool is_quoted =
                quotes_all_ || cell.find_first_of({separator_, '"', '\n'}) != std::string::npos;
            sheet.append(&cell != cells.data() ? 1 : 0, separator_).append(is_quoted ? "\"" : "");
            for (const char c : cell) {
                sheet += c == '\n' ? break_in_cell_ : std::string(c == '"' ? 2 : 1, c);
            }
            sheet += is_quoted ? "\"" : "";
        }
        sheet += break_;
    }

    Random random_;
    std::array<std::string_view, 13> columns_{
        "name", "Label",  "Item.price", "Item.weight",   "Item.rarity", "Item.stackable",
        "",     "Spot.y", "Account.id", "Inside.parent", "Friends",     "Player",
        ""};
    char separator_ = random_.pick(std::array{',', ';', '\t'});
    char mark_ = random_.one_in(2) ? '.' : ',';
    std::string group_ = random_.pick(std::array{"", "", mark_ == '.' ? "," : ".", "\u00A0", "'"});
    std::string break_ = random_.pick(std::array{"\n", "\r\n", "\r"});
    std::string break_in_cell_ = random_.one_in(2) ? "\n" : break_;
    bool quotes_all_ = random_.one_in(4);
    bool has_short_rows_ = random_.one_in(3);
};

TEST_CASE("a sheet in any dialect gives its entities, or is called ambiguous") {
    const auto seeds = static_cast<std::uint64_t>(if_optimised(3000, 200));
    std::uint64_t ambiguous = 0;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        const Author author(seed);
        CAPTURE(seed, author.sheet);
        const auto expected = from_json(author.json);
        REQUIRE_FALSE(expected.starts_with("refused"));
        Reading reading{.block_bytes = 1 + seed % 97};
        if (const auto read = from_sheet(author.sheet, reading);
            read != expected && !author.needs_mark_given()) {
            REQUIRE_THAT(read, contains("is ambiguous"));
            ++ambiguous;
        }
        reading.sheet.decimal_mark = author.decimal_mark();
        REQUIRE(from_sheet(author.sheet, reading) == expected);
    }
    CHECK(ambiguous < seeds / 10);
}

}  // namespace ecsd::test::dialects_test
