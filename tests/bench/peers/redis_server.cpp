#include "bench/peers/redis_server.hpp"

#include <csignal>
#include <stdexcept>

#include <fmt/format.h>

namespace bench {

// No rewrite of its file competes with the writes, and none is compressed.
RedisServer::RedisServer(const Program& program, const Cores& cores, Durability durability,
                         const std::vector<std::string>& flags)
    : name_(program.name), cores_(cores), command_{program.path} {
    const std::pair<const char*, std::string> settings[] = {
        {"--bind", "127.0.0.1"},
        {"--port", std::to_string(port_)},
        {"--save", ""},
        {"--appendonly", durability == Durability::synced ? "yes" : "no"},
        {"--appendfsync", "always"},
        {"--auto-aof-rewrite-percentage", "0"},
        {"--rdbcompression", "no"},
        {"--dir", directory_.path().string()},
    };
    for (const auto& [flag, value] : settings) {
        command_.insert(command_.end(), {flag, value});
    }
    command_.insert(command_.end(), flags.begin(), flags.end());
    start();
}

// The rewritten file is one RDB image, which loads faster than commands do.
void RedisServer::compact() {
    const RawSocket socket(port_);
    socket.send("BGREWRITEAOF\r\n");
    await_log("rewrite finished successfully");
}

Seconds RedisServer::restart() {
    player_.reset();
    server_->signal(SIGTERM);
    check_answer(server_->wait().status == 0, name_);
    return start();
}

Seconds RedisServer::start() {
    pin_to(cores_.servers);
    const auto time = time_of([&] {
        server_.emplace(command_);
        await_log("Ready to accept connections");
    });
    pin_to(cores_.client);
    player_.emplace(name_, port_);
    return time;
}

void RedisServer::await_log(std::string_view words) {
    std::string log;
    while (const auto line = server_->read_line()) {
        if (line->find(words) != std::string::npos) {
            return;
        }
        log += *line + '\n';
    }
    throw std::runtime_error(fmt::format("{} stopped:\n{}{}", name_, log, server_->errors()));
}

}  // namespace bench
