#include "replication/replica/directory.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "base/failure.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/manifest.hpp"
#include "journal/files/ownership.hpp"

namespace ecsd::replication {
namespace {

using journal::Disk;
using journal::number_in;

constexpr std::string_view seed_prefix = "seed-";
constexpr const char* condemned_name = "ecsd.diverged";

/// Finished or not, and not just a namesake.
bool is_seed(Disk& disk, const std::string& name) {
    std::string_view finished = name;
    if (finished.starts_with(journal::unfinished_prefix)) {
        finished.remove_prefix(journal::unfinished_prefix.size());
    }
    const auto file = number_in(finished, seed_prefix) && disk.size_of(name)
                          ? disk.open(name, Disk::Access::read)
                          : nullptr;
    return file && journal::has_our_start(*file);
}

bool is_history(const std::string& name) {
    return std::ranges::any_of(std::array{journal::segment_prefix, journal::snapshot_prefix,
                                          journal::checkpoint_prefix, journal::samples_prefix},
                               [&](auto prefix) { return number_in(name, prefix).has_value(); });
}

}  // namespace

std::string seed_name(std::uint64_t index) {
    return journal::numbered_name(seed_prefix, index);
}

Result<bool> prepare_directory(Disk& disk) {
    const auto archive = journal::Archive::open(disk);
    ECSD_TRY(archive);
    if (!journal::holds_world(disk, *archive)) {
        ECSD_TRY(journal::check_vacant(disk, [&](const auto& name) {
            return is_seed(disk, name) || name == journal::member_name ||
                   name == journal::unfinished_name(journal::member_name);
        }));
        remove_seeds(disk);
        return false;
    }
    // Recovery says what is wrong with it.
    if (!archive->manifest || !archive->manifest->is_replica) {
        return true;
    }
    if (disk.size_of(condemned_name)) {
        return failure(ErrorCode::invalid_argument,
                       "the world in {} was found to differ from its leader's, so it is not "
                       "served. Move the directory away, and the replica seeds itself again",
                       archive->path);
    }
    for (const auto& name : archive->other_names) {
        if (const auto index = number_in(name, seed_prefix); index && is_seed(disk, name)) {
            install_seed(disk, *index);
        }
    }
    remove_seeds(disk);
    return true;
}

void remove_seeds(Disk& disk) {
    auto names = disk.list();
    std::erase_if(names, [&](const std::string& name) { return !is_seed(disk, name); });
    for (const auto& name : names) {
        disk.remove(name);
    }
}

void claim_directory(Disk& disk, const Seed& seed) {
    // No crash may leave the manifest without its seed, or with an earlier one.
    disk.sync();
    journal::Manifest{
        .lineage = seed.lineage, .world = seed.world, .created = seed.created, .is_replica = true}
        .write(disk);
}

void install_seed(Disk& disk, std::uint64_t index) {
    disk.sync();
    for (const auto& name : disk.list()) {
        if (is_history(name)) {
            disk.remove(name);
        }
    }
    disk.sync();
    disk.rename(seed_name(index), journal::numbered_name(journal::snapshot_prefix, index));
    disk.sync();
}

// An empty file needs no room on a full disk.
void condemn_directory(Disk& disk) {
    disk.create(condemned_name)->sync();
    disk.sync();
}

}  // namespace ecsd::replication
