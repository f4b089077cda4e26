#include "journal/admin/backups.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/failure.hpp"

namespace ecsd::journal {
namespace {

using commands::HistoryAdmin;
using commands::ReplyWriter;
using Bytes = std::vector<std::byte>;

HistoryAdmin::Output bytes_output(std::shared_ptr<const Bytes> bytes) {
    return [bytes = std::move(bytes)](ReplyWriter& reply) {
        auto& builder = reply.prepare(bytes->size()).builder();
        const auto data = builder.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes->data()),
                                               bytes->size());
        reply.add(bytes->size(), wire::CreateBytes(builder, data));
    };
}

}  // namespace

Result<HistoryAdmin::Output> Backups::begin(std::uint64_t connection, Manifest manifest,
                                            const Ledger& ledger, const Inventory& inventory,
                                            const SampleFiles& samples) {
    end(connection);
    if (backups_.size() >= max_at_once) {
        return failure(ErrorCode::limit_exceeded, "{} backups are running already", max_at_once);
    }
    manifest.is_backup = true;
    manifest.is_replica = false;
    manifest.parent = manifest.world;
    manifest.parent_position = ledger.position();
    manifest.sealed_index = ledger.index;
    Backup backup{.manifest = manifest.encode()};

    Disk& disk = environment_.disk;
    const auto add = [&](const std::string& name,
                         std::optional<std::uint64_t> size) -> Result<void> {
        auto file = disk.open(name, Disk::Access::read);
        if (!file) {
            return failure(ErrorCode::damaged, "{} is missing", disk.path(name));
        }
        backup.entries.push_back({name, size.value_or(file->size()), std::move(file)});
        return {};
    };
    const auto opened = catching_disk_errors([&]() -> Result<void> {
        std::array<std::shared_ptr<File>, spare_descriptors> spare;
        for (auto& file : spare) {
            file = disk.open(manifest_name, Disk::Access::read);
        }
        for (const auto& snapshot : inventory.snapshots) {
            ECSD_TRY(add(numbered_name(snapshot_prefix, snapshot.index), std::nullopt));
        }
        for (const auto& segment : inventory.segments) {
            const bool is_size_known = segment.form != Inventory::Form::being_replaced;
            ECSD_TRY(add(numbered_name(segment_prefix, segment.index),
                         is_size_known ? std::optional{segment.bytes} : std::nullopt));
        }
        for (const SampleFile& file : samples.list()) {
            // The next sample makes up for one that a user has removed.
            static_cast<void>(add(file.name(), file.bytes));
        }
        if (inventory.checkpoint) {
            // The world is whole without it.
            static_cast<void>(
                add(numbered_name(checkpoint_prefix, inventory.checkpoint->index), std::nullopt));
        }
        for (const auto& mark : ledger.marks) {
            if (mark.kept) {
                ECSD_TRY(add(kept_name(mark.label), std::nullopt));
            }
        }
        return {};
    });
    ECSD_TRY(opened);
    // Last, so that a copy that was cut short is never taken for a world.
    backup.entries.push_back({manifest_name, backup.manifest.size()});

    std::vector<std::pair<std::string, std::uint64_t>> files;
    files.reserve(backup.entries.size());
    for (const auto& entry : backup.entries) {
        files.emplace_back(entry.name, entry.size);
    }
    backups_.emplace(connection, std::move(backup));
    return HistoryAdmin::Output{[files, sequence = ledger.sequence](ReplyWriter& reply) {
        auto& builder = reply.prepare(0).builder();
        std::vector<flatbuffers::Offset<wire::FileInfo>> list;
        list.reserve(files.size());
        for (const auto& [name, size] : files) {
            list.push_back(wire::CreateFileInfoDirect(builder, name.c_str(), size));
        }
        reply.add(files.size(), wire::CreateBackupFilesDirect(builder, &list, number(sequence)));
    }};
}

void Backups::read(std::uint64_t connection, const wire::ReadBackup& command,
                   const HistoryAdmin::Answer& answer) {
    const auto backup = backups_.find(connection);
    if (backup == backups_.end() || command.file() >= backup->second.entries.size()) {
        answer(failure(ErrorCode::invalid_argument, "this connection has no backup with a file {}",
                       command.file()));
        return;
    }
    const Entry& entry = backup->second.entries[command.file()];
    const auto offset = std::min(command.offset(), entry.size);
    const auto bytes =
        std::make_shared<Bytes>(std::min<std::uint64_t>(piece_bytes, entry.size - offset));
    if (!entry.file) {
        std::ranges::copy(backup->second.manifest.bytes().subspan(offset), bytes->begin());
        answer(bytes_output(bytes));
        return;
    }
    environment_.scheduler.post(
        Scheduler::Lane::chores,
        [entry, offset, bytes] {
            return catching_disk_errors([&]() -> Result<void> {
                // A sample that found no room leaves zeros, as a crash can.
                if (entry.file->read(offset, *bytes) != bytes->size() &&
                    !entry.name.starts_with(samples_prefix)) {
                    return failure(ErrorCode::damaged, "{} is shorter than it was", entry.name);
                }
                return {};
            });
        },
        [answer, bytes](const Result<void>& read) {
            answer(read ? Result<HistoryAdmin::Output>{bytes_output(bytes)} : read.error());
        });
}

}  // namespace ecsd::journal
