#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "net/session.hpp"
#include "simulation/socket.hpp"

namespace ecsd::test::simulation {

/// Stands in for `net::Connection`, and calls a session in the same order. A session gets a turn
/// only when it would there, so one that forgets to ask for it hangs here too.
class ServerEnd {
public:
    /// `after_turn` is called after everything that it does.
    ServerEnd(net::Service& service, std::shared_ptr<Socket> socket,
              std::function<Occasion()> occasion, std::function<void()> after_turn);
    ServerEnd(const ServerEnd&) = delete;
    ServerEnd& operator=(const ServerEnd&) = delete;
    ~ServerEnd() { close(); }

    /// Completes one of the read, the write and the turn that are pending, if any is.
    void move(Random& random);

    void end(const Error& reason);
    void check_progress();

    bool is_closed() const { return is_closed_; }

private:
    bool read(Random& random);
    bool write(Random& random);
    bool take_turn();
    void advance();
    void close();

    std::shared_ptr<Socket> socket_;
    std::function<Occasion()> occasion_;
    std::function<void()> after_turn_;
    net::Session session_;
    /// Where the pending read goes.
    std::optional<std::span<std::byte>> space_;
    std::uint64_t noted_replies_ = 0;
    bool is_scheduled_ = false;
    /// Set by `advance` alone, since nothing else starts a write.
    bool is_writing_ = false;
    bool is_closed_ = false;
};

}  // namespace ecsd::test::simulation
