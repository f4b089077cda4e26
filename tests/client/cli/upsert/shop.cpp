#include "client/cli/upsert/shop.hpp"

#include <cstddef>
#include <utility>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "cli/import/json_reader.hpp"
#include "cli/import/plan_builder.hpp"
#include "cli/sheet/sheet_reader.hpp"
#include "cli/upsert/differences.hpp"
#include "cli/upsert/upserter.hpp"
#include "json/value_writer.hpp"
#include "notation/remote_names.hpp"
#include "sheet/columns.hpp"
#include "support/catch.hpp"

namespace ecsd::test {
namespace {

constexpr const char* shop_schema = R"(include "ecsd.fbs";
    enum Rarity : ubyte { Common, Rare }
    struct Item { id: uint (ecsd_unique); price: int (ecsd_min: "0"); weight: float; }
    struct Corner { x: byte; y: double; }
    struct Box { min: Corner; }
    struct Shelf { corners: [Corner:2]; rarity: Rarity; is_full: bool; serial: ulong; }
    struct Link { to: ecsd_types.Handle; note: int; }
    struct Inside { parent: ecsd_types.Handle (ecsd_relation: "despawn"); }
    struct Spouse { of: ecsd_types.Handle (ecsd_unique); gifts: int; }
    struct Place (ecsd_sampled: "1s") { x: float; z: float; }
    table Label { text: string; }
    table Email { text: string (ecsd_unique); }
    table Bag (collection: "list") { items: [int]; }
    table Ring (collection: "fixed_ring", capacity: "2") { items: [int]; }
    table Trail (collection: "array_ring", capacity: "3") { items: [float]; }
    table Friends (collection: "list") { items: [ecsd_types.Handle]; }
    table Prize { name: string (key); gold: int; }
    table Quest { giver: ecsd_types.Handle; odds: float; prizes: [Prize]; }
    table Enemy {}
    table Monster (template) {
        box: Box (init: "{\"min\":{\"x\":7}}");
        bag: Bag (init: "[9]");
        enemy: Enemy;
    })";

void add_cells(ComponentValue value, Cells& cells) {
    for (const auto& column : sheet_columns(*value.component)) {
        std::string& json = cells[column.heading];
        if (const auto& field = column.field) {
            write_json(json, *field, value.bytes.data() + field->offset);
        } else if (value.component->kind == ComponentKind::tag) {
            json = "true";
        } else if (value.component->kind == ComponentKind::text) {
            json = json_string(as_text(value.bytes));
        } else {
            write_json(json, value);
        }
    }
}

std::string difference_text(const cli::Difference& difference) {
    const auto& [line, entity, name, field, old_value, new_value] = difference;
    return entity ? fmt::format("{} {} {} {}", to_string(entity), field, old_value, new_value)
                  : fmt::format("new {}", name);
}

}  // namespace

Shop::Shop(const std::vector<std::string>& daemon_flags, const std::string& token)
    : token_(token),
      daemon_(daemon_flags,
              token.empty() ? std::vector<std::string>{} : std::vector{"ECSD_TOKEN=" + token}),
      client(another_client(token)) {
    ecsctl({"define", folder_.write("shop.fbs", shop_schema)});
    catalog = cli::fetch_catalog(client).value();
}

UpsertReport Shop::report(const std::string& file, const UpsertFlags& flags) {
    UpsertReport report;
    const auto refuse = [&](const Error& error) {
        report.refusal = error.code;
        report.outcome = fmt::format("{} {}", to_string(error.code), error.message);
        return report;
    };
    Client& used = flags.client != nullptr ? *flags.client : client;
    cli::InputFile input(folder_.write("file", file));
    cli::Progress progress(false);
    auto plan = cli::read_plan(
        input,
        flags.is_sheet ? cli::sheet_reader({.is_verbatim = flags.is_verbatim}) : cli::read_json,
        catalog, used.server().limits, progress, {.keeps_given = true, .is_sheet = flags.is_sheet});
    if (!plan) {
        return refuse(plan.error());
    }
    plan->file = "file";
    cli::UpsertOptions options{.dangling = flags.dangling,
                               .is_same_world = flags.is_same_world,
                               .dry_run = flags.dry_run,
                               .before_reading = [&] { ++report.tries; },
                               .before_commit = flags.meanwhile};
    if (!flags.key.empty()) {
        const auto key = cli::find_key(catalog, flags.key);
        if (!key) {
            return refuse(key.error());
        }
        options.key = *key;
    }
    const auto upserted = cli::upsert_entities(*plan, options, catalog, used);
    if (!upserted || upserted->refusal) {
        return refuse(upserted ? *upserted->refusal : upserted.error());
    }
    cli::for_each_difference(upserted->upsert, [&](const cli::Difference& difference) {
        report.differences.push_back(difference_text(difference));
    });
    const auto& counts = report.counts = upserted->upsert.changes.counts;
    report.outcome = fmt::format("{} {} {}", counts.added, counts.changed, counts.unchanged);
    return report;
}

std::string Shop::settle(const std::string& file, const UpsertFlags& flags) {
    INFO(file.substr(0, 1000));
    const auto first = report(file, flags);
    INFO(first.outcome);
    REQUIRE(!first.refusal);
    const auto before = sequence();
    const auto rows = first.counts.added + first.counts.changed + first.counts.unchanged;
    CHECK(upsert(file, flags) == fmt::format("0 0 {}", rows));
    CHECK(sequence() == before);
    return first.outcome;
}

std::string Shop::refusal(const std::string& file, UpsertFlags flags) {
    INFO(file);
    const auto before = sequence();
    const auto real = report(file, flags);
    REQUIRE(real.refusal);
    flags.dry_run = true;
    const auto dry = report(file, flags);
    // The server has its own words for rights.
    if (flags.client != nullptr) {
        CHECK(dry.refusal == real.refusal);
    } else {
        CHECK(dry.outcome == real.outcome);
    }
    CHECK(sequence() == before);
    return real.outcome;
}

Contents Shop::contents() {
    Contents contents;
    const auto rows = client.query_raw({}, {.others = true, .names = true, .ttls = true}).value();
    for (const Chunk& chunk : rows.chunks) {
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            Cells& cells = contents[chunk.entities[row]];
            if (!chunk.names[row].empty()) {
                cells["@name"] = json_string(chunk.names[row]);
            }
            if (chunk.ttls[row]) {
                cells["@ttl"] = "some";
            }
            for (const RawColumn& column : chunk.columns) {
                if (column.has(row)) {
                    const auto capacity = column.capacities.empty() ? 0 : column.capacities[row];
                    add_cells({&catalog[column.id], column[row], capacity}, cells);
                }
            }
        }
    }
    return contents;
}

Entity Shop::handle_of(const std::string& name) {
    return client.get_raw(name, {}).value().chunks.at(0).entities[0];
}

Sequence Shop::sequence() {
    return client.batch().execute().value().sequence();
}

Client Shop::another_client(const std::string& token) const {
    return connect({.address = daemon_.address(), .token = token}).value();
}

std::string Shop::ecsctl(const std::vector<std::string>& arguments) const {
    std::vector<std::string> command{"env", "ECSD_TOKEN=" + token_, ECSCTL_PATH, "--server",
                                     daemon_.address()};
    if (token_.empty()) {
        command.erase(command.begin(), command.begin() + 2);
    }
    command.insert(command.end(), arguments.begin(), arguments.end());
    const auto finished = run(command);
    INFO(finished.err);
    REQUIRE(finished.status == 0);
    return finished.out;
}

}  // namespace ecsd::test
