#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <ecsd/entity.hpp>
#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "commands/world_clock.hpp"

namespace ecsd::commands {

/// Takes a store's changes, in order. As it stands it accepts every one, and keeps none.
class CommitLog {
public:
    virtual ~CommitLog() = default;

    /// Work on a change starts. It ends with `committed`, unless the change is refused.
    virtual void begin_change(bool /*only_takes_away*/) {}
    virtual void committed() noexcept {}

    /// May raise the generations of the handles that a request is about to issue, or reorder them.
    virtual void place(std::span<Entity> /*planned*/) {}

    /// Unless it does, `append` is given empty records.
    virtual bool keeps_records() const { return false; }

    /// The last step before a change commits. An error refuses the request. `time` is the one that
    /// the request ran at, if it needed one, so that a replay shows the same times to live.
    virtual Result<void> append(Sequence /*sequence*/, std::optional<WorldTime> /*time*/,
                                std::span<const std::byte> /*record*/) {
        return {};
    }

    /// Whether a position of an earlier epoch is part of this log.
    virtual bool includes(WorldPosition /*position*/) const { return false; }
};

}  // namespace ecsd::commands
