#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "simulation/clients/mirrors.hpp"
#include "simulation/clients/reply_check.hpp"
#include "simulation/server.hpp"
#include "support/fake_disk/fake_disk.hpp"

namespace ecsd::test::simulation {

/// Pipelines requests, checks all that it is told, and resumes as docs/reference/protocol.md
/// describes.
class Client {
public:
    /// Each client needs its own `number`.
    Client(Trace& trace, Timeline& timeline, std::uint64_t number);

    /// Connects, reads or sends. While `is_busy`, it also makes new requests, and stalls.
    void act(Server& server, bool is_busy);

    /// It sends this if it is connected, and may have another request under way.
    void offer(Errand errand);

    /// Loses the connection at a random byte in each direction.
    void drop();
    /// The server has gone. Most often all that it had sent still arrives.
    void lose_server(Server& server);

    bool is_connected() const { return socket_ != nullptr; }
    /// It has every reply, and its mirrors are up to date.
    bool is_settled();

private:
    /// The first greeting asks whether the newest position is still there. If retries need an
    /// older one, a second follows.
    enum class Stage : std::uint8_t { first_greeting, second_greeting, serving };

    struct Pending {
        std::uint64_t number;
        std::shared_ptr<const Errand> errand;
        WorldPosition sent_at;
        bool is_retry = false;
        /// The newest moment that any client had been shown when it was last sent.
        std::uint64_t least_sequence = 0;
    };

    struct Backup {
        std::uint64_t sequence = 0;
        std::vector<std::string> names;
        Files files;
    };

    void dial(Server& server, Stage stage);
    void hang_up();
    void send_again();
    void ask(Errand errand);
    void ask_anything();
    void send(Pending& request);
    void write(std::span<const Frame> frames);

    // In client_input.cpp.
    void read(Server& server);
    void take(const Message& frames, Server& server);
    void take_welcome(const wire::Welcome& welcome, Server& server);
    void take_farewell(ErrorCode code);
    void take_reply(const Message& frames);
    void follow_up(const Exchange& exchange);
    void take_log_lines(const wire::LogLines& lines);
    void advance_to(std::uint64_t sequence);

    Trace& trace_;
    Random& random_;
    Timeline& timeline_;
    std::uint64_t id_;
    std::string token_;
    std::size_t most_pending_;
    std::uint64_t last_number_ = 0;
    std::deque<Pending> pending_;
    /// The newest that it has been shown.
    std::optional<WorldPosition> position_;
    Mirrors mirrors_;

    // Of the connection.
    std::shared_ptr<Socket> socket_;
    std::unique_ptr<Inbox> inbox_;
    Stage stage_ = Stage::first_greeting;
    std::optional<WorldPosition> offered_;
    std::uint64_t shown_at_dial_ = 0;
    std::uint64_t connection_ = 0;
    std::uint64_t welcomed_at_ = 0;
    std::uint64_t last_log_line_ = 0;
    Backup backup_;
    int stalled_acts_ = 0;
    /// While it pauses between two frames of a request, all that it writes is held back.
    int paused_acts_ = 0;
    std::vector<std::byte> held_back_;
};

}  // namespace ecsd::test::simulation
