#pragma once

#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "access/rights.hpp"
#include "watch/topics.hpp"
#include "watch/updates/delta.hpp"
#include "watch/updates/update_writer.hpp"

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
    /// Those of the client's token. Only a client with the very same can resume the watch.
    access::SharedRights rights = access::unrestricted();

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

    explicit Watch(std::uint64_t serial) : serial_(serial) {}

    std::uint64_t serial() const noexcept { return serial_; }
    const Subject& subject() const noexcept { return topic_->subject; }
    /// Null while it must be made again, or while a replayed world lacks what it needs.
    const View* view() const noexcept { return view_.get(); }
    const SlotSet& members() const noexcept { return membership_.members(); }
    const Lookout& lookout() const noexcept { return lookout_; }
    bool is_quiet() const noexcept { return stage_ == Stage::quiet; }
    /// Whether its last update may have changed its members or its anchors.
    bool has_new_company() const noexcept { return has_new_company_; }

    std::size_t memory_bytes() const noexcept;

    /// Null unless the watcher knows of the entity in this slot.
    const View* view_of_member(std::uint32_t slot) const noexcept {
        return membership_.contains(slot) ? view() : nullptr;
    }

    Delivery delivery;
    Interests::Entry entry;

private:
    friend class Schedule;
    friend class Watches;

    enum class Stage : std::uint8_t {
        /// Nothing has happened that it could tell of.
        quiet,
        /// Something has, but it cannot be delivered.
        held,
        /// It is waiting for its time, and for a round.
        queued,
        in_round,
        /// Its connection has been asked for an update.
        called,
        /// It has no connection.
        kept,
    };

    /// Its next update starts from nothing. What it knew goes now.
    void invalidate() noexcept;

    /// Takes over what another watcher knew after its update at `sequence`, for one that may have
    /// nothing but those rows. It may be the same watch.
    void rewind(const Watch& other, const world::World& world, Sequence sequence);

    /// Its subject has other parameters now.
    void rebind() noexcept;

    /// Whether its next update is that of any other watch that says so, has the same view, and has
    /// seen the same sequence number.
    bool is_ordinary() const noexcept {
        return view_ && !needs_reset_ && !must_search_ && !owes_update_ && !needs_descriptions_;
    }

    Standpoint standpoint() const noexcept;

    // An update is these three steps. If one throws, the watch must be invalidated. The second is
    // left out if the frames are at hand, or if the watcher already has the rows.
    void take_out_unmatched(const world::World& world, const Delta& delta);
    void write(const world::World& world, const Delta& delta, world::WorldTime now,
               UpdateWriter& update);
    void advance(const Delta& delta, Sequence sequence, Sequence stamp, bool was_told,
                 std::size_t room_to_remember);

    void write_descriptions(const Catalog& catalog, UpdateWriter& update);

    std::uint64_t serial_;
    Topic* topic_ = nullptr;
    std::shared_ptr<const View> view_;
    Membership membership_;
    Lookout lookout_;
    /// As it was last told, if the view has an order.
    std::vector<Entity> ranking_;
    /// The ids whose descriptions the watcher has.
    BitSet described_;
    bool needs_descriptions_ = true;
    bool needs_reset_ = true;
    /// The members are not the view's matches as they were at `seen_`, or `lookout_` is not.
    bool must_search_ = true;
    /// The first update on a connection, or with new parameters, is sent even if it is empty.
    bool owes_update_ = true;
    bool has_new_company_ = false;
    /// A stamp.
    Sequence seen_{};
    Stage stage_ = Stage::called;
    std::list<Watch>::iterator place_;
};

}  // namespace ecsd::watch
