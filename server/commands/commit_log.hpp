#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include <ecsd/entity.hpp>
#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "commands/world_clock.hpp"
#include "records/shares.hpp"
#include "records/unsampled.hpp"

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

    /// Where a change notes its writes to sampled structs. If null, its record has to keep them.
    virtual records::Unsampled* unsampled() { return nullptr; }

    /// The last step before a change commits. An error refuses the request. `time` is the one that
    /// the request ran at, if it needed one, so that a replay shows the same times to live.
    virtual Result<void> append(Sequence /*sequence*/, std::optional<WorldTime> /*time*/,
                                std::span<const std::byte> /*record*/) {
        return {};
    }

    /// Says whose record that was, and what it was spent on.
    virtual void charge(std::string_view /*client*/, const records::Shares& /*shares*/) noexcept {}

    /// Whether a position of an earlier epoch is part of this log.
    virtual bool includes(WorldPosition /*position*/) const { return false; }

    /// Unless it is null, the log takes no change for now, and this is why.
    virtual const Error* refusal() const { return nullptr; }
    /// Whether it is a replica's, and so may lack changes that have been acknowledged. It then has
    /// a `refusal`, which names its leader.
    virtual bool is_replica() const { return false; }
};

}  // namespace ecsd::commands
