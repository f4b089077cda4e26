#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>

#include "watch/watch.hpp"

namespace ecsd::watch {

/// Counts the watches that are kept for a resume. When there is no room, it is the newcomer that is
/// not kept, so no client can push out another's. Read-only clients have room of their own.
class Keeping {
public:
    static constexpr std::chrono::minutes time{5};
    /// For read-only clients, and as much again for the others.
    static constexpr std::size_t max_watches = 16'384;
    static constexpr std::size_t max_bytes = 256 * mebibyte;
    /// Past this, a client's watch takes the place of its own oldest.
    static constexpr std::size_t max_for_client = max_watches_per_connection;

    static std::size_t room_of(const Delivery& delivery) noexcept {
        return delivery.rights->can_change() ? 0 : 1;
    }

    bool has_room_for(const Delivery& delivery) const noexcept {
        return totals_.at(room_of(delivery)) < max_watches;
    }
    bool is_at_own_limit(const Delivery& delivery) const noexcept {
        const auto found = by_client_.find(owner_of(delivery));
        return found != by_client_.end() && found->second >= max_for_client;
    }

    void add(const Delivery& delivery) {
        ++by_client_[owner_of(delivery)];
        ++totals_.at(room_of(delivery));
    }
    void remove(const Delivery& delivery) noexcept {
        if (const auto found = by_client_.find(owner_of(delivery)); --found->second == 0) {
            by_client_.erase(found);
        }
        --totals_.at(room_of(delivery));
    }

    /// Clients that give no id are all strangers to each other.
    static bool is_same_client(const Delivery& left, const Delivery& right) noexcept {
        return left.client != Id{} && owner_of(left) == owner_of(right);
    }

private:
    using Owner = std::array<std::uint64_t, 3>;

    static Owner owner_of(const Delivery& delivery) noexcept {
        return {delivery.client.high, delivery.client.low,
                reinterpret_cast<std::uintptr_t>(delivery.rights.get())};
    }

    std::array<std::size_t, 2> totals_{};
    std::map<Owner, std::size_t> by_client_;
};

}  // namespace ecsd::watch
