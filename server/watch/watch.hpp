#pragma once

#include <chrono>
#include <cstdint>
#include <list>
#include <optional>

#include "watch/delta.hpp"
#include "watch/update_writer.hpp"

namespace ecsd::watch {

using Instant = std::chrono::steady_clock::time_point;

/// Where a watch's updates go, and how fast they may.
struct Delivery {
    /// 0 while it is kept for a client to resume.
    std::uint64_t connection = 0;
    std::uint32_t id = 0;
    std::chrono::microseconds interval{};
    /// 0 for no bound.
    std::uint32_t window = 0;
    Id client;
    /// Its client has the read-only token, and may resume only the watches of other such clients.
    bool read_only = false;

    std::uint32_t untaken = 0;
    /// For the next update or, if it is being kept, for its end.
    Instant not_before{};

    bool is_open() const noexcept { return connection != 0 && (window == 0 || untaken < window); }
};

/// One subject, and what its watcher has been told of it. `Watches` keeps it up to date.
class Watch {
public:
    /// Past this much untold, a reset is cheaper than the departures are worth.
    static constexpr std::size_t max_departure_bytes = 256 * mebibyte;

    enum class Stage : std::uint8_t {
        /// Nothing has happened that it could tell of.
        quiet,
        /// Something has, but it cannot be delivered.
        held,
        /// It is waiting for its time.
        queued,
        /// Its connection has been asked for an update.
        called,
    };

    explicit Watch(Subject subject) : subject_(std::move(subject)) {}

    const Subject& subject() const noexcept { return subject_; }
    std::size_t memory_bytes() const noexcept;

    /// Null unless the watcher knows of the entity in this slot.
    const View* view_of_member(std::uint32_t slot) const noexcept {
        return view_ && membership_.contains(slot) ? &*view_ : nullptr;
    }

    Delivery delivery;

private:
    friend class Watches;

    /// Its next update starts from nothing. What it knew goes now.
    void invalidate() noexcept;

    /// Takes the world as it is for what the watcher knows, with no rows sent.
    void assume_current(const world::World& world, Sequence sequence, world::Budget& work);

    /// Goes back to an earlier update, for a watcher that may have nothing but its rows.
    void rewind(const world::World& world, Sequence sequence);

    /// False if there is nothing to say. If it throws, the watch must be invalidated.
    bool write_update(const world::World& world, const Tracks& tracks, world::WorldTime now,
                      world::Budget& work, UpdateWriter& update, BitSet& known_to_any);

    template <class Visit>
    BitSet for_each_match(const world::World& world, world::Budget& work, Visit visit) const;
    void write_descriptions(const Catalog& catalog, UpdateWriter& update);

    Subject subject_;
    /// Nothing while it must be made again, or while a replayed world lacks what it needs.
    std::optional<View> view_;
    /// Another watch took its names for other entities. A resume cannot say which it is from.
    bool has_namesake_ = false;
    Membership membership_;
    /// The ids whose descriptions the watcher has.
    BitSet described_;
    bool needs_descriptions_ = true;
    bool needs_reset_ = true;
    /// The first update on a connection is sent even if it is empty.
    bool owes_update_ = true;
    Sequence seen_{};
    Stage stage_ = Stage::quiet;
    std::list<Watch>::iterator place_;
};

}  // namespace ecsd::watch
