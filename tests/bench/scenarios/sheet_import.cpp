#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/machine.hpp"
#include "bench/harness/scenario.hpp"
#include "support/daemon/process.hpp"

namespace bench {
namespace {

/// A table of items as a sheet and as JSON, with their schema.
class ItemFiles {
public:
    explicit ItemFiles(std::size_t items) {
        std::string rows = "name,Label,Item.price,Item.weight,Item.rarity,Item.stackable\n";
        std::string lines;
        for (std::size_t i = 0; i < items; ++i) {
            const auto price = i * 7919 % 100'000;
            const auto weight = static_cast<double>(i % 4000) / 100;
            const char* rarity = i % 3 == 0 ? "Rare" : "Common";
            fmt::format_to(std::back_inserter(rows), "item{0},\"Sword, no. {0}\",{1},{2},{3},{4}\n",
                           i, price, weight, rarity, i % 2 == 0);
            fmt::format_to(std::back_inserter(lines),
                           R"({{"name":"item{0}","components":{{"Label":"Sword, no. {0}","Item":)"
                           R"({{"price":{1},"weight":{2},"rarity":"{3}","stackable":{4}}}}}}})"
                           "\n",
                           i, price, weight, rarity, i % 2 == 0);
        }
        sheet = directory_.write("items.csv", rows);
        json = directory_.write("items.jsonl", lines);
        schema = directory_.write("items.fbs", R"(enum Rarity : ubyte { Common, Rare }
            struct Item { price: int; weight: float; rarity: Rarity; stackable: bool; }
            table Label { text: string; })");
    }

    std::string sheet;
    std::string json;
    std::string schema;

private:
    ecsd::test::TemporaryDirectory directory_;
};

std::string output_of(const ecsd::test::Finished& finished) {
    if (finished.status != 0) {
        throw std::runtime_error("ecsctl failed: " + finished.err);
    }
    return finished.out;
}

/// Gives what `measure` makes of the running import, which it must wait for. Every import must
/// leave the same world, whose hash the first one puts in `hash`.
template <class Measure>
double measure_import(const Session& session, const ItemFiles& files, const std::string& file,
                      std::string& hash, const Measure& measure) {
    const EcsdWorld world(session.cores);
    const auto ecsctl = [&](std::vector<std::string> words) {
        words.insert(words.begin(), {ECSD_ECSCTL, "--server", world.address()});
        return words;
    };
    output_of(ecsd::test::run(ecsctl({"define", files.schema})));
    const double figure = measure(ecsctl({"import", file}));
    const auto now = output_of(ecsd::test::run(ecsctl({"hash"})));
    hash = hash.empty() ? now : hash;
    check_answer(now == hash, "ecsd");
    return figure;
}

/// The system's own figure for a child that has ended would include this program's memory.
double peak_megabytes(const std::vector<std::string>& command) {
    ecsd::test::Process process(command);
    std::uint64_t peak = 0;
    while (const auto bytes = peak_resident_bytes(process.pid())) {
        peak = bytes;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    output_of(process.wait());
    return static_cast<double>(peak) / 1e6;
}

/// Into a world that has all of the file's items, after `change` has been made to each.
double upsert_rate(const Session& session, const ItemFiles& files, const std::string& change) {
    const EcsdWorld world(session.cores);
    const auto ecsctl = [&](std::vector<std::string> words) {
        words.insert(words.begin(), {ECSD_ECSCTL, "--server", world.address()});
        return output_of(ecsd::test::run(words));
    };
    ecsctl({"define", files.schema});
    ecsctl({"import", files.sheet});
    const auto hash = ecsctl({"hash"});
    ecsctl({"update", "--with", "Item", change});
    const auto time = time_of([&] { ecsctl({"import", "--upsert", files.sheet}); });
    check_answer(ecsctl({"hash"}) == hash, "ecsd");
    return millions_a_second(session.entities, time);
}

}  // namespace

void measure_upsert(Session& session) {
    session.stop_peers();
    const ItemFiles files(session.entities);
    const auto variant = [&](const char* label, const char* change) {
        return Variant{label, [&, change] { return upsert_rate(session, files, change); }};
    };
    session.add_rows(
        "Upsert of a sheet", "M entities/s",
        alternate(session.few_repetitions(), {variant("all changed", "Item.price += 1"),
                                              variant("none changed", "Item.price += 0")}),
        {});
}

void measure_sheet_import(Session& session) {
    session.stop_peers();
    const ItemFiles files(session.entities);
    std::string hash;
    const auto compare = [&](std::size_t rounds, const auto& measure) {
        const auto variant = [&](const char* label, const std::string& file) {
            return Variant{label,
                           [&] { return measure_import(session, files, file, hash, measure); }};
        };
        return alternate(rounds, {variant("CSV", files.sheet), variant("JSON", files.json)});
    };
    const auto rate = [&](const std::vector<std::string>& command) {
        return millions_a_second(session.entities,
                                 time_of([&] { output_of(ecsd::test::run(command)); }));
    };
    session.add_rows("Import of a sheet", "M entities/s", compare(session.few_repetitions(), rate),
                     {{"JSON", times(1)}});
    // Both end with the same plan in memory, so they differ only by their buffers.
    session.add_rows("Import of a sheet: ecsctl's peak memory", "MB", compare(1, peak_megabytes),
                     {{"JSON", at_most_times(1.05)}});
    session.report.notes.emplace_back(
        "Import of a sheet: the whole of `ecsctl import`, for items with a name, a text and a "
        "struct of four fields, beside the same items in JSON.");
}

}  // namespace bench
