#include "replication/leader/mark_sender.hpp"

#include <algorithm>
#include <new>

#include "replication/limits.hpp"

namespace ecsd::replication {
namespace {

/// The marks are listed again this often, so that a replica which had no room tries again.
constexpr int seconds_per_listing = 30;

void read_kept_piece(journal::Disk& disk, const Wish& wish, KeptPiece& piece) {
    const auto file = disk.open(journal::kept_name(wish.label), journal::Disk::Access::read);
    piece.file_bytes = file ? file->size() : 0;
    if (wish.offset < piece.file_bytes) {
        std::vector<std::byte> bytes(Limits::frame_bytes);
        bytes.resize(file->read(wish.offset, bytes));
        piece.bytes = std::move(bytes);
    }
}

}  // namespace

void MarkSender::upkeep() noexcept {
    has_looked_ = false;
    if (++seconds_ == seconds_per_listing) {
        seconds_ = 0;
        listed_.clear();
    }
}

void MarkSender::gather(const Wish& wish, ByteWriter& out) {
    if (!std::exchange(has_looked_, true)) {
        list_marks(out);
    }
    if (*is_reading_) {
        return;
    }
    if (const auto piece = std::exchange(piece_, nullptr)) {
        write_message(out, *piece);
    }
    if (wish.number > wish_) {
        begin_reading(wish);
    }
}

void MarkSender::list_marks(ByteWriter& out) {
    KeptMarks kept{journal_.ledger().index};
    for (const auto& mark : journal_.ledger().marks) {
        if (mark.kept && !journal_.marks().is_keeping(mark.label)) {
            kept.marks.push_back(mark);
        }
    }
    const auto is_same = [](const journal::MarkInfo& one, const journal::MarkInfo& other) {
        return one.label == other.label && one.sequence == other.sequence && one.time == other.time;
    };
    if (std::exchange(owes_list_, false) || !std::ranges::equal(listed_, kept.marks, is_same)) {
        write_message(out, kept);
        listed_ = std::move(kept.marks);
    }
}

void MarkSender::begin_reading(const Wish& wish) {
    wish_ = wish.number;
    piece_ = std::make_shared<KeptPiece>(KeptPiece{wish.number});
    const journal::Environment& environment = journal_.environment();
    environment.scheduler.post(
        journal::Scheduler::Lane::replicas,
        [wish, piece = piece_, &disk = environment.disk]() -> Result<void> {
            try {
                return journal::catching_disk_errors([&] {
                    read_kept_piece(disk, wish, *piece);
                    return Result<void>{};
                });
            } catch (const std::bad_alloc&) {
                return {};
            }
        },
        // After an error the piece is empty, which says so.
        [this, weak = std::weak_ptr(is_reading_)](const Result<void>& /*read*/) {
            if (!weak.expired()) {
                *is_reading_ = false;
                wake_();
            }
        });
    *is_reading_ = true;
}

}  // namespace ecsd::replication
