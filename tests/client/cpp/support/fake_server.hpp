#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <span>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

#include "wire/frame.hpp"

namespace ecsd::test {

using Builder = flatbuffers::FlatBufferBuilder;
using ResultTables = std::vector<flatbuffers::Offset<wire::ResultPart>>;

/// The server's end of one connection. Its calls block, and throw if the client has gone.
class Peer {
public:
    explicit Peer(int descriptor) : descriptor_(descriptor) {}
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    ~Peer();

    /// Reads the hello, answers it, and gives it.
    Frame welcome(const std::string& feature = "journal");

    Frame read();
    /// Reads a frame of a request, and gives the request's number.
    std::uint64_t read_number() { return read().message().body_as_Request()->number(); }
    /// Discards what comes until the client hangs up.
    void await_hang_up() const;
    /// Whether the client hangs up before it sends a byte.
    bool stays_silent() const;

    void send(std::span<const std::byte> bytes) const;

    /// `build` gives the table of a message's body.
    template <class Build>
    void send_message(const Build& build) {
        FrameBuilder frame(std::pmr::new_delete_resource());
        send(frame.finish(build(frame.builder())).bytes());
    }

    void reply(std::uint64_t number, const std::function<ResultTables(Builder&)>& results,
               bool more = false);
    void refuse(std::uint64_t number, int command, const std::string& message);

    /// Reads a request, and answers with this one description.
    void describe(Component component);

private:
    void read_exactly(std::span<std::byte> bytes) const;

    int descriptor_;
};

/// Plays a script to the first few connections in turn, on a thread and a port of its own. The
/// script ends quietly if the client hangs up, so destroy the client first.
class FakeServer {
public:
    /// `host` is one of this machine's IPv4 addresses.
    explicit FakeServer(std::function<void(Peer&)> script, const std::string& host = "127.0.0.1",
                        int connections = 1);
    FakeServer(const FakeServer&) = delete;
    FakeServer& operator=(const FakeServer&) = delete;
    ~FakeServer();

    const std::string& address() const { return address_; }

    /// The client does not reconnect.
    Client connect(Options options = {}) const;

    /// Waits for the script to end and the connection to be closed.
    void join() const { played_.wait(); }

private:
    int listener_;
    std::string address_;
    std::future<void> played_;
};

/// Results that hold only a count, one for each command.
std::function<ResultTables(Builder&)> counts(std::vector<std::uint64_t> values);

}  // namespace ecsd::test
