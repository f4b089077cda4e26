#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>

#include "access/rights.hpp"
#include "commands/patience.hpp"
#include "commands/store.hpp"
#include "watch/changes/change_notes.hpp"
#include "watch/keeping.hpp"
#include "watch/schedule.hpp"

namespace ecsd::watch {

/// All of a store's watches. A commit only notes what it touched, and whom that may concern. The
/// work of an update is done when its connection can take it, so nothing queues up behind a slow
/// watcher.
class Watches final : private commands::Audience {
public:
    /// Of all watches' untold departures. Past it, those that hold more than their part reset.
    static constexpr std::size_t max_departure_bytes = gibibyte;

    /// What a watcher has already.
    struct Resumption {
        Sequence sequence{};
        /// The position is of this run of the server, or else only part of its history.
        bool is_from_this_run = false;
        /// Its token's rights decide what it is shown, and may not be those that it had.
        bool may_have_seen_otherwise = false;
        /// Another server may have shown it that moment, with other sampled values.
        bool may_have_other_samples = false;
    };

    struct Counters {
        /// Those that had something to say.
        std::uint64_t updates = 0;
        /// Those of them that were copies of another watch's.
        std::uint64_t shared_updates = 0;
        /// The times that a watch was asked, whether or not it had.
        std::uint64_t looks = 0;
    };

    /// The store must outlive this.
    explicit Watches(commands::Store& store);
    ~Watches() override;

    /// With those that are kept.
    std::size_t size() const noexcept { return schedule_.size(); }
    std::size_t delivered_count() const noexcept { return size() - schedule_.kept_count(); }
    std::size_t memory_bytes() const noexcept;
    const Counters& counters() const noexcept { return counters_; }

    /// The watch is called at once: its first update is due. It lasts until `stop` or `keep`.
    /// Once `patience` has given up, that update may be a reset where it need not have been.
    Watch& start(Subject subject, const Delivery& delivery, std::optional<Resumption> resumption,
                 commands::Patience& patience);
    /// The subject may differ from the watch's own only in its parameters.
    void rebind(Watch& watch, Subject subject);
    void stop(Watch& watch) noexcept;
    /// Its connection has ended.
    void keep(Watch& watch, Instant now) noexcept;
    /// Only the same rights can resume a kept watch, so it is of no use once they are gone.
    void stop_kept_except_for(const std::set<access::SharedRights>& in_use) noexcept;
    /// To be called about once a second.
    void upkeep(Instant now) noexcept;

    /// The watcher is done with some updates.
    void taken(Watch& watch, std::uint32_t updates) noexcept;

    /// When a round would next have work, if that is known.
    std::optional<Instant> next_due() const noexcept { return schedule_.next_due(); }
    void begin_round(Instant now) noexcept { schedule_.begin_round(now); }
    /// Calls the round's next watch, which is not given again before its `update`. Null at the end.
    Watch* call_next() noexcept;
    /// Whether that watch has the topic of the last, so that a pause now would cost their sharing.
    bool is_amid_topic() noexcept;

    /// The frames of a called watch's update, which are none if it has nothing to say or must wait
    /// for more `room`. After an error the watch must be stopped.
    Result<UpdateFrames> update(Watch& watch, Instant now, std::uint64_t room,
                                std::pmr::memory_resource* memory, commands::Patience& patience);

private:
    /// An update that the next watches of the round can take as their own.
    struct Shared {
        std::shared_ptr<const View> view;
        Sequence since;
        Delta delta;
        /// The frames are for the watches with this id.
        std::uint32_t id;
        UpdateFrames frames;

        bool fits(const Watch& watch) const noexcept {
            return watch.is_ordinary() && watch.view_ == view && watch.seen_ == since;
        }
    };

    // watches_commit.cpp
    world::Observer* begin() noexcept override;
    void committed(Sequence sequence) noexcept override;
    void world_replaced() noexcept override;
    void take_in_stamps();
    void take_in_departures();
    void bound_departures() noexcept;
    void take_in_schema();

    // watches_update.cpp
    Result<UpdateFrames> write(Watch& watch, std::uint64_t room, std::pmr::memory_resource* memory,
                               commands::Patience& patience);
    UpdateFrames follow(Watch& watch, Shared& shared, std::pmr::memory_resource* memory);
    void finish_update(Watch& watch, const Delta& delta, bool was_told);
    void assume_current(Watch& watch, commands::Patience& patience);
    world::Budget work_budget(commands::Patience& patience) const noexcept;

    // watches.cpp
    Watch& add(Subject subject);
    Watch* find_kept(const Subject& subject, const Delivery& delivery, Sequence sequence) noexcept;
    Result<void> make_view(Watch& watch);
    void drop_view(Watch& watch) noexcept;
    void restart(Watch& watch) noexcept;

    commands::Store& store_;
    /// Of the last change or sample.
    Sequence stamp_;
    Topics topics_;
    mutable Schedule schedule_;
    Keeping keeping_;
    Interests interests_;
    ChangeNotes notes_{interests_, store_.memory().share(store_.limits().request_bytes)};
    DeltaFinder finder_{interests_};
    std::optional<Shared> shared_;
    const Topic* last_called_ = nullptr;
    /// At least the bytes of all untold departures.
    std::size_t departure_bound_ = 0;
    Counters counters_;
};

}  // namespace ecsd::watch
