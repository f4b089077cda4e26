#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "cpp/watches/watch_state.hpp"

namespace ecsd::detail {

/// A connection's watches, what has arrived for them, and what the server has yet to be told. It
/// does no I/O, and runs no callbacks.
class WatchSet {
public:
    /// Gives the watch a new id, and makes it ready for updates.
    void add(const SharedWatch& watch, WatchPlan plan);
    /// For a watch that has run before, and is to start again with the others that are lost.
    void add_lost(const SharedWatch& watch);
    // These two are called as the reply arrives, before any update that follows it.
    void mark_started(std::uint32_t id);
    void mark_rewatched(std::uint32_t id);
    void remove(WatchState& watch);

    /// Ends the watch, after the updates that have arrived.
    void end(const SharedWatch& watch, Error error);

    /// The socket has gone. Whole updates stay, to be delivered before their watch starts again.
    void lose_all();
    /// Those that are ready to start again.
    std::vector<SharedWatch> lost();

    Result<void> receive(SharedFrame frame, const UpdateDecoder::Source& source);

    std::size_t arrivals() const { return ready_.size(); }
    /// The oldest, which must be there.
    std::pair<SharedWatch, UpdateDecoder::Arrival> take();

    /// Ids to send: one for each update that has been used, and those of watches to end.
    std::vector<std::uint32_t> taken;
    std::vector<std::uint32_t> cancelled;
    bool is_delivering = false;

private:
    void lose(WatchState& watch);

    std::map<std::uint32_t, SharedWatch> by_id_;
    /// A watch for each arrival, in their order.
    std::deque<SharedWatch> ready_;
    std::uint32_t last_id_ = 0;
    bool any_lost_ = false;
};

}  // namespace ecsd::detail
