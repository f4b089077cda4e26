#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <ecsd/entity.hpp>
#include <ecsd/fixed_list.hpp>
#include <ecsd/position.hpp>
#include <ecsd/ring_buffer.hpp>

#include "base/protocol_limits.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::commands {

/// Who despawned the most recently despawned entities, so that a refusal can say.
class Removals {
public:
    static constexpr std::size_t remembered = 16'384;

    struct Cause {
        Sequence sequence;
        FixedList<char, max_client_name_bytes> client;

        std::string_view client_name() const { return {client.data(), client.size()}; }
    };

    /// Notes what a committed transaction despawned.
    void note(const world::Transaction& transaction, Sequence sequence,
              std::string_view client) noexcept;

    const Cause* find(Entity entity) const noexcept;

private:
    struct Removal {
        Entity entity;
        /// Counts every cause that there has been.
        std::uint64_t cause;
    };

    // Each cause has at least one removal, so it is overwritten no sooner than they are.
    RingBuffer<Removal> removals_{remembered};
    RingBuffer<Cause> causes_{remembered};
};

}  // namespace ecsd::commands
