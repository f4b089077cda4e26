// The input is text. It is tried as a file for `ecsctl import`, and as a VALUE or a range of
// ecsctl's command line.

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "canonical/document.hpp"
#include "cli/import/json_reader.hpp"
#include "cli/import/plan_builder.hpp"
#include "fuzz/mutation/mutation.hpp"
#include "fuzz/samples.hpp"
#include "json/json_parser.hpp"
#include "json/value_writer.hpp"
#include "notation/collection_operand.hpp"
#include "notation/value_operand.hpp"
#include "support/daemon/process.hpp"
#include "values/value_handles.hpp"

namespace ecsd::fuzz {
namespace {

void check_round_trip(OwnedValue value) {
    // These stand for names, which are never printed.
    for_each_handle(*value.component, value.bytes, [](std::byte* handle) {
        if (is_pending(load<Entity>(handle))) {
            store(handle, Entity{1, 1});
        }
    });
    std::string json;
    write_json(json, value);
    OwnedValue again{value.component};
    const auto tape = parse_json(json);
    invariant(tape && ValueReader().read(tape->root(), again), "what is printed can be read");
    const auto length = [](const OwnedValue& ring) {
        return ring.capacity != 0 ? ring.capacity : ring.component->capacity;
    };
    invariant(again.bytes == value.bytes && length(again) == length(value),
              "what is printed reads back to the same bytes");
}

/// The number of records, and whether the text is sound.
std::pair<std::size_t, bool> count_records(std::string_view text, std::size_t block_bytes) {
    JsonRecords records([&]() -> Result<std::string_view> {
        const auto block = text.substr(0, block_bytes);
        text.remove_prefix(block.size());
        return block;
    });
    std::size_t count = 0;
    const auto read = records.read([&](JsonValue /*record*/) -> Result<void> {
        ++count;
        return {};
    });
    return {count, read.has_value()};
}

bool try_file(std::string_view text) {
    invariant(count_records(text, 1 + text.size() % 7) == count_records(text, text.size()),
              "it does not matter how the text arrives");
    static const test::TemporaryDirectory directory;
    cli::InputFile file(directory.write("input", text));
    cli::Progress progress(false);
    auto plan =
        cli::read_plan(file, cli::read_json, sample_world().catalog,
                       {.frame_bytes = kibibyte, .entities = 100}, progress, {.keeps_given = true});
    if (!plan) {
        return false;
    }
    for (auto& block : plan->blocks) {
        for (auto& column : block.columns) {
            for (std::size_t row = 0; row < block.count; ++row) {
                const auto bytes = column.row(row);
                check_round_trip({column.component,
                                  {bytes.begin(), bytes.end()},
                                  column.capacities.empty() ? 0 : column.capacities[row]});
            }
        }
    }
    return true;
}

bool try_operand(std::string_view text) {
    const auto& catalog = sample_world().catalog;
    ValueReader reader;
    const auto operand = cli::parse_value_operand(text, catalog, reader, {});
    if (operand && operand->path.empty() && !operand->bare) {
        check_round_trip(operand->value);
    }
    return cli::parse_range(text, catalog) || operand;
}

bool run_import(std::string_view input) {
    const bool is_file = try_file(input);
    return try_operand(input) || is_file;
}

Inputs import_seeds() {
    const auto& sample = sample_world();
    Inputs seeds{
        "game.Health.hp=5",
        "Gear.items[1].maker=3v1",
        "Enemy",
        "Label.text=any text",
        "Orders+=[1,2]",
        "Allies-=Town",
        R"(Trail[-1]={"x":1})",
        "Orders[2:5]",
        "Orders[-3:]",
        ("\xEF\xBB\xBF[{\"template\":\"Scout\",\"ttl\":\"1.5s\",\"name\":\"a\",\"components\":"
         "{\"Pulse\":[1],\"Friends\":[\"b\"],\"Sheet\":{\"owner\":\"a\"}}},\r\n{\"name\":\"b\"}]")};
    for (const auto& operand : sample.rich_values) {
        const auto equals = operand.find('=');
        seeds.push_back(operand);
        seeds.push_back(fmt::format(R"({{"components":{{"{}":{}}}}})", operand.substr(0, equals),
                                    operand.substr(equals + 1)));
    }
    for (const auto& [entity, row] : sample.model.entities) {
        std::vector<ComponentValue> values;
        for (const auto& [id, bytes] : row.values) {
            values.push_back({&sample.catalog[ComponentId{id}], std::as_bytes(std::span{bytes})});
            if (entity.slot == 0) {
                write_json(seeds.emplace_back(values.back().component->name + '='), values.back());
            }
        }
        write_entity_json(seeds.emplace_back(), entity, row.name, values);
    }
    return seeds;
}

}  // namespace

Target import_target() {
    return {"import", import_seeds, mutate_text, run_import};
}

}  // namespace ecsd::fuzz
