#pragma once

#include <cstring>
#include <string_view>
#include <utility>

#include "end_to_end/wire/incoming.hpp"
#include "end_to_end/wire/outgoing.hpp"
#include "net/session.hpp"
#include "server/net/service_fixture.hpp"
#include "support/catch.hpp"

namespace ecsd::test {

/// Plays the part of a session's socket.
class Link {
public:
    explicit Link(ServiceFixture& fixture, net::PeerProbe probe = {})
        : session(fixture.service, "here:1", "here", [] {}, std::move(probe)) {}

    /// Delivers bytes that fit in one read, and gives no turn.
    void deliver(std::string_view bytes) {
        REQUIRE(session.wants_input());
        const auto space = session.input_space();
        REQUIRE(bytes.size() <= space.size());
        std::memcpy(space.data(), bytes.data(), bytes.size());
        session.received(bytes.size());
    }

    void run() {
        while (session.has_work()) {
            session.take_turn();
        }
    }

    void send(std::string_view bytes) {
        deliver(bytes);
        run();
    }

    void greet() {
        send(hello_frame());
        REQUIRE(receive().kind == "Welcome");
    }

    Message receive() {
        auto message = decoder_.next();
        for (; !message; message = decoder_.next()) {
            REQUIRE(session.outbox().has_ready());
            std::size_t count = 0;
            session.outbox().peek(1, [&](std::span<const std::byte> bytes) {
                count = bytes.size();
                decoder_.add({reinterpret_cast<const char*>(bytes.data()), count});
            });
            session.sent(count);
        }
        return *message;
    }

    bool survives_check() { return session.check_progress() && !session.is_ending(); }

    net::Session session;

private:
    Decoder decoder_;
};

}  // namespace ecsd::test
