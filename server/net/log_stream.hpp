#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "commands/context.hpp"
#include "net/outbox.hpp"
#include "net/peer.hpp"
#include "net/service.hpp"

namespace ecsd::net {

/// One client's use of the log: the lines that it reads, follows and writes.
class LogStream {
public:
    LogStream(Service& service, const Peer& peer) : service_(service), peer_(peer) {}
    LogStream(const LogStream&) = delete;
    LogStream& operator=(const LogStream&) = delete;
    ~LogStream();

    Result<void> run(commands::Context& context, const wire::ReadLog& command);
    Result<void> run(commands::Context& context, const wire::WriteLog& command);

    /// Carries out what those commands asked for, unless their request was refused. The
    /// request's frames must still be there.
    void settle(commands::Outcome& outcome, Instant now);

    /// Sends a follower its new lines while the outbox has room. The rest stay in the ring, so a
    /// slow follower costs nothing, and is told what it missed.
    void send_new_lines(Outbox& outbox);
    void stop_following() { following_.reset(); }

private:
    struct OwnLine {
        std::uint32_t command;
        log::Level level;
        std::string_view text;
    };

    struct Reading {
        log::Cursor cursor;
        bool follow;
    };

    Service& service_;
    const Peer& peer_;
    std::optional<log::Cursor> following_;
    std::optional<Reading> requested_reading_;
    std::vector<OwnLine> requested_lines_;
};

}  // namespace ecsd::net
