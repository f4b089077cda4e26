#pragma once

#include <cstdint>
#include <optional>

#include <ecsd/result.hpp>

#include "commands/request.hpp"
#include "net/peer.hpp"
#include "net/service.hpp"

namespace ecsd::net {

/// Holds a session's Hello or request back until this server can answer it. A replica waits to
/// reach the position that the client asks for, and a cluster's leader to know that it still leads.
class PositionWait {
public:
    explicit PositionWait(Service& service) : service_(service) {}

    // Each is true while the session must wait. It must then ask again, once the wait is due.
    Result<bool> holds_back(const wire::Hello& hello, const Peer& peer);
    Result<bool> holds_back(const commands::Request& request);

    bool is_waiting() const noexcept { return wait_.has_value(); }
    /// It is waiting, and nothing has happened that makes it worth another look.
    bool is_asleep() const noexcept { return wait_ && !wait_->is_due; }
    void make_due() noexcept {
        if (wait_) {
            wait_->is_due = true;
        }
    }
    void clear() noexcept { wait_.reset(); }

private:
    struct Wait {
        Instant deadline{};
        std::uint64_t probe = 0;
        bool is_due = false;
    };

    Result<bool> wait_for_term(const wire::Hello& hello, const Peer& peer);
    /// True while the replica may yet reach that position or, with none, get a world. It fails
    /// once the time for that has run out.
    Result<bool> wait_for(const std::optional<WorldPosition>& position);

    Service& service_;
    std::optional<Wait> wait_;
};

}  // namespace ecsd::net
