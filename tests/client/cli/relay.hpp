#pragma once

#include <functional>
#include <string>

namespace ecsd::test {

/// Stands between one client and a daemon, so that a test can act at an exact point of a request.
/// Bytes move only during its calls.
class Relay {
public:
    /// `daemon_address` is `127.0.0.1:PORT`.
    Relay(const std::string& socket_path, const std::string& daemon_address);
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;
    ~Relay();

    /// Returns once the first frame of a staged request has been passed on.
    void pass_until_staging();
    /// Returns once the last frame of that request has been passed on, and holds back the reply.
    void pass_until_commit();
    /// Returns when the client has gone.
    void pass_the_rest();
    /// The same for a new client, but it runs `meanwhile` before the first request that sets a
    /// value or an element is passed on.
    void pass_with_pause_before_set(std::function<void()> meanwhile);
    /// Breaks the connection, and passes the client's next one to this daemon until it ends.
    void divert_to(const std::string& daemon_address);

private:
    enum class Frame { staged, other, none };

    void connect_to(const std::string& daemon_address);

    /// Passes on the client's next frame, and until it comes, the daemon's bytes.
    Frame pass_frame();

    std::function<void()> before_set_;
    int listener_;
    int daemon_ = -1;
    int client_ = -1;
};

}  // namespace ecsd::test
