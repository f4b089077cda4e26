#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/harness/machine.hpp"
#include "bench/harness/programs.hpp"
#include "bench/harness/script.hpp"
#include "bench/peers/peer.hpp"
#include "support/daemon/process.hpp"

namespace bench {

/// A running Redis or Valkey on the servers' core, and bare sockets to it.
class RedisServer {
public:
    RedisServer(const Program& program, const Cores& cores, Durability durability,
                const std::vector<std::string>& flags = {});

    const std::string& name() const { return name_; }
    std::uint16_t port() const { return port_; }
    pid_t process() const { return server_->pid(); }

    Seconds play(const Script& script, const Pace& pace) { return player_->play(script, pace); }

    // As in `Store`.
    void compact();
    Seconds restart();

private:
    Seconds start();
    void await_log(std::string_view words);

    std::string name_;
    Cores cores_;
    ecsd::test::TemporaryDirectory directory_;
    std::uint16_t port_ = free_port();
    std::vector<std::string> command_;
    std::optional<ecsd::test::Process> server_;
    std::optional<ScriptPlayer> player_;
};

}  // namespace bench
