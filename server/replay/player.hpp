#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/store.hpp"
#include "journal/samples/sample_cursor.hpp"
#include "replay/recording.hpp"
#include "replay/waypoints.hpp"

namespace ecsd::replay {

/// What a read of the past says if its player `lacks_samples`.
inline constexpr std::string_view missing_samples_note =
    "the samples of that time are gone, so sampled values may be older than it";

/// Moves a store through a recording.
///
/// ```
/// auto recording = Recording::open(directory, warn);
/// OfflineStore store;
/// Player player(*recording, store);
/// ECSD_TRY(player.seek(since));
/// // Then `peek` and `apply`, in turn.
/// ```
class Player {
public:
    /// Both must outlive the player. Call `seek` before all else.
    Player(const Recording& recording, commands::Store& store)
        : recording_(recording), store_(store), samples_(recording.archive(), {}) {}

    /// For a player that will go back and forth.
    void keep_waypoints(const Waypoints::Limits& limits) { waypoints_.emplace(limits); }

    /// Without samples it is quicker, but sampled values are only as new as the last snapshot or
    /// journaled write. It empties the store.
    void use_samples(bool is_on);

    /// Goes to a moment by the shortest way, which may start from a snapshot and so replace the
    /// store's world. A damaged snapshot is passed over with a warning. After an error the store is
    /// at some other moment, or holds part of a world: seek again before using it.
    Result<void> seek(Sequence target);

    /// Goes forward to a moment by applying every record on the way.
    Result<void> play_to(Sequence target);

    /// The record that `apply` will apply, or null at the end. Only one of kind `change` alters the
    /// world. It and its payload last until the next `peek` after it was applied, or a `seek`.
    Result<const journal::Record*> peek();

    /// Applies the record that `peek` gave, and first any samples that come before it. After an
    /// error the world is as it was, but for those.
    Result<void> apply();

    /// Applies the next sample of this moment, and gives it. Null if there is none, as after a
    /// `seek` or `play_to`. It lasts until the player next moves.
    Result<const journal::Record*> apply_sample() { return samples_.apply_next(store_); }
    /// Whether this moment's samples are gone. None may be left to apply.
    bool lacks_samples() { return samples_.is_missing(sequence()); }
    /// What it has met in the files of samples since it last loaded a world.
    std::span<const std::string> sample_damage() const noexcept { return samples_.damage(); }

    /// The record that was applied last. Null after a further `peek`, or if a snapshot led here.
    const journal::Record* applied() const noexcept {
        return next_ && next_->index == ledger_.index ? &*next_ : nullptr;
    }

    /// After a `seek` or `play_to`: the components as they were before its last change. Empty if a
    /// snapshot led here.
    std::span<const Component> earlier_components() const noexcept { return earlier_components_; }

    const Recording& recording() const noexcept { return recording_; }
    const world::World& world() const noexcept { return store_.world(); }
    Sequence sequence() const noexcept { return ledger_.sequence; }
    /// As of the last record that was applied.
    const journal::Ledger& ledger() const noexcept { return ledger_; }

    /// Starts from this base, whatever else there is.
    Result<void> load(const Base& base);

    /// Empties the store. The next `seek` starts from a base.
    void clear();

private:
    Result<void> load(const journal::StoredFile* snapshot, WallTime time,
                      std::uint64_t next_offset);
    Result<void> apply_on_way_to(Sequence target);

    const Recording& recording_;
    commands::Store& store_;
    journal::SampleCursor samples_;
    bool uses_samples_ = true;
    journal::Ledger ledger_;
    /// Nothing unless the store holds a whole world.
    std::optional<journal::Cursor> cursor_;
    std::optional<journal::Record> next_;
    std::vector<Component> earlier_components_;
    std::map<const Base*, Error> damaged_;
    std::optional<Waypoints> waypoints_;
};

/// A store that no request comes to.
class OfflineStore : public commands::Store {
public:
    OfflineStore() : Store({}, std::pmr::new_delete_resource(), std::pmr::new_delete_resource()) {}
};

}  // namespace ecsd::replay
