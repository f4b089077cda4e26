#include "client/cli/sheet/sheet_reading.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/raw_bytes.hpp"
#include "cli/import/json_reader.hpp"
#include "cli/sheet/sheet_reader.hpp"
#include "json/value_writer.hpp"
#include "schema_file/rehearsal.hpp"
#include "schema_file/schema_reader.hpp"
#include "support/daemon/process.hpp"
#include "values/value_handles.hpp"

namespace ecsd::test {
namespace {

constexpr ServerLimits sheet_limits{.frame_bytes = mebibyte, .entities = 20'000};

/// A handle field that holds a name is shown as null, with `->name` after the value.
std::string value_text(const cli::ImportPlan& plan, const cli::ImportPlan::Values& column,
                       std::size_t row) {
    const auto bytes = column.row(row);
    OwnedValue value{column.component,
                     {bytes.begin(), bytes.end()},
                     column.capacities.empty() ? 0 : column.capacities[row]};
    std::string names;
    for_each_handle(*value.component, value.bytes, [&](std::byte* handle) {
        if (is_pending(load<Entity>(handle))) {
            names += "->" + plan.names[load<Entity>(handle).slot].text;
            store(handle, Entity{});
        }
    });
    std::string text = ' ' + value.component->name;
    write_json(text, value);
    if (!column.given.empty()) {
        const auto size = cli::ImportPlan::given_bytes(*value.component);
        text +=
            fmt::format("/{}", fmt::join(std::span(column.given).subspan(row * size, size), ""));
    }
    return text + names;
}

std::string plan_text(const cli::ImportPlan& plan) {
    std::vector<std::string> lines(plan.entities.size());
    for (const auto& [handle, entity] : plan.entity_by_handle) {
        lines[entity] = to_string(handle) + ' ';
    }
    for (std::size_t entity = 0; entity < lines.size(); ++entity) {
        const auto row = plan.entities[entity].row;
        const auto& block = plan.blocks[plan.entities[entity].block];
        auto& line = lines[entity];
        const bool is_named = row < block.names.size() && block.names[row] != cli::ImportPlan::none;
        line += json_string(is_named ? plan.names[block.names[row]].text : "");
        line += block.recipe != nullptr ? " from " + block.recipe->name : "";
        if (row < block.ttls.size() && block.ttls[row]) {
            line += " for " + duration_text(*block.ttls[row]);
        }
        for (const auto& column : block.columns) {
            line += value_text(plan, column, row);
        }
        for (const Component* lacked : block.lacked) {
            line += " not " + lacked->name;
        }
    }
    return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace

const Catalog& sheet_catalog() {
    static const Catalog catalog = cli::rehearse({}, cli::parse_schema("sheet.fbs", R"(
        include "ecsd.fbs";
        enum Rarity : ubyte { Common, Rare, Epic }
        enum Mode : ubyte (bit_flags) { Read, Write }
        struct Item { price: int; weight: float; rarity: Rarity; stackable: bool; }
        struct Inside { parent: ecsd_types.Handle; }
        struct Spot { x: double; y: double; }
        struct Bounds { min: Spot; max: Spot; }
        struct Armor { percent: [ubyte:2]; fire_resistance: short; mode: Mode; }
        struct Account { id: ulong (ecsd_unique); gold: long; }
        struct Sound { clip: uint (hash: "fnv1a_32"); }
        struct Twins { a_b: int; ab: int; }
        table Label { text: string; }
        table Ttl { text: string; }
        table Friends (collection: "list") { players: [ecsd_types.Handle]; }
        table Quest { title: string; reward: int = 10; }
        table Player {}
        table Guild {}
        table Hero (template) { player: Player; bounds: Bounds (init: '{"min": {"y": 7}}'); })")
                                                         .value())
                                       .value()
                                       .catalog;
    return catalog;
}

std::string from_sheet(std::string_view text, Reading reading) {
    reading.plan.is_sheet = true;
    cli::PlanBuilder builder("s.csv", sheet_catalog(), sheet_limits, reading.plan);
    const auto source = [&]() -> Result<std::string_view> {
        const auto block = text.substr(0, reading.block_bytes);
        text.remove_prefix(block.size());
        return block;
    };
    const auto read = cli::read_sheet(source, reading.sheet, builder);
    const auto plan = std::move(builder).take();
    const auto checked = read ? plan.check_titles([](auto /*entity*/) { return true; }) : read;
    return checked ? plan_text(plan) : "refused: " + checked.error().message;
}

std::string from_json(std::string_view text, const cli::PlanOptions& options) {
    static const TemporaryDirectory directory;
    cli::InputFile file(directory.write("entities", text));
    cli::Progress progress(false);
    const auto plan =
        cli::read_plan(file, cli::read_json, sheet_catalog(), sheet_limits, progress, options);
    return plan ? plan_text(*plan) : "refused: " + plan.error().message;
}

}  // namespace ecsd::test
