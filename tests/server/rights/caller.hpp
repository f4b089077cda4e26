#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "access/rights.hpp"
#include "net/session.hpp"
#include "server/journal/test_server.hpp"
#include "support/model/model_reply.hpp"
#include "support/watch_model/watch_wire.hpp"

namespace ecsd::test::guarded {

/// A server with a journal and tokens, whose clocks stand still.
class GuardedServer {
public:
    GuardedServer();

    /// Lets the journal finish its work, and has every watch make its update.
    void settle();

    net::Service& service() { return service_; }
    commands::Store& store() { return journaled_.store; }
    std::string hash() const { return journaled_.hash(); }

private:
    FakeDisk disk_;
    TestServer journaled_{disk_};
    log::Log log_{{.standard_error = false}};
    BlockPool buffers_{0};
    net::Service service_;
};

/// A client with a token. Any message that holds what the token may not read fails the test.
class Caller {
public:
    /// The server gets the token, unless it has one of this name. With `seen` the client resumes.
    Caller(GuardedServer& server, access::Rights rights, Id id = {1, 1},
           std::optional<std::uint64_t> seen = {});

    /// Gives the frames of the reply.
    std::vector<Frame> exchange(std::span<const Frame> request);
    /// Nothing if the request is accepted.
    std::optional<Error> refusal(const watching::Request& request);
    /// The request must be accepted. Gives its first command's answer.
    model::Answer run(const watching::Request& request);

    /// The watch updates that have come since the last call.
    std::vector<watching::Update> updates();

    /// All that it has been told since the last call, with a line for each frame. A line has all
    /// of its frame's bytes, except for the times of log lines and the server's total sizes.
    std::vector<std::string> transcript();

    bool is_connected() const { return !session_.is_ending(); }

private:
    void send(const Frame& frame);
    void receive();

    GuardedServer& server_;
    access::Rights rights_;
    net::Session session_;
    std::uint64_t last_number_ = 0;
    std::vector<Frame> reply_;
    std::vector<watching::Update> updates_;
    std::vector<std::string> transcript_;
};

/// The first lines in which two transcripts differ. Empty if there are none.
std::string difference(const std::vector<std::string>& left, const std::vector<std::string>& right);

/// As its `to_string`, or `accepted`.
std::string verdict(const std::optional<Error>& refusal);

}  // namespace ecsd::test::guarded
