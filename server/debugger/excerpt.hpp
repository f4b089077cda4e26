#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "debugger/debugger.hpp"
#include "debugger/printer.hpp"
#include "replay/player.hpp"

namespace ecsd::debugger {

/// The part of a data directory's history that `--since` and `--until` ask for, and a player that
/// stands just before it. A range that reaches into pruned history is cut to what is kept.
class Excerpt {
public:
    /// It returns false to stop.
    using Visit = std::function<Result<bool>(const journal::Record&)>;

    static Result<std::unique_ptr<Excerpt>> open(const Source& source, const Range& range);

    explicit Excerpt(replay::Recording recording)
        : recording_(std::move(recording)), player_(recording_, store_) {}

    const replay::Recording& recording() const noexcept { return recording_; }
    replay::Player& player() noexcept { return player_; }
    const world::World& world() const noexcept { return store_.world(); }

    /// Its requests are those after `start`, up to and with `end`.
    Sequence start() const noexcept { return start_; }
    Sequence end() const noexcept { return end_; }

    /// Whether a start of the server or a mark belongs to it.
    bool includes(Sequence sequence, WallTime time) const;

    /// Says so on standard error if the range was cut.
    void warn_if_cut() const;

    /// Visits its records, and perhaps some around it that are not changes. The player stays.
    Result<void> read(const Visit& visit) const;

    /// The damage, if that and not `--until` is what ends it.
    Result<void> check_end() const;

private:
    Result<void> choose_end(const std::optional<std::string>& until);
    Result<void> choose_start(const std::optional<std::string>& since);

    replay::Recording recording_;
    replay::OfflineStore store_;
    replay::Player player_;

    Sequence start_{};
    Sequence end_{};
    /// The moment that `--since` names. It is after `start_` if it names a request.
    Sequence first_{};
    WallTime earliest_ = WallTime::min();
    WallTime latest_ = WallTime::max();
    bool is_cut_ = false;
    bool is_open_ended_ = false;
};

}  // namespace ecsd::debugger
