// The input is a data directory: each file's name and bytes, as texts of docs/reference/formats.md.

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

#include "base/raw_bytes.hpp"
#include "debugger/debugger.hpp"
#include "debugger/request_summary.hpp"
#include "fuzz/mutation/file_mutation.hpp"
#include "fuzz/mutation/mutation.hpp"
#include "fuzz/samples.hpp"
#include "replay/moment.hpp"
#include "replay/salvage.hpp"
#include "replay/verification.hpp"
#include "support/daemon/process.hpp"
#include "world/state_hash.hpp"

namespace ecsd::fuzz {
namespace {

std::string pack(const test::Files& files) {
    records::ByteWriter out;
    for (const auto& [name, bytes] : files) {
        out.text(name);
        out.text(bytes);
    }
    return std::string(as_text(out.bytes()));
}

test::Files unpack(std::string_view input) {
    test::Files files;
    for (records::ByteReader in(as_bytes(input)); !in.rest().empty();) {
        const auto name = in.text();
        // A label is a safe name for a real file.
        if (const auto bytes = in.text(); journal::check_label(name)) {
            files.emplace(name, bytes);
        }
    }
    return files;
}

/// The hash of the world, if the files hold one.
std::optional<std::string> recover_files(const test::Files& files) {
    Rig rig(files);
    if (!rig.is_open()) {
        return std::nullopt;
    }
    rig.stop_and_check();
    return rig.hash();
}

void replay_files(const test::Files& files, const std::optional<std::string>& recovered) {
    test::FakeDisk disk(files);
    auto archive = journal::Archive::open(disk);
    if (!archive) {
        return;
    }
    replay::OfflineStore store;
    if (replay::salvage(*archive, store)) {
        store.world().validate();
    }
    const replay::Recording recording(std::move(*archive), [](std::string_view) {});
    if (!recording.archive().manifest || recording.bases().empty()) {
        return;
    }
    replay::Player player(recording, store);
    if (const auto checked = replay::verify(player, {}, {}); checked && checked->damage.empty()) {
        invariant(!recovered || world::state_hash(store.world()) == recovered,
                  "a replay that finds no damage ends in the world that is recovered");
    }
    for (const char* moment : {"save", "2030-01-01T00:00:00.004Z"}) {
        const auto sequence = replay::find_moment(recording, std::string_view(moment));
        if (sequence && player.seek(*sequence) && player.applied() != nullptr &&
            player.applied()->kind == journal::RecordKind::change) {
            debugger::summarise_request(*player.applied(), player);
        }
    }
}

/// These commands open a real directory, and print. Each input gets one of them.
void inspect_files(const test::Files& files, std::size_t choice) {
    [[maybe_unused]] static const auto* const silenced = std::freopen("/dev/null", "w", stdout);
    const test::TemporaryDirectory directory;
    for (const auto& [name, bytes] : files) {
        directory.write(name, bytes);
    }
    const auto entity = to_string(Entity{static_cast<std::uint32_t>(choice / 8 % 4), 1});
    using enum Search::Kind;
    const std::array<Search, 8> searches{{
        {.kind = journal, .entity = entity},
        {.kind = journal, .component = "game.Health"},
        {.kind = history, .entity = entity},
        {.kind = history, .entity = entity, .component = "game.Health.hp", .tail = 2},
        {.kind = diff, .since = "2", .until = "2031-01-01T00:00:00Z"},
        {.kind = find, .where = "game.Health.hp == 77"},
        {.kind = journal},
        {.kind = journal},
    }};
    (void)debugger::search_directory({directory.path(), searches[choice % searches.size()]});
}

bool run_directory(std::string_view input) {
    const auto files = unpack(input);
    std::optional<std::string> recovered;
    return within_memory([&] {
        inspect_files(files, std::hash<std::string_view>{}(input));
        recovered = recover_files(files);
        replay_files(files, recovered);
        return recovered.has_value();
    });
}

void mutate_directory(std::string& input, const Inputs& seeds, Random& random) {
    auto files = unpack(input);
    const auto donors = unpack(random.pick(seeds));
    if (files.empty() || random.one_in(40)) {
        files.insert(random.pick(donors));
    } else if (random.one_in(40)) {
        files.erase(std::string(random.pick(files).first));
    } else {
        // Most of what there is to read is in segments.
        auto name = random.pick(files).first;
        for (int tries = 2; tries > 0 && !name.starts_with(journal::segment_prefix); --tries) {
            name = random.pick(files).first;
        }
        mutate_file(files[name], random.pick(donors).second, random);
    }
    input = pack(files);
}

Inputs directory_seeds() {
    Inputs seeds;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        Rig rig({});
        rig.exchange(hello());
        model::Player player(seed, 8);
        play_requests(rig, player, 12);
        rig.exchange(request_of(seed % 4 == 0
                                    ? R"({action_type: Mark, action: {label: "save", keep: true}})"
                                    : R"({action_type: Mark, action: {label: "save"}})"));
        if (seed % 4 == 1) {
            rig.exchange(request_of("{action_type: Snapshot, action: {}}"));
        }
        play_requests(rig, player, 12);
        if (seed % 3 == 0) {
            rig.exchange(sample_migration());
        }
        if (seed % 2 == 0) {
            rig.stop_and_check();
        }
        seeds.push_back(pack(seed == 7 ? Rig(rig.files()).files() : rig.files()));
    }
    seeds.push_back(pack(sample_world().files));
    return seeds;
}

}  // namespace

Target journal_target() {
    return {"journal", directory_seeds, mutate_directory, run_directory};
}

}  // namespace ecsd::fuzz
