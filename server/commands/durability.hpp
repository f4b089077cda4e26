#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "commands/world_clock.hpp"

namespace ecsd::commands {

/// A place in the order of what a commit log has been given to keep.
enum class Ticket : std::uint64_t {};

/// Makes a commit log's changes safe, and says how far it has got. As it stands nothing ever waits.
class Durability {
public:
    virtual ~Durability() = default;

    /// Whatever is said about the world now may be sent once `released()` has reached this.
    virtual Ticket awaited() const { return {}; }
    virtual Ticket released() const { return {}; }
    /// Whether some ticket is still held. Unlike asking for one, this starts no work.
    virtual bool is_holding() const { return released() < awaited(); }

    /// Has all that was appended so far put where another process can read it. That is done once
    /// `readable()` has reached the result.
    virtual Ticket expose() { return {}; }
    /// Up to here, all is committed and in the files.
    virtual Ticket readable() const { return {}; }

    /// While it is, no request may run.
    virtual bool is_congested() const { return false; }

    /// Called when `released` or `is_congested` may have changed.
    std::function<void()> on_progress = [] {};

    /// Starts on what has been appended. Calling it after a turn, and not a request, groups
    /// commits.
    virtual void flush() {}
    /// When that must be called again, even if no request comes.
    virtual std::optional<WorldTime> next_flush() const { return std::nullopt; }

    /// To be called about once a second.
    virtual void upkeep() {}
};

}  // namespace ecsd::commands
