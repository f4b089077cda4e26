#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "peer.hpp"
#include "process.hpp"
#include "raw_socket.hpp"
#include "resp_script.hpp"

namespace bench {

/// A running `program`, which takes redis-server's flags, and a bare socket to it.
class RedisServer {
public:
    RedisServer(const std::string& program, Durability durability);

    const std::string& version() const { return version_; }
    pid_t process() const { return server_->pid(); }

    /// With up to `depth` of the script's requests in flight. It throws if a reply is wrong.
    Seconds play(const RespScript& script, std::size_t depth);

    // As in `Peer`.
    void compact();
    Seconds restart();

private:
    Seconds start();
    void exchange(const RespScript& script, std::size_t depth, std::span<char> replies);

    ecsd::test::TemporaryDirectory directory_;
    std::uint16_t port_ = free_port();
    std::vector<std::string> command_;
    std::optional<ecsd::test::Process> server_;
    std::string version_;
    std::optional<RawSocket> socket_;
};

}  // namespace bench
