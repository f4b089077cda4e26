#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "commands/history_admin.hpp"
#include "journal/environment.hpp"
#include "journal/files/ledger.hpp"
#include "journal/files/manifest.hpp"
#include "journal/inventory.hpp"
#include "journal/samples/sample_files.hpp"

namespace ecsd::journal {

/// The backups that clients are pulling. Each holds its files open, so pruning cannot break it.
class Backups {
public:
    static constexpr std::size_t max_at_once = 8;
    /// A backup is refused unless it leaves this many descriptors for segments and snapshots.
    static constexpr std::size_t spare_descriptors = 8;
    static constexpr std::size_t piece_bytes = mebibyte;

    explicit Backups(const Environment& environment) : environment_(environment) {}

    /// Opens the files as they are now, and gives their list. Send it once the journal is synced,
    /// and the samples are written.
    Result<commands::HistoryAdmin::Output> begin(std::uint64_t connection, Manifest manifest,
                                                 const Ledger& ledger, const Inventory& inventory,
                                                 const SampleFiles& samples);

    void read(std::uint64_t connection, const wire::ReadBackup& command,
              const commands::HistoryAdmin::Answer& answer);

    void end(std::uint64_t connection) noexcept { backups_.erase(connection); }

private:
    struct Entry {
        std::string name;
        std::uint64_t size;
        /// Null for the manifest, which is made for the backup.
        std::shared_ptr<File> file;
    };

    struct Backup {
        std::vector<Entry> entries;
        ByteWriter manifest;
    };

    const Environment& environment_;
    std::map<std::uint64_t, Backup> backups_;
};

}  // namespace ecsd::journal
