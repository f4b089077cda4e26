#include "cpp/watches/watch_set.hpp"

#include <algorithm>

#include "base/failure.hpp"

namespace ecsd::detail {

void WatchSet::add(const SharedWatch& watch, WatchPlan plan) {
    remove(*watch);
    // The numbers may have gone all the way round.
    do {
        ++last_id_;
    } while (last_id_ == 0 || by_id_.contains(last_id_));
    watch->id = last_id_;
    watch->decoder.emplace(std::move(plan), watch->options.resume.has_value());
    by_id_.emplace(watch->id, watch);
    watch->stage = WatchState::Stage::starting;
}

void WatchSet::add_lost(const SharedWatch& watch) {
    add(watch, {});
    lose(*watch);
}

void WatchSet::mark_started(std::uint32_t id) {
    const auto found = by_id_.find(id);
    if (found != by_id_.end() && found->second->stage == WatchState::Stage::starting) {
        found->second->stage = WatchState::Stage::running;
    }
}

void WatchSet::mark_rewatched(std::uint32_t id) {
    if (const auto found = by_id_.find(id); found != by_id_.end()) {
        found->second->outdate();
    }
}

void WatchSet::remove(WatchState& watch) {
    if (!watch.arrived.empty()) {
        std::erase_if(ready_, [&](const SharedWatch& other) { return other.get() == &watch; });
    }
    watch.arrived.clear();
    watch.decoder.reset();
    watch.stage = WatchState::Stage::lost;
    by_id_.erase(std::exchange(watch.id, 0));
}

void WatchSet::end(const SharedWatch& watch, Error error) {
    watch->stage = WatchState::Stage::ending;
    watch->decoder.reset();
    watch->arrived.emplace_back(std::move(error));
    ready_.push_back(watch);
}

void WatchSet::lose(WatchState& watch) {
    watch.stage = WatchState::Stage::lost;
    watch.decoder.reset();
    any_lost_ = true;
}

void WatchSet::lose_all() {
    for (const auto& [id, watch] : by_id_) {
        if (watch->stage == WatchState::Stage::running) {
            lose(*watch);
        }
    }
    taken.clear();
    cancelled.clear();
}

std::vector<SharedWatch> WatchSet::lost() {
    std::vector<SharedWatch> watches;
    if (std::exchange(any_lost_, false)) {
        for (const auto& [id, watch] : by_id_) {
            any_lost_ = any_lost_ || watch->stage == WatchState::Stage::lost;
            if (watch->stage == WatchState::Stage::lost && watch->arrived.empty()) {
                watches.push_back(watch);
            }
        }
    }
    return watches;
}

Result<void> WatchSet::receive(SharedFrame frame, const UpdateDecoder::Source& source) {
    const auto found = by_id_.find(frame.frame.message().body_as_WatchUpdate()->id());
    if (last_id_ == 0 && by_id_.empty()) {
        return malformed("a kind of message that was not asked for");
    }
    // It was on its way when its watch ended.
    if (found == by_id_.end() || found->second->stage == WatchState::Stage::ending) {
        return {};
    }
    const SharedWatch& watch = found->second;
    if (watch->stage != WatchState::Stage::running) {
        return malformed("an update for a watch that has not started");
    }
    auto arrival = watch->decoder->add(std::move(frame), source);
    ECSD_TRY(arrival);
    if (!*arrival) {
        return {};
    }
    if (!**arrival) {
        end(watch, (*arrival)->error());
        return {};
    }
    if (watch->arrived.size() >= WatchState::window) {
        return malformed("more updates than a watch's window allows");
    }
    watch->arrived.push_back(std::move(**arrival));
    ready_.push_back(watch);
    return {};
}

std::pair<SharedWatch, UpdateDecoder::Arrival> WatchSet::take() {
    SharedWatch watch = std::move(ready_.front());
    ready_.pop_front();
    auto arrival = std::move(watch->arrived.front());
    watch->arrived.pop_front();
    return {std::move(watch), std::move(arrival)};
}

}  // namespace ecsd::detail
