// The input is a snapshot file.

#include "access/rights.hpp"
#include "commands/replies/kept_results.hpp"
#include "fuzz/mutation/file_mutation.hpp"
#include "fuzz/samples.hpp"
#include "journal/files/snapshot.hpp"
#include "replay/player.hpp"
#include "world/state_hash.hpp"

namespace ecsd::fuzz {
namespace {

journal::StoredFile as_snapshot(const std::shared_ptr<journal::File>& file) {
    return {.file = file, .header = journal::read_file_header(*file)};
}

/// A receipt's results are not read until its request is retried.
void recall_receipts(const commands::Store& store) {
    for (std::uint64_t number = 1; number < 40; ++number) {
        if (const auto* receipt = store.receipts().recall({client_id}, number, {}).receipt) {
            commands::ReplyWriter reply(number, std::pmr::new_delete_resource(),
                                        {UINT64_MAX, nullptr});
            if (commands::recall_results(receipt->results, store.sight_of(access::unrestricted()),
                                         reply)) {
                for (const Frame& frame : reply.finish(receipt->sequence)) {
                    invariant(frame.verify().has_value(), "a recalled reply is valid");
                }
            }
        }
    }
}

bool load_and_save(std::string_view input) {
    test::FakeDisk disk(test::Files{{"given", std::string(input)}});
    const auto given = as_snapshot(disk.open("given", journal::Disk::Access::read));
    replay::OfflineStore store;
    const auto ledger = journal::load_snapshot(given, store);
    if (!ledger) {
        return false;
    }
    invariant(journal::check_snapshot(given) && journal::read_snapshot_ledger(given),
              "a snapshot that loads passes the lesser checks");
    store.world().validate();
    recall_receipts(store);

    const auto saved = disk.create("saved");
    journal::write_snapshot(*saved, store, *ledger, {}, 1);
    replay::OfflineStore again;
    invariant(journal::load_snapshot(as_snapshot(saved), again) &&
                  world::state_hash(again.world()) == world::state_hash(store.world()),
              "a world that was loaded can be saved and loaded again");
    return true;
}

Inputs snapshot_seeds() {
    Inputs seeds;
    const auto add_snapshots = [&](const test::Files& files) {
        for (const auto& [name, bytes] : files) {
            if (name.starts_with(journal::snapshot_prefix)) {
                seeds.push_back(bytes);
            }
        }
    };
    add_snapshots(sample_world().files);
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        Rig rig({});
        rig.exchange(hello());
        model::Player player(seed, 12);
        play_requests(rig, player, 30);
        rig.exchange(seed % 3 == 0 ? sample_migration()
                                   : request_of(R"({action_type: Mark, action: {label: "a"}})"));
        rig.exchange(request_of("{action_type: Snapshot, action: {}}"));
        add_snapshots(rig.files());
    }
    return seeds;
}

}  // namespace

Target snapshot_target() {
    return {
        "snapshot", snapshot_seeds,
        [](std::string& input, const Inputs& seeds, Random& random) {
            mutate_file(input, random.pick(seeds), random);
        },
        [](std::string_view input) { return within_memory([&] { return load_and_save(input); }); }};
}

}  // namespace ecsd::fuzz
