#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/chunk.hpp>
#include <ecsd/parameter.hpp>
#include <ecsd/position.hpp>
#include <ecsd/result.hpp>
#include <ecsd/target.hpp>

namespace ecsd::detail {

struct WatchState;

}  // namespace ecsd::detail

namespace ecsd {

struct WatchOptions {
    /// Entities that are removed come with the values that they last had.
    bool last_values = false;
    /// The least time from one update to the next. Changes in between are merged.
    std::chrono::microseconds interval{};
    /// The position of the last update that was used from a watch of the same entities, types,
    /// parameters, order and `last_values`. The first update then brings what was missed, or is a
    /// reset.
    std::optional<WorldPosition> resume{};
    /// For a listed entity that is not alive. A watch that resumes always skips.
    IfUnable if_unable = IfUnable::refuse;
    /// Keys such as `Score.xp desc`. These two go together: only the first `limit` entities match.
    std::string order_by{};
    std::optional<std::uint64_t> limit{};
    /// Besides the filter's. A watch of a list has only these.
    Parameters params{};
};

/// What happened to an entity, as a watch sees it. The last three are the ways to be removed.
enum class WatchEvent : std::uint8_t { added, changed, despawned, expired, unmatched };

/// An untyped update: all that takes a watch from its last position to this one. An entity is in
/// it at most once. It may be kept, as its chunks may.
struct RawWatchUpdate {
    struct Part {
        WatchEvent event = WatchEvent::added;
        /// All that was selected if added, what was written or taken off if changed, and else the
        /// last values or none. Tell the columns apart by their ids.
        Chunk chunk;
        /// Whether the chunk's names, and its times to live, say anything.
        bool names = false;
        bool ttls = false;
        /// If these entities went in a cascade, the one that each pointed at. Otherwise empty. It
        /// lasts as long as the chunk.
        std::span<const Entity> cascade_from{};
    };

    WorldPosition position;
    /// Forget every entity of the watch: all that match are added.
    bool reset = false;
    /// The removed, then the added, then the changed.
    std::vector<Part> parts{};
    /// Has the description of every column, as of this update. Never null.
    std::shared_ptr<const std::map<ComponentId, Component>> components{};
    /// All of the watch's entities, in order. Null if it has no order. Updates share one list for
    /// as long as the server sends no other.
    std::shared_ptr<const std::vector<Entity>> ranking{};
    /// It is for parameters that have been replaced since. Its position then has the epoch 0, so
    /// that a watch which resumes from there resets.
    bool outdated = false;
};

using RawWatchCallback = std::function<void(const RawWatchUpdate&)>;

/// Keeps a watch going, and cancels it when destroyed. It belongs to its client's thread, and may
/// outlive the client.
class [[nodiscard]] Watch {
public:
    Watch() = default;
    Watch(Watch&& other) noexcept = default;
    Watch& operator=(Watch&& other) noexcept;
    ~Watch() { cancel(); }

    /// No callback of this watch runs afterwards, even for the rest of an update. It waits for no
    /// reply, and does not reconnect.
    void cancel() noexcept;

    /// Replaces all the parameters, and an update brings the difference. An error changes none.
    /// Updates that were already on their way come first, as `outdated`. A callback may call it.
    Result<void> set_params(Parameters params);

    /// That of the last update whose callbacks have all run, or else the one that it resumed from.
    /// After `set_params` it is absent until the callbacks have run for the new parameters.
    std::optional<WorldPosition> position() const;

    /// Why it has ended by itself, if it has.
    std::optional<Error> error() const;

private:
    friend class Client;

    explicit Watch(std::shared_ptr<detail::WatchState> state) : state_(std::move(state)) {}

    std::shared_ptr<detail::WatchState> state_;
};

}  // namespace ecsd
