#include "base/failure.hpp"
#include "journal/files/record_reader.hpp"
#include "journal/files/snapshot.hpp"

namespace ecsd::journal {
namespace {

Error damage(const StoredFile& snapshot, std::uint64_t offset, std::string_view why) {
    return failure(ErrorCode::damaged, "{} is damaged at offset {}: {}", snapshot.path, offset,
                   why);
}

RecordKind kind_expected(const Record& record) {
    if (record.index <= 2) {
        return record.index == 1 ? RecordKind::ledger : RecordKind::receipts;
    }
    return record.kind == RecordKind::end ? RecordKind::end : RecordKind::content;
}

/// Calls `visit(record)` for each record up to the first of kind `last`.
template <class Visit>
Result<void> read_until(const StoredFile& snapshot, RecordKind last, Visit visit) {
    if (!snapshot.header) {
        return damage(snapshot, 0, "its header fails its checksum");
    }
    return catching_disk_errors([&]() -> Result<void> {
        RecordReader reader(snapshot.file, snapshot.header->salt);
        for (std::uint64_t index = 1;; ++index) {
            const auto offset = reader.offset();
            const auto record = reader.next();
            if (!record || record->index != index || record->kind != kind_expected(*record)) {
                return damage(snapshot, offset, "a record is missing or fails its checksum");
            }
            if (const Result<void> visited = visit(*record); !visited) {
                return damage(snapshot, offset, visited.error().message);
            }
            if (record->kind == last) {
                return {};
            }
        }
    });
}

Result<void> check_read(const ByteReader& in) {
    return in.ok() ? Result<void>{} : failure(ErrorCode::damaged, "a record cannot be read");
}

Result<void> read_ledger(const StoredFile& snapshot, const Record& record, Ledger& ledger) {
    ByteReader in(record.payload);
    ledger = Ledger::read(in);
    if (ledger.index != snapshot.header->index || ledger.sequence != snapshot.header->sequence) {
        in.fail();
    }
    return check_read(in);
}

}  // namespace

Result<Ledger> load_snapshot(const StoredFile& snapshot, commands::Store& store) {
    Ledger ledger;
    ECSD_TRY(read_until(snapshot, RecordKind::end, [&](const Record& record) -> Result<void> {
        switch (record.kind) {
            case RecordKind::ledger:
                store.reset(snapshot.header->sequence);
                return read_ledger(snapshot, record, ledger);
            case RecordKind::receipts: {
                ByteReader in(record.payload);
                store.receipts().read(in);
                return check_read(in);
            }
            case RecordKind::content:
                return store.load(record.payload);
            default:
                return {};
        }
    }));
    return ledger;
}

Result<Ledger> read_snapshot_ledger(const StoredFile& snapshot) {
    Ledger ledger;
    ECSD_TRY(read_until(snapshot, RecordKind::ledger, [&](const Record& record) {
        return read_ledger(snapshot, record, ledger);
    }));
    return ledger;
}

MarkInfo kept_mark(const StoredFile& snapshot, const Ledger& ledger) {
    const auto label = snapshot.name.substr(kept_prefix.size());
    const auto* own = ledger.find_mark(label);
    return {label, ledger.sequence, own != nullptr ? own->time : ledger.time, true};
}

Result<void> check_snapshot(const StoredFile& snapshot) {
    return read_until(snapshot, RecordKind::end, [](const Record&) { return Result<void>{}; });
}

}  // namespace ecsd::journal
