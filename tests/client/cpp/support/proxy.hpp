#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <ecsd/error.hpp>
#include <ecsd/position.hpp>

namespace ecsd::test {

/// Where to break a connection.
struct Cut {
    enum class At : std::uint8_t {
        /// The server gets none of the request's last frame.
        before_request,
        /// The same, but its side stays open, and the frame waits for `deliver_late`.
        delayed_request,
        /// It gets half of the first frame.
        mid_request,
        /// It answers, and the client gets none of that.
        before_reply,
        /// The client gets half of the reply's last frame.
        mid_reply,
        /// The client gets half of the last frame of a watch's update.
        mid_update,
    };

    At at;
    /// For `before_reply`: how many replies are lost.
    std::size_t replies = 1;
};

/// Passes frames between one client at a time and a daemon, on a thread and a loopback port of its
/// own, and breaks connections on purpose.
class Proxy {
public:
    /// The daemon need be at this Unix socket only when a client connects.
    explicit Proxy(std::string socket_path);
    Proxy(const Proxy&) = delete;
    Proxy& operator=(const Proxy&) = delete;
    ~Proxy();

    const std::string& address() const { return address_; }

    /// Each applies to the first request after the one before it.
    void plan(const std::vector<Cut>& cuts);
    /// Returns once no more than `left` cuts are still to come.
    void await_cuts(std::size_t left = 0);

    /// Sends the delayed frame, and gives the error that ends its connection.
    ErrorCode deliver_late();

    /// The sequence numbers of the greetings that have resumed.
    std::vector<Sequence> resumed_at();

private:
    using Bytes = std::vector<std::uint8_t>;

    void serve(int client, int& server);
    // These give false to end the connection.
    bool pass_request(const Bytes& frame, int& server);
    bool pass_reply(const Bytes& frame, int client);
    bool finish_cut();

    std::string socket_path_;
    std::string address_;
    int listener_;
    std::mutex mutex_;
    std::condition_variable cut_made_;
    std::deque<Cut> cuts_;
    std::vector<Sequence> resumed_at_;
    Bytes late_frame_;
    int late_server_ = -1;
    std::thread thread_;
};

}  // namespace ecsd::test
