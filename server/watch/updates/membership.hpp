#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "base/protocol_limits.hpp"
#include "watch/updates/last_values.hpp"
#include "watch/updates/slot_set.hpp"

namespace ecsd::watch {

/// Which entities a watcher knows of, and which of those have gone without its being told.
///
/// It remembers the comings and goings of its latest updates too, so that it can go back to one
/// after which the rest were lost with a connection.
class Membership {
public:
    /// What one watch remembers at most, and all of them together. Past its share, a watch's oldest
    /// updates can no longer be resumed from.
    static constexpr std::size_t max_remembered_bytes = mebibyte;
    static constexpr std::size_t max_remembered_by_all = 256 * mebibyte;

    /// A member's slot holds that same entity, since a despawn takes it out at once.
    bool contains(std::uint32_t slot) const noexcept { return members_.contains(slot); }
    const SlotSet& members() const noexcept { return members_; }

    /// Those that the next update must tell of.
    std::span<const Departure> departures() const noexcept { return departures_; }
    /// With `removed` values, for members that may be about to leave.
    std::size_t departure_bytes() const noexcept { return departure_bytes_; }
    std::size_t memory_bytes() const noexcept {
        return members_.memory_bytes() + departure_bytes_ + remembered_bytes_;
    }

    /// Keeps the last value of a component that a member lost, until the next update.
    void note_removed(std::uint32_t slot, LastValues values);
    /// Takes a member out.
    void depart(Departure departure);

    /// An update at `sequence` has told of the departures, and of these.
    void told(Sequence sequence, std::span<const Entity> entered, std::size_t room_to_remember);
    /// There was nothing to tell.
    void settle() noexcept;

    /// Knows of nothing, and can go back to nothing.
    void forget() noexcept;
    /// Starts again, with an update at `sequence` that told of exactly these.
    void reset(Sequence sequence, std::span<const Entity> members);
    /// Can go back to nothing.
    void forget_updates() noexcept;

    bool can_rewind(Sequence sequence) const noexcept;
    /// To how it was after the update at `sequence`, but for those that have been despawned since.
    void rewind(Sequence sequence, const world::World& world);

private:
    struct Told {
        Sequence sequence;
        std::vector<Entity> entered;
        std::vector<Departure> left;
        std::size_t bytes;
    };

    void forget_oldest() noexcept;

    SlotSet members_;
    std::vector<Departure> departures_;
    FlatHashMap<std::uint32_t, LastValues> removed_;
    std::size_t departure_bytes_ = 0;

    /// Of each update that can be gone back to. Only some of the later ones are in `told_`.
    std::deque<Sequence> sequences_;
    std::deque<Told> told_;
    std::size_t remembered_bytes_ = 0;
};

}  // namespace ecsd::watch
