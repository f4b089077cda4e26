#include "journal/samples/sample_cursor.hpp"

#include <algorithm>

#include "base/failure.hpp"

namespace ecsd::journal {
namespace {

/// How many files start at or before a moment.
std::size_t files_up_to(const Archive& archive, Sequence sequence) {
    return std::ranges::upper_bound(archive.samples, number(sequence), {}, &StoredFile::index) -
           archive.samples.begin();
}

}  // namespace

bool has_first_sample(const StoredFile& stored) {
    return stored.header && RecordReader(stored.file, stored.header->salt).next();
}

SampleCursor SampleCursor::including(const Archive& archive, Sequence moment) {
    SampleCursor cursor(archive, moment);
    cursor.first_ = moment;
    // A file may begin at a moment that the one before it has samples of. `peek` reports any error.
    static_cast<void>(catching_disk_errors([&] {
        while (cursor.file_ > 0 && !has_first_sample(archive.samples[cursor.file_])) {
            --cursor.file_;
        }
        return Result<void>{};
    }));
    return cursor;
}

void SampleCursor::skip_to(Sequence sequence) noexcept {
    first_ = commands::next_after(sequence);
    reached_ = sequence;
    if (const auto count = files_up_to(*archive_, sequence); count > file_ + 1) {
        file_ = count - 1;
        reader_.reset();
        next_.reset();
    }
}

bool SampleCursor::enter(std::size_t file) {
    const StoredFile& stored = archive_->samples[file];
    file_ = file;
    count_ = 0;
    reader_.emplace(stored.file, unchecked_salt(*stored.file));
    return stored.header.has_value();
}

// A sample is synced before the next is written, so an intact one shows that all before it were.
void SampleCursor::read_next() {
    next_.reset();
    is_popped_ = false;
    while (file_ < archive_->samples.size()) {
        if (reader_ || enter(file_)) {
            next_ = reader_->next();
        }
        if (next_ && next_->kind == RecordKind::sample) {
            ++count_;
            is_cut_short_ = false;
            last_read_ = next_->sequence;
            next_->index = 0;
            return;
        }
        next_.reset();
        // A running server may have written both since the first look.
        if (const auto offset = reader_->offset();
            reader_->scan_remains().synced > count_ &&
            !(archive_->samples[file_].header && reader_->next())) {
            is_cut_short_ = true;
            damage_.push_back(fmt::format(
                "{} is damaged at offset {}, so its later samples are lost", path(), offset));
        }
        reader_.reset();
        ++file_;
    }
}

Result<const Record*> SampleCursor::peek() {
    return catching_disk_errors([&]() -> Result<const Record*> {
        while (file_ < archive_->samples.size() &&
               (!next_ || is_popped_ || next_->sequence < first_)) {
            read_next();
        }
        return next_ ? &*next_ : static_cast<const Record*>(nullptr);
    });
}

// The record stays where it is, for whoever still looks at it.
void SampleCursor::pop() noexcept {
    invariant(next_.has_value(), "a sample is peeked at before it is popped");
    reached_ = next_->sequence;
    is_popped_ = true;
}

Result<void> SampleCursor::hurry_to(Sequence target) {
    return catching_disk_errors([&] {
        for (auto count = files_up_to(*archive_, target); count > file_ + 1; --count) {
            if (has_first_sample(archive_->samples[count - 1])) {
                file_ = count - 1;
                reader_.reset();
                next_.reset();
                break;
            }
        }
        return Result<void>{};
    });
}

Result<const Record*> SampleCursor::apply_next(commands::Store& store) {
    auto sample = peek();
    ECSD_TRY(sample);
    if (*sample == nullptr || (*sample)->sequence > store.sequence()) {
        return static_cast<const Record*>(nullptr);
    }
    if (const auto applied = store.apply_sample((*sample)->payload); !applied) {
        return failure(applied.error().code, "the sample of sequence {} in {} is damaged: {}",
                       number((*sample)->sequence), path(), applied.error().message);
    }
    pop();
    return sample;
}

Result<void> SampleCursor::catch_up(commands::Store& store) {
    while (true) {
        const auto sample = apply_next(store);
        ECSD_TRY(sample);
        if (*sample == nullptr) {
            return {};
        }
    }
}

// A file's header has the moment of the last sample before it.
bool SampleCursor::is_missing(Sequence sequence) {
    const auto next = peek();
    if (sequence <= reached_ || !next) {
        return !next;
    }
    if (*next == nullptr) {
        return is_cut_short_;
    }
    return count_ == 1 && archive_->samples[file_].header.value().sequence > reached_;
}

}  // namespace ecsd::journal
