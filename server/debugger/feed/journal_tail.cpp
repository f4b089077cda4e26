#include "debugger/feed/journal_tail.hpp"

#include <algorithm>

#include "base/failure.hpp"

namespace ecsd::debugger {

Result<journal::Record> JournalTail::next() {
    auto record = cursor_ ? cursor_->next() : std::optional<journal::Record>{};
    if (!record || !*record) {
        ECSD_TRY(reopen());
        record = cursor_->next();
    }
    ECSD_TRY(record);
    if (!*record) {
        return failure(ErrorCode::damaged, "the journal in {} was cut short after sequence {}",
                       archive_.path, number(sequence_));
    }
    index_ = (*record)->index;
    sequence_ = (*record)->sequence;
    return **record;
}

Result<void> JournalTail::reopen() {
    cursor_.reset();
    auto files = open_();
    ECSD_TRY(files);
    const auto later =
        std::ranges::upper_bound(files->segments, index_, {}, &journal::StoredFile::index);
    if (later == files->segments.begin()) {
        return left_behind(sequence_);
    }
    archive_ = {.path = files->path};
    archive_.segments.push_back(*(later - 1));
    cursor_.emplace(archive_, index_, sequence_);
    return {};
}

Error left_behind(Sequence reached) {
    return failure(ErrorCode::history_lost,
                   "the feed has fallen behind: the changes after sequence {} have been pruned",
                   number(reached));
}

}  // namespace ecsd::debugger
