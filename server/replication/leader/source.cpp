#include "replication/leader/source.hpp"

#include <algorithm>
#include <new>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "replication/forked_hash.hpp"
#include "replication/leader/sender.hpp"

namespace ecsd::replication {

void Source::attach(journal::Journal* journal) {
    fail_all("this server has been seeded again");
    journal_ = journal;
}

void Source::lead(Followers* followers) {
    fail_all("this member no longer leads");
    followers_ = followers;
}

void Source::fail_all(const char* why) {
    while (!senders_.empty()) {
        senders_.back()->fail({ErrorCode::shutting_down, why});
    }
}

Result<std::unique_ptr<Sender>> Source::open(std::function<void()> wake, bool is_member) {
    const auto others = std::ranges::count(senders_, is_member, &Sender::is_member);
    if (is_member && followers_ == nullptr) {
        return failure(ErrorCode::not_leader, "this member does not lead");
    }
    if (is_member && std::cmp_greater_equal(others, Limits::followers)) {
        return failure(ErrorCode::limit_exceeded, "the leader already has {} followers",
                       Limits::followers);
    }
    if (!is_member && std::cmp_greater_equal(others, limits_.replicas)) {
        return failure(ErrorCode::limit_exceeded,
                       "the server already has {} replicas (--max-replicas)", limits_.replicas);
    }
    auto sender = std::make_unique<Sender>(*this, std::move(wake), is_member);
    if (!backlog_) {
        backlog_.emplace(store_.memory().share(limits_.backlog_bytes), end());
    }
    senders_.push_back(sender.get());
    journal_->set_tap(this);
    has_had_replicas_ = has_had_replicas_ || !is_member;
    return sender;
}

void Source::remove(const Sender& sender) noexcept {
    if (followers_ != nullptr) {
        followers_->left(sender);
    }
    if (std::erase(senders_, &sender) > 0 && senders_.empty()) {
        journal_->set_tap(nullptr);
        backlog_.reset();
    }
}

void Source::added(const Record& record) noexcept {
    backlog_->add(record, end(), journal_->sampler().taken_bytes());
}

bool Source::is_safe(const Backlog::Entry& entry) const {
    const auto& sampler = journal_->sampler();
    return entry.place.index <= safe_index() &&
           entry.sample_bytes <= sampler.taken_bytes() - sampler.unwritten_bytes();
}

void Source::progressed() {
    for (const Sender* sender : senders_) {
        sender->wake();
    }
}

void Source::wake(bool members) const {
    for (const Sender* sender : senders_) {
        if (sender->is_member() == members) {
            sender->wake();
        }
    }
}

void Source::drop_what_all_have() noexcept {
    std::uint64_t least = UINT64_MAX;
    for (const Sender* sender : senders_) {
        least = std::min(least, sender->next_entry().value_or(0));
    }
    backlog_->drop_before(least);
}

void Source::upkeep() {
    try {
        check_hash();
        for (Sender* sender : std::vector(senders_)) {
            sender->upkeep();
        }
    } catch (const std::bad_alloc&) {
        return;  // The next upkeep tries again.
    }
}

void Source::check_hash() {
    const auto& environment = journal_->environment();
    const auto started = environment.steady_clock();
    if (!next_check_ || started < *next_check_ || checked_ == store_.sequence() ||
        std::ranges::none_of(senders_, &Sender::is_free_to_check)) {
        return;
    }
    const auto index = end().index;
    for (Sender* sender : senders_) {
        sender->begin_check(index);
    }
    checked_ = store_.sequence();
    next_check_.reset();
    fork_hash(environment, store_,
              [this, index, started,
               clock = environment.steady_clock](const std::optional<std::string>& hash) {
                  const auto now = clock();
                  next_check_ = now + std::max<std::chrono::steady_clock::duration>(
                                          limits_.hash_interval, rest_per_hash * (now - started));
                  for (Sender* sender : senders_) {
                      sender->take_hash(index, hash);
                  }
                  if (!hash) {
                      checked_.reset();
                  }
              });
}

}  // namespace ecsd::replication
