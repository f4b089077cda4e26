#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ecsd::http {

using Clock = std::chrono::steady_clock;

/// What one connection takes up.
struct Place {
    /// Connections that have the same one compete with each other first.
    std::string party;
    /// Of its body, or of its answer.
    std::size_t bytes = 0;
    /// Set while the server waits for the peer. Only then can the place be lost.
    std::optional<Clock::time_point> deadline;
    /// Called once the place has been lost.
    std::function<void()> on_loss;
};

/// Shares out connections and memory. When either runs short, the party that takes up most while
/// the server waits for it loses its oldest place. So a crowd displaces its own members.
class Places {
public:
    Places(std::size_t max_places, std::size_t max_bytes)
        : max_places_(max_places), max_bytes_(max_bytes) {}

    /// The place must not move until it has been lost or has left.
    void enter(Place& place);
    /// Does nothing if it has been lost.
    void leave(const Place& place);

    /// For a place whose bytes have grown. False if they are too many even though no other place
    /// is left to lose.
    bool make_room_for(const Place& grown);

    void drop_overdue(Clock::time_point now);

private:
    using Weight = std::size_t (*)(const Place&);

    bool reduce(Weight weight, std::size_t limit, const Place& spared);
    Place* choose_loser(Weight weight, const Place& spared) const;
    void drop(Place& place);

    std::size_t max_places_;
    std::size_t max_bytes_;
    /// The oldest first.
    std::vector<Place*> places_;
};

}  // namespace ecsd::http
