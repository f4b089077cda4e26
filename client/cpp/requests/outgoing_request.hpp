#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/reply.hpp>

#include "cpp/connection/connection.hpp"
#include "cpp/requests/command_encoder.hpp"

namespace ecsd::detail {

/// One request, from its first command to its last frame. The first error sticks, and becomes
/// the reply. The connection must outlive it.
class OutgoingRequest {
public:
    /// Runs one command as a request. Its frames go out as they fill, straight from the caller's
    /// memory.
    static Result<Outcome> call(Connection& connection, const Action& action);

    /// The server's description of one component.
    static Result<Component> fetch(Connection& connection, std::string_view name);

    /// A batch's request, which holds its frames until it is staged or sent.
    explicit OutgoingRequest(Connection& connection) : OutgoingRequest(connection, false) {}
    OutgoingRequest(const OutgoingRequest&) = delete;
    OutgoingRequest& operator=(const OutgoingRequest&) = delete;
    ~OutgoingRequest();

    std::size_t size() const { return commands_; }
    std::size_t unsent_bytes() const;

    Place add(const Action& action);
    void set_note(std::string_view text);
    void set_journal_all() { journals_all_ = true; }

    Result<void> stage();

    /// Sends the rest. Nothing else may be called afterwards.
    std::shared_ptr<ReplyDecoder> finish(Departure departure = Departure::now);

private:
    OutgoingRequest(Connection& connection, bool streams);

    Result<void> take(RequestFrame frame);
    Result<void> send(RequestFrame frame);
    Result<void> send_held(bool more);
    Result<void> check_features() const;
    std::size_t max_frame() const;
    void fail(Error error);

    Connection& connection_;
    bool streams_;
    std::shared_ptr<ReplyDecoder> reply_ = std::make_shared<ReplyDecoder>();
    RequestFrameBuilder frame_;
    CommandEncoder encoder_;
    std::vector<RequestFrame> held_;
    std::optional<std::string> note_;
    bool journals_all_ = false;
    Departure departure_ = Departure::now;
    std::size_t held_bytes_ = 0;
    std::uint32_t commands_ = 0;
    /// The server has some of its frames, and not the last.
    bool staged_ = false;
};

}  // namespace ecsd::detail
