#include "journal/files/founding.hpp"

#include "base/failure.hpp"
#include "base/random_id.hpp"
#include "journal/files/manifest.hpp"
#include "journal/files/ownership.hpp"
#include "journal/files/snapshot.hpp"

namespace ecsd::journal {

Result<void> found_world(Disk& disk, const commands::Store& store, const Ledger& ledger, Id parent,
                         WallTime now) {
    return catching_disk_errors([&]() -> Result<void> {
        ECSD_TRY(check_vacant(disk));
        const Manifest manifest{random_id(), random_id(), parent, ledger.position(), now};
        const Ledger start{.sequence = ledger.sequence,
                           .time = ledger.time,
                           .world_time = ledger.world_time,
                           .generation_floor = ledger.generation_floor,
                           .generation_ceiling = ledger.generation_ceiling};
        // Until the manifest is there, the directory is refused and not mistaken for a new world.
        const auto file = disk.create(numbered_name(snapshot_prefix, 0));
        disk.sync();
        write_snapshot(*file, store, start, manifest.lineage, random_id().low);
        manifest.write(disk);
        return {};
    });
}

}  // namespace ecsd::journal
