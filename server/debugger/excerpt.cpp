#include "debugger/excerpt.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "replay/moment.hpp"

namespace ecsd::debugger {

Result<std::unique_ptr<Excerpt>> Excerpt::open(const Source& source, const Range& range) {
    auto recording = replay::Recording::open(source.directory, warn);
    ECSD_TRY(recording);
    auto excerpt = std::make_unique<Excerpt>(std::move(*recording));
    ECSD_TRY(excerpt->choose_end(range.until));
    ECSD_TRY(excerpt->choose_start(range.since));
    ECSD_TRY(excerpt->player_.seek(excerpt->start_));
    return excerpt;
}

Result<void> Excerpt::choose_end(const std::optional<std::string>& until) {
    is_open_ended_ = !until;
    end_ = recording_.end();
    if (until) {
        const auto moment = replay::find_moment(recording_, *until);
        if (!moment) {
            return at_place("--until", moment.error());
        }
        end_ = *moment;
        if (const auto time = from_rfc_3339(*until)) {
            latest_ = *time;
        }
    }
    return {};
}

Result<void> Excerpt::choose_start(const std::optional<std::string>& since) {
    const auto oldest = recording_.oldest().sequence;
    auto moment = since ? replay::find_moment(recording_, *since) : Sequence{};
    const auto time = from_rfc_3339(since.value_or(""));
    if (moment && time) {
        earliest_ = *time;
        moment = replay::find_moment(recording_, *time - std::chrono::microseconds{1});
    }
    if (!moment && moment.error().code != ErrorCode::history_lost) {
        return at_place("--since", moment.error());
    }
    first_ = moment ? *moment : Sequence{};
    if (first_ > end_) {
        return failure(ErrorCode::invalid_argument,
                       "--since is sequence {}, which comes after --until, sequence {}",
                       number(first_), number(end_));
    }
    const bool names_request = first_ != Sequence{} && !time && !journal::check_label(*since);
    const Sequence wanted{number(first_) - (names_request ? 1 : 0)};
    start_ = std::min(std::max(wanted, oldest), end_);
    is_cut_ = start_ > wanted;
    return {};
}

bool Excerpt::includes(Sequence sequence, WallTime time) const {
    return first_ <= sequence && sequence <= end_ && earliest_ <= time && time <= latest_;
}

void Excerpt::warn_if_cut() const {
    if (is_cut_) {
        warn(fmt::format("the requests up to sequence {} are {}; the answer may lie there",
                         number(start_), recording_.describe_loss()));
    }
}

Result<void> Excerpt::read(const Visit& visit) const {
    if (start_ < recording_.oldest().sequence) {
        return {};
    }
    Result<bool> goes_on = true;
    Sequence reached = start_;
    const auto read = recording_.read_after(start_, [&](const journal::Record& record) {
        reached = record.sequence;
        goes_on = reached <= end_ ? visit(record) : false;
        return goes_on && *goes_on;
    });
    ECSD_TRY(goes_on);
    return reached < end_ || is_open_ended_ ? read : Result<void>{};
}

Result<void> Excerpt::check_end() const {
    return is_open_ended_ && recording_.damage() ? *recording_.damage() : Result<void>{};
}

}  // namespace ecsd::debugger
