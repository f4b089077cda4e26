#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <ecsd/detail/watched.hpp>

#include "cpp/replies/update_decoder.hpp"

namespace ecsd::detail {

class Connection;

/// No history has the epoch 0, so a position that is stored with newer parameters leads to a reset.
inline void mark_outdated(RawWatchUpdate& update) {
    update.outdated = true;
    update.position.epoch = 0;
}

/// One of the user's watches, across all the connections that carry it.
struct WatchState {
    /// How many updates may be on their way or waiting for a poll. The second lets the server
    /// write one while the first is being used.
    static constexpr std::uint32_t window = 2;

    enum class Stage : std::uint8_t {
        /// No socket carries it.
        lost,
        /// Its request is unanswered, and so is sent again over a new socket.
        starting,
        running,
        /// The last of `arrived` is an error, and later frames mean nothing.
        ending,
    };

    /// The server may have other parameters now, and cannot know that the user's rows are not
    /// theirs. So nothing that has arrived so far is a position to resume from.
    void outdate() {
        options.resume.reset();
        ++version;
        for (UpdateDecoder::Arrival& arrival : arrived) {
            if (arrival) {
                mark_outdated(*arrival);
            }
        }
    }

    std::variant<Filter, std::vector<Entity>, std::vector<std::string>> subject;
    Selection selection;
    /// Its `resume` follows the updates as they are delivered. It has the filter's `params` too.
    WatchOptions options;
    bool is_typed = false;
    UpdateHandler handler;

    /// Set once it has started. From then on its keys are full names, which outlast a migration.
    std::optional<WatchPlan> plan{};
    std::weak_ptr<Connection> connection{};
    Stage stage = Stage::lost;
    /// New for each start, so that nothing meant for an earlier one reaches it.
    std::uint32_t id = 0;
    std::optional<UpdateDecoder> decoder{};
    std::deque<UpdateDecoder::Arrival> arrived{};

    /// How often it has been outdated.
    std::uint64_t version = 0;

    bool stopped = false;
    std::optional<Error> error{};
};

using SharedWatch = std::shared_ptr<WatchState>;

}  // namespace ecsd::detail
