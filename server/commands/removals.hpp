#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <ecsd/entity.hpp>
#include <ecsd/fixed_list.hpp>
#include <ecsd/position.hpp>
#include <ecsd/ring_buffer.hpp>

#include "base/protocol_limits.hpp"
#include "world/despawn_cause.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::commands {

/// What became of the most recently despawned entities, so that a refusal can say.
class Removals {
public:
    static constexpr std::size_t remembered = 16'384;

    struct Removal {
        world::DespawnCause cause;
        Sequence sequence;
        /// It lasts until the next `note`.
        std::string_view client;
    };

    /// Notes what a committed transaction despawned.
    void note(const world::Transaction& transaction, Sequence sequence,
              std::string_view client) noexcept;

    std::optional<Removal> find(Entity entity) const noexcept;

private:
    struct Change {
        Sequence sequence;
        FixedList<char, max_client_name_bytes> client;
    };

    struct Gone {
        Entity entity;
        world::DespawnCause cause;
        /// Counts every change that has been noted.
        std::uint64_t change;
    };

    // Each change has at least one entity, so it is overwritten no sooner than they are.
    RingBuffer<Gone> gone_{remembered};
    RingBuffer<Change> changes_{remembered};
};

}  // namespace ecsd::commands
