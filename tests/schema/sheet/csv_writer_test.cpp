#include "sheet/csv_writer.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/environment_value.hpp"
#include "json/json_parser.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "schema/json/random_description.hpp"
#include "schema/sheet/plain_csv.hpp"
#include "sheet/columns.hpp"
#include "sheet/row_spool.hpp"
#include "sheet/text_guard.hpp"
#include "support/catch.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"
#include "types/field.hpp"

namespace ecsd::test::csv_writer_test {

using namespace std::string_view_literals;

/// `ECSD_MORE_SEEDS` is how many more to run.
int seed_count(int usual) {
    return usual + std::stoi('0' + environment_value("ECSD_MORE_SEEDS"));
}

std::string written(const std::function<void(CsvWriter&)>& write,
                    CsvDestination destination = CsvDestination::pipe) {
    std::string csv;
    CsvWriter out(destination, [&](std::string_view row) { csv += row; });
    write(out);
    out.end_row();
    return csv;
}

std::string hostile_text(Random& random) {
    static constexpr std::string_view pieces[] = {"=",  "+",  "-",    "@",    "＝", "'",
                                                  "'",  "\"", " ",    ",",    ";",  "\t",
                                                  "\r", "\n", "\0"sv, "\x1b", "a",  "é"};
    std::string text;
    for (auto length = random.below(7); length > 0; --length) {
        text += random.pick(pieces);
    }
    return text;
}

bool would_run(std::string_view cell) {
    cell.remove_prefix(std::min(cell.find_first_not_of(" \0"sv), cell.size()));
    return cell.starts_with("＝") || cell.find_first_of("=+-@") == 0;
}

void require_nothing_runs(const std::string& csv) {
    for (const char separator : {',', ';', '\t'}) {
        for (const auto& row : read_csv(csv, separator)) {
            CAPTURE(separator);
            REQUIRE(std::ranges::none_of(row, would_run));
        }
    }
}

TEST_CASE("any text stays text under every separator, and comes back unchanged") {
    const auto seed = GENERATE(range(0, seed_count(if_optimised(100, 10))));
    Random random(seed);
    for (int i = 0; i < 200; ++i) {
        const std::vector texts{hostile_text(random), hostile_text(random)};
        const auto csv = written([&](CsvWriter& out) {
            out.text(texts[0]);
            out.text(texts[1]);
        });
        CAPTURE(seed, csv);
        require_nothing_runs(csv);
        const auto rows = read_csv(csv);
        REQUIRE(rows.size() == 1);
        REQUIRE(rows[0].size() == 2);
        for (const std::size_t column : {0, 1}) {
            std::string scratch;
            REQUIRE(!rows[0][column].empty());
            REQUIRE(unguarded_text(rows[0][column], scratch) == texts[column]);
        }
    }
}

TEST_CASE("a text inside JSON stays text under every separator, with nothing to undo") {
    Random random(1);
    for (int i = 0; i < if_optimised(10'000, 1000); ++i) {
        const auto text = hostile_text(random);
        const auto cell = guarded_json('[' + json_string(text) + ']');
        CAPTURE(cell);
        std::ostringstream row;
        row << "0v1," << std::quoted(cell, '"', '"') << '\n';
        require_nothing_runs(row.str());
        const auto tape = parse_json(cell).value();
        REQUIRE((*tape.root().begin()).text() == text);
    }
}

TEST_CASE("ordinary text is neither given an apostrophe nor robbed of one") {
    for (const std::string_view text : {"'tis", "a-b", "1+1=2", "me@example.org", "one; two",
                                        "a\r\n\r\nb", " ", "\"Hi\"", "a;'"}) {
        std::string scratch;
        CHECK(guarded_text(text) == text);
        CHECK(unguarded_text(text, scratch) == text);
    }
    CHECK(guarded_text("-1") == "'-1");
    CHECK(guarded_text("\tx") == "'\tx");
    CHECK(guarded_text("a;=b\n- c") == "a;'=b\n'- c");
    CHECK(guarded_text("") == "'");
}

TEST_CASE("random structs survive a row bit for bit, with no quotes") {
    const auto seed = GENERATE(range(0, seed_count(if_optimised(40, 5))));
    Random random(seed);
    RandomDescriptions descriptions(random);
    for (int i = 0; i < 30; ++i) {
        const auto component = descriptions.component();
        if (!component.layout) {
            continue;
        }
        std::vector<std::byte> original(component.size());
        descriptions.fill(whole_value(component), original.data());
        const auto columns = sheet_columns(component);
        const auto csv = written([&](CsvWriter& out) {
            for (const auto& column : columns) {
                out.scalar(*column.field, &original[column.field->offset]);
            }
        });
        CAPTURE(seed, csv);
        REQUIRE(csv.find('"') == std::string::npos);

        const auto cells = read_csv(csv).at(0);
        std::vector<std::byte> copy(component.size());
        for (std::size_t k = 0; k < columns.size(); ++k) {
            const auto path = columns[k].heading.substr(component.name.size() + 1);
            const Field field = follow_path(component, path).value();
            auto json = parse_json(cells.at(k));
            if (!json) {
                json = parse_json(json_string(cells[k]));
            }
            ValueReader{}
                .read(json.value().root(), component, field,
                      std::span(copy).subspan(field.offset, field.size()))
                .value();
        }
        REQUIRE(copy == original);
    }
}

TEST_CASE("only a file gets a byte order mark, and only a terminal gets escapes") {
    const auto write = [](CsvWriter& out) { out.text("é\x1b[2J\u009b\n"); };
    CHECK(written(write, CsvDestination::pipe) == "\"é\x1b[2J\u009b\n\"\n");
    CHECK(written(write, CsvDestination::file) == "\uFEFF\"é\x1b[2J\u009b\n\"\n");
    CHECK(written(write, CsvDestination::terminal) == "\"é\\u001b[2J\\u009b\\n\"\n");
}

TEST_CASE("a row of one empty cell is not a blank line") {
    CHECK(written([](CsvWriter& out) { out.empty(); }) == "\"\"\n");
}

TEST_CASE("no component is headed like one of the entity's own columns") {
    const auto heading = [](const char* name, const char* short_name) {
        return sheet_columns(Component{.name = name, .short_name = short_name}).at(0).heading;
    };
    CHECK(heading("game.Enemy", "Enemy") == "Enemy");
    CHECK(heading("other.Enemy", "") == "other.Enemy");
    CHECK(heading("game.Name", "Name") == "game.Name");
    CHECK(heading("TTL", "TTL") == ".TTL");
}

TEST_CASE("a spool gives back its rows in order, from memory and from its file") {
    const std::size_t memory_bytes = GENERATE(1, 100, 1'000'000);
    Random random(memory_bytes);
    RowSpool spool(memory_bytes);
    std::vector<std::string> texts;
    for (std::uint32_t i = 0; i < 200; ++i) {
        REQUIRE(spool.add({texts.emplace_back(hostile_text(random)), i, i % 3 == 0}));
    }
    std::uint32_t count = 0;
    const auto drained = std::move(spool).drain([&](const RowSpool::Row& row) {
        CHECK(row.text == texts.at(count));
        CHECK(row.cells == count);
        CHECK(row.is_complete == (count++ % 3 == 0));
        return true;
    });
    CHECK(drained);
    CHECK(count == texts.size());
}

}  // namespace ecsd::test::csv_writer_test
