#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "access/rights.hpp"
#include "base/failure.hpp"
#include "commands/patience.hpp"
#include "records/origin.hpp"
#include "wire/frame.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::commands {

struct Restoring;

/// A whole request, and who sent it.
struct Request {
    /// Verified, at least one, and each a `wire::Request`.
    std::span<const Frame> frames;
    std::string_view client_name;
    /// What the server has free for a reply, which may be less than its limit.
    std::uint64_t reply_room = UINT64_MAX;
    Id client_id;
    std::string_view address;
    std::uint64_t connection = 0;
    /// The moment that the client had seen, if it resumed.
    std::optional<Sequence> resumed_at;
    /// The caller can send an `Outcome::long_reply`.
    bool takes_long_reply = false;
    /// Without them, it may take any time.
    Surroundings* surroundings = nullptr;
    /// For a Restore whose past has been read.
    Restoring* restoring = nullptr;
    /// Those of its token.
    access::SharedRights rights = access::unrestricted();

    const wire::Request& last() const { return *frames.back().message().body_as_Request(); }

    records::Origin origin() const {
        return {client_name,     client_id,           address,      connection,
                last().number(), view(last().note()), rights->token};
    }

    /// Calls `visit(command)` until one fails. `index` says which is running.
    template <class Visit>
    Result<void> for_each_command(std::optional<std::uint32_t>& index, Visit visit) const {
        std::uint32_t next = 0;
        for (const Frame& frame : frames) {
            for (const auto* command : elements(frame.message().body_as_Request()->commands())) {
                index = next++;
                ECSD_TRY(visit(*command));
            }
        }
        index.reset();
        return {};
    }

    std::uint64_t command_count() const;

    bool has_writes() const;
    /// Whether any command reads or checks entities.
    bool has_reads() const;

    /// Refuses it unless its token has what the command table asks for each of its commands.
    Result<void> check_rights() const;

    /// Its command, if it has just one and that is about history.
    const wire::Command* history_command() const;
};

}  // namespace ecsd::commands
