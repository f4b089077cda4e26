#include "watch/schedule.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace ecsd::watch {

Watch& Schedule::add() {
    Watch& watch = idle_.emplace_back(++last_serial_);
    watch.place_ = std::prev(idle_.end());
    return watch;
}

std::list<Watch>& Schedule::list_of(const Watch& watch) noexcept {
    using enum Watch::Stage;
    return watch.stage_ == queued     ? queued_
           : watch.stage_ == in_round ? round_
           : watch.stage_ == kept     ? kept_
                                      : idle_;
}

void Schedule::move(Watch& watch, Watch::Stage stage) noexcept {
    auto& from = list_of(watch);
    watch.stage_ = stage;
    if (auto& to = list_of(watch); &to != &from) {
        to.splice(to.end(), from, watch.place_);
    }
}

void Schedule::notify(Watch& watch) noexcept {
    if (watch.stage_ > Watch::Stage::held) {
        return;
    }
    if (!watch.delivery.is_open()) {
        move(watch, Watch::Stage::held);
        return;
    }
    earliest_ = std::min(queued_.empty() ? Instant::max() : earliest_, watch.delivery.not_before);
    move(watch, Watch::Stage::queued);
}

void Schedule::begin_round(Instant now) noexcept {
    earliest_ = Instant::max();
    const auto first_place = last_place_ + 1;
    bool has_company = false;
    for (auto next = queued_.begin(); next != queued_.end();) {
        Watch& watch = *next++;
        if (watch.delivery.not_before > now) {
            earliest_ = std::min(earliest_, watch.delivery.not_before);
            continue;
        }
        move(watch, Watch::Stage::in_round);
        auto& place = watch.topic_->place_in_round;
        has_company = has_company || place >= first_place;
        place = place >= first_place ? place : ++last_place_;
    }
    if (has_company) {
        round_.sort([](const Watch& left, const Watch& right) {
            return std::pair{left.topic_->place_in_round, left.seen_} <
                   std::pair{right.topic_->place_in_round, right.seen_};
        });
    }
}

}  // namespace ecsd::watch
