#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>

#include "watch/watch.hpp"

namespace ecsd::watch {

/// Owns the watches, and says whose update comes next. Each watch is in the list of its stage, so
/// no step allocates, or takes time for the watches that it is not about.
///
/// A *round* has the watches that were due when it began, in the order in which they became so. One
/// that falls due meanwhile waits for the next round, so no watch can crowd out another.
class Schedule {
public:
    std::size_t size() const noexcept {
        return idle_.size() + queued_.size() + round_.size() + kept_.size();
    }

    /// The watch starts as one that has been called.
    Watch& add();
    void erase(Watch& watch) noexcept { list_of(watch).erase(watch.place_); }

    /// `visit` may notify the watch that it is given.
    template <class Visit>
    void for_each(Visit visit) {
        for (auto* list : {&queued_, &round_, &kept_, &idle_}) {
            for (auto next = list->begin(); next != list->end();) {
                visit(*next++);
            }
        }
    }

    /// It may have something to tell.
    void notify(Watch& watch) noexcept;
    void call(Watch& watch) noexcept { move(watch, Watch::Stage::called); }
    void quieten(Watch& watch) noexcept { move(watch, Watch::Stage::quiet); }
    void keep(Watch& watch) noexcept { move(watch, Watch::Stage::kept); }

    /// Those that have been kept longest come first.
    std::list<Watch>& kept() noexcept { return kept_; }
    std::size_t kept_count() const noexcept { return kept_.size(); }

    /// When a round would next have any watches, if that is known.
    std::optional<Instant> next_due() const noexcept {
        return queued_.empty() ? std::nullopt : std::optional{earliest_};
    }
    /// Watches of one topic follow each other, and so do those that have seen the same moment.
    void begin_round(Instant now) noexcept;
    /// Null once the round is over.
    Watch* next_in_round() noexcept { return round_.empty() ? nullptr : &round_.front(); }

private:
    std::list<Watch>& list_of(const Watch& watch) noexcept;
    void move(Watch& watch, Watch::Stage stage) noexcept;

    std::list<Watch> idle_;
    std::list<Watch> queued_;
    std::list<Watch> round_;
    std::list<Watch> kept_;
    Instant earliest_;
    std::uint64_t last_serial_ = 0;
    std::uint64_t last_place_ = 0;
};

}  // namespace ecsd::watch
