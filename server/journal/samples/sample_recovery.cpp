#include "journal/samples/sample_recovery.hpp"

#include <string>
#include <vector>

#include "base/failure.hpp"
#include "journal/files/record_reader.hpp"

namespace ecsd::journal {
namespace {

/// A killed server leaves its last sample in the cache, where it looks as safe as any. After a
/// failed sync the kernel even takes it for written, so it is written again.
void rewrite_last_sample(File& file, const StoredFile& stored) {
    RecordReader reader(stored.file, stored.header.value().salt);
    auto begin = reader.offset();
    for (auto start = begin; reader.next(); start = reader.offset()) {
        begin = start;
    }
    std::vector<std::byte> bytes(reader.offset() - begin);
    file.read(begin, bytes);
    file.write(begin, bytes);
    file.sync();
}

}  // namespace

Result<void> check_no_sample_is_left(SampleCursor& cursor, const commands::Store& store) {
    const auto left = cursor.peek();
    ECSD_TRY(left);
    if (*left != nullptr) {
        return failure(ErrorCode::damaged,
                       "the journal ends at sequence {}, but {} shows that it was synced up to {}",
                       number(store.sequence()), cursor.path(), number((*left)->sequence));
    }
    return {};
}

RecoveredSamples close_samples(const Environment& environment, const Archive& archive,
                               const SampleCursor& cursor, bool was_clean) {
    for (const auto& damage : cursor.damage()) {
        environment.log.write(log::Level::warn, damage);
    }
    RecoveredSamples recovered{.last = cursor.last_read()};
    const StoredFile* newest = nullptr;
    for (const StoredFile& stored : archive.samples) {
        const Sequence first{stored.index};
        if (first < recovered.last || (first == recovered.last && has_first_sample(stored))) {
            recovered.files.push_back({first, stored.file->size()});
            newest = &stored;
        } else if (cursor.damage().empty()) {
            environment.disk.remove(stored.name);
        } else {
            environment.disk.rename(stored.name, std::string(damaged_prefix) + stored.name);
        }
    }
    if (newest != nullptr && !was_clean) {
        if (const auto file = environment.disk.open(newest->name, Disk::Access::write)) {
            rewrite_last_sample(*file, *newest);
        }
    }
    return recovered;
}

}  // namespace ecsd::journal
