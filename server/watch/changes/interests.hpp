#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/small_list.hpp>

#include "watch/changes/aspect.hpp"
#include "watch/changes/gate.hpp"
#include "watch/changes/versions.hpp"

namespace ecsd::watch {

struct View;
class Watch;

/// The index of watches: it finds those that a change may concern, without looking at the others.
///
/// A watch is *narrow* if it has few members, and a list or a gate says what else could enter. It
/// is then found by the slots of its members and anchors, and by its gate's keys. Any other watch
/// is *broad*, and every change to one of its aspects concerns it.
class Interests {
public:
    /// Of a narrow watch: its members, and its list.
    static constexpr std::size_t most_indexed = 1024;
    /// Each is tried on each entity that changes. A watch that needs yet another is broad.
    static constexpr std::size_t most_probes = 64;

    /// Where a watch stands in the index.
    struct Entry {
        bool is_enlisted = false;
        bool is_narrow = false;
        /// In ascending order.
        std::vector<std::uint32_t> slots;
        std::optional<Probe> probe;
        SmallList<std::uint64_t, 4> keys;
    };

    using Visit = std::function<void(Watch&)>;

    /// Changes to a view's aspects are stamped from the first of these until the second.
    void track(const View& view);
    void untrack(const View& view) noexcept;

    bool includes(Aspect aspect) const noexcept {
        return (place_of(aspect) < tracks_.size() && tracks_[place_of(aspect)].users > 0) ||
               (aspect >= Aspect::first_component && components_.users > 0);
    }
    /// Above every aspect that has been stamped.
    std::size_t aspect_bound() const noexcept { return tracks_.size(); }
    const Versions& versions(Aspect aspect) const noexcept {
        return tracks_[place_of(aspect)].versions;
    }
    /// The aspect must be included.
    Versions& versions_to_stamp(Aspect aspect);

    /// Takes in a watch's members and lookout, which may have changed. `entered` are the members
    /// that it did not have at the last call; without them, any may be new. After a failure,
    /// `remove` the watch.
    void update(Watch& watch, std::optional<std::span<const Entity>> entered);
    /// The watch has nothing to tell, and is to be given to `wake` when that may have changed.
    void await(Watch& watch);
    /// It must still have the view that it had at the last `await`.
    void remove(Watch& watch) noexcept;

    /// These entities have changed. It may give `wake` a watch more than once, or needlessly.
    void find_concerned(const world::World& world, Aspect aspect,
                        std::span<const std::uint32_t> slots, const Visit& wake);
    /// Any may have.
    void find_concerned(Aspect aspect, const Visit& wake);

    /// Calls `visit(watch)` for each that may have a slot as a member, and each narrow one that has
    /// it as an anchor.
    template <class Call>
    void for_each_knower(std::uint32_t slot, Call visit) const {
        if (const auto* watches = by_slot_.find(slot)) {
            for (Watch* watch : *watches) {
                visit(*watch);
            }
        }
        if (known_.test(slot)) {
            for (const auto& [serial, watch] : broad_) {
                visit(*watch);
            }
        }
    }
    bool may_be_known(std::uint32_t slot) const noexcept {
        return known_.test(slot) || by_slot_.contains(slot);
    }
    /// Its entity has been despawned, and its knowers told.
    void forget(std::uint32_t slot) noexcept { known_.reset(slot); }

    std::size_t memory_bytes() const noexcept;

private:
    /// By serial numbers, so that no order depends on addresses.
    using Roster = FlatHashMap<std::uint64_t, Watch*>;
    using Watchers = SmallList<Watch*, 1>;

    struct Track {
        Versions versions;
        std::size_t users = 0;
        /// The watches that await any change here, and those that await one that their entry in
        /// the index finds. Some may have been woken since.
        Roster awaiting_any;
        Roster awaiting_own;
    };

    struct Probed {
        Probe probe;
        FlatHashMap<std::uint64_t, Watchers> by_key;
        std::size_t users = 0;
    };

    bool can_be_narrow(const Watch& watch) const noexcept;
    void set_slots(Watch& watch, std::vector<std::uint32_t> slots);
    void set_gate(Watch& watch, const Gate& gate);
    void drop_gate(Watch& watch) noexcept;
    void find_own(const world::World& world, Aspect aspect, std::uint32_t slot,
                  const Visit& wake) const;

    /// By aspect.
    std::vector<Track> tracks_;
    /// For the watches that select every component. It has no versions.
    Track components_;

    /// The slots that may be members of a broad watch, so that most despawns look no further.
    BitSet known_;
    Roster broad_;
    FlatHashMap<std::uint32_t, Watchers> by_slot_;
    std::vector<Probed> probes_;
};

}  // namespace ecsd::watch
