#include "debugger/excerpt.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "replay/moment.hpp"

namespace ecsd::debugger {

Result<std::unique_ptr<Excerpt>> Excerpt::open(const Inquiry& inquiry,
                                               std::optional<Sequence> start) {
    auto excerpt = std::make_unique<Excerpt>(inquiry.recording);
    ECSD_TRY(excerpt->choose_end(inquiry));
    if (start) {
        excerpt->start_ = *start;
    } else {
        ECSD_TRY(excerpt->choose_start(inquiry));
    }
    excerpt->has_samples_ = inquiry.search.kind == Search::Kind::find;
    excerpt->player_.use_samples(excerpt->has_samples_);
    ECSD_TRY(excerpt->player_.seek(excerpt->start_));
    auto sight = PastSight::of(inquiry.rights, excerpt->player_);
    ECSD_TRY(sight);
    excerpt->sight_ = std::move(*sight);
    return excerpt;
}

Result<void> Excerpt::choose_end(const Inquiry& inquiry) {
    const auto& until = inquiry.search.until;
    is_open_ended_ = !until;
    end_ = recording_.end();
    if (until) {
        const auto moment = inquiry.find_moment(*until);
        if (!moment) {
            return at_place("--until", moment.error());
        }
        bounds_.last = end_ = *moment;
        bounds_.until = replay::time_in(*until);
    }
    return {};
}

Result<void> Excerpt::choose_start(const Inquiry& inquiry) {
    const auto& since = inquiry.search.since;
    bounds_.since = replay::time_in(since.value_or(""));
    const auto moment =
        bounds_.since
            ? replay::find_moment(recording_, *bounds_.since - std::chrono::microseconds{1})
        : since ? replay::find_moment(recording_, *since)
                : Sequence{};
    if (!moment && moment.error().code != ErrorCode::history_lost) {
        return at_place("--since", moment.error());
    }
    const Sequence first = bounds_.first = moment ? *moment : Sequence{};
    if (first > end_) {
        return failure(ErrorCode::invalid_argument,
                       "--since is sequence {}, which comes after --until, sequence {}",
                       number(first), number(end_));
    }
    const bool names_request =
        first != Sequence{} && !bounds_.since && !journal::check_label(*since);
    const Sequence wanted{number(first) - (names_request ? 1 : 0)};
    start_ = std::min(std::max({wanted, recording_.oldest().sequence, inquiry.earliest}), end_);
    is_cut_ = start_ > wanted;
    return {};
}

Result<void> Excerpt::move_to(Sequence start, Sequence end) {
    is_open_ended_ = is_open_ended_ && end == end_;
    start_ = start;
    end_ = end;
    return player_.seek(start);
}

Result<void> Excerpt::load_samples() {
    // A snapshot has the sampled values of its moment.
    if (!has_samples_ && player_.applied() != nullptr) {
        player_.use_samples(has_samples_ = true);
        ECSD_TRY(player_.seek(start_));
    }
    sample_notes_.check(player_);
    return {};
}

void Excerpt::warn_if_cut() const {
    if (is_cut_) {
        recording_.warn(fmt::format(
            "the requests up to sequence {} are {}; the answer may lie there", number(start_),
            start_ > recording_.oldest().sequence ? "before this replay"
                                                  : recording_.describe_loss()));
    }
}

Result<void> Excerpt::read(const Visit& visit, const journal::Interest* interest) const {
    if (start_ < recording_.oldest().sequence) {
        return {};
    }
    Result<bool> goes_on = true;
    Sequence reached = start_;
    auto read = recording_.read_after(
        start_,
        [&](const journal::Record& record) {
            reached = record.sequence;
            goes_on = reached <= end_ ? visit(record) : false;
            return goes_on && *goes_on;
        },
        interest);
    ECSD_TRY(goes_on);
    if (read || is_open_ended_) {
        return read;
    }
    // Damage beyond the end does not count, and the index may have passed over the end itself.
    if (interest != nullptr && reached < end_) {
        (void)recording_.read_after(reached, [&](const journal::Record& record) {
            reached = record.sequence;
            return reached < end_;
        });
    }
    return reached < end_ ? read : Result<void>{};
}

Result<void> Excerpt::check_end() const {
    return is_open_ended_ && recording_.damage() ? *recording_.damage() : Result<void>{};
}

}  // namespace ecsd::debugger
