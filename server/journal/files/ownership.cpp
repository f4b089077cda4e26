#include "journal/files/ownership.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "journal/files/ledger.hpp"

namespace ecsd::journal {
namespace {

/// A fresh file system has it.
constexpr std::string_view lost_and_found = "lost+found";

std::shared_ptr<File> open_regular(Disk& disk, const std::string& name) {
    return disk.size_of(name) ? disk.open(name, Disk::Access::read) : nullptr;
}

/// It has a name that we give such files, and nothing in it says that it is another's.
bool is_unfinished(Disk& disk, const std::string& name, std::optional<Id> lineage) {
    if (!name.starts_with(unfinished_prefix)) {
        return false;
    }
    const auto final_name = name.substr(unfinished_prefix.size());
    const bool is_our_name = final_name == manifest_name || final_name == fetched_name ||
                             is_kept_name(final_name) || number_in(final_name, segment_prefix) ||
                             number_in(final_name, snapshot_prefix) ||
                             number_in(final_name, checkpoint_prefix);
    const auto file = is_our_name ? open_regular(disk, name) : nullptr;
    if (!file) {
        return false;
    }
    const auto header = read_file_header(*file);
    return header ? header->lineage == lineage.value_or(header->lineage) : has_our_start(*file);
}

}  // namespace

bool holds_world(Disk& disk, const Archive& archive) {
    if (!archive.segments.empty() || !archive.snapshots.empty() || !archive.checkpoints.empty()) {
        return true;
    }
    const auto manifest = open_regular(disk, manifest_name);
    return (manifest && has_our_start(*manifest)) ||
           std::ranges::any_of(archive.kept,
                               [](const StoredFile& file) { return file.header.has_value(); });
}

Result<void> check_vacant(Disk& disk, const std::function<bool(const std::string& name)>& is_ours) {
    return catching_disk_errors([&]() -> Result<void> {
        auto names = disk.list();
        // A first start that crashed leaves at most its manifest.
        std::erase_if(names, [&](const std::string& name) {
            return name == lost_and_found || (is_ours && is_ours(name)) ||
                   (name == unfinished_name(manifest_name) &&
                    is_unfinished(disk, name, std::nullopt));
        });
        if (names.empty()) {
            return {};
        }
        return failure(ErrorCode::invalid_argument,
                       "{} is not empty: it holds {}{}. A new world needs a new or empty directory",
                       disk.path({}), in_quotes(std::ranges::min(names)),
                       names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
    });
}

void remove_leftovers(Disk& disk, const Archive& archive) {
    for (const auto& name : archive.other_names) {
        if (name == spare_name || is_unfinished(disk, name, archive.manifest.value().lineage)) {
            disk.remove(name);
        }
    }
}

}  // namespace ecsd::journal
