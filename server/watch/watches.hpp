#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "commands/patience.hpp"
#include "commands/store.hpp"
#include "watch/change_notes.hpp"

namespace ecsd::watch {

/// All of a store's watches. A commit only notes what it touched; the work of an update is done
/// when its connection can take it, so nothing queues up behind a slow watcher.
class Watches final : private commands::Audience {
public:
    /// Of all watches' untold departures. Past it, those that hold more than their part reset.
    static constexpr std::size_t max_departure_bytes = gibibyte;
    /// Past any of these, the watches that have been kept longest for a resume are forgotten.
    static constexpr std::size_t max_kept = 1024;
    static constexpr std::size_t max_kept_bytes = 256 * mebibyte;
    static constexpr std::chrono::minutes keeping_time{5};

    /// What a watcher has already.
    struct Resumption {
        Sequence sequence{};
        /// The position is of this run of the server, or else only part of its history.
        bool is_from_this_run = false;
    };

    /// The store must outlive this.
    explicit Watches(commands::Store& store);
    ~Watches() override;

    /// With those that are kept.
    std::size_t size() const noexcept { return watches_.size(); }
    std::size_t delivered_count() const noexcept { return size() - kept_.size(); }
    std::size_t memory_bytes() const noexcept;

    /// The watch is called at once: its first update is due. It lasts until `stop` or `keep`.
    /// Once `patience` has given up, that update may be a reset where it need not have been.
    Watch& start(Subject subject, Delivery delivery, std::optional<Resumption> resumption,
                 commands::Patience& patience);
    void stop(Watch& watch) noexcept;
    /// Its connection has ended.
    void keep(Watch& watch, Instant now) noexcept;
    /// To be called about once a second.
    void upkeep(Instant now) noexcept;

    /// The watcher is done with some updates.
    void taken(Watch& watch, std::uint32_t updates) noexcept;

    /// When `call_due` will next have work, if that is known.
    std::optional<Instant> next_due() const noexcept {
        return queue_.empty() ? std::nullopt : std::optional{earliest_};
    }
    /// Gives `call` each watch whose update is due. It is not given again before its `update`.
    void call_due(Instant now, const std::function<void(Watch&)>& call);

    /// The frames of a called watch's update, which are none if it has nothing to say or must wait
    /// for more `room`. After an error the watch must be stopped.
    Result<commands::Frames> update(Watch& watch, Instant now, std::uint64_t room,
                                    std::pmr::memory_resource* memory,
                                    commands::Patience& patience);

private:
    world::Observer* begin() noexcept override;
    void committed(Sequence sequence) noexcept override;
    void world_replaced() noexcept override;

    void take_in_stamps(Sequence sequence);
    void take_in_departures();
    void bound_departures() noexcept;
    void take_in_schema();

    Watch& add(Subject subject);
    Watch* find_kept(const Subject& subject, const Delivery& delivery, Sequence sequence) noexcept;
    Result<commands::Frames> write(Watch& watch, std::uint64_t room,
                                   std::pmr::memory_resource* memory, commands::Patience& patience);
    Result<void> make_view(Watch& watch);
    void drop_view(Watch& watch) noexcept;
    void restart(Watch& watch) noexcept;
    void notify(Watch& watch) noexcept;
    world::Budget work_budget(commands::Patience& patience) const noexcept;

    commands::Store& store_;
    std::list<Watch> watches_;
    Interests interests_;
    ChangeNotes notes_{interests_, store_.memory().share(store_.limits().request_bytes)};
    /// Both have room for every watch. Those that have been kept longest come first.
    std::vector<Watch*> queue_;
    std::vector<Watch*> kept_;
    Instant earliest_;
};

}  // namespace ecsd::watch
