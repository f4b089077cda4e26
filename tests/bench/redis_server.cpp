#include "redis_server.hpp"

#include <algorithm>
#include <csignal>
#include <stdexcept>

#include <fmt/format.h>

namespace bench {
namespace {

/// Reads the server's log until it has its port, and gives its version.
std::string await_ready(ecsd::test::Process& server, const std::string& program) {
    const std::string marker = "version=";
    std::string log;
    while (const auto line = server.read_line()) {
        log += *line + '\n';
        if (line->find("Ready to accept connections") != std::string::npos) {
            const auto start = log.find(marker) + marker.size();
            return log.substr(start, log.find(',', start) - start);
        }
    }
    throw std::runtime_error(
        fmt::format("{} did not start; is it installed?\n{}{}", program, log, server.errors()));
}

}  // namespace

// No rewrite of its file competes with the writes, and none is compressed.
RedisServer::RedisServer(const std::string& program, Durability durability)
    : command_{program,
               "--bind",
               "127.0.0.1",
               "--port",
               std::to_string(port_),
               "--save",
               "",
               "--appendonly",
               durability == Durability::synced ? "yes" : "no",
               "--appendfsync",
               "always",
               "--auto-aof-rewrite-percentage",
               "0",
               "--rdbcompression",
               "no",
               "--dir",
               directory_.path().string()} {
    start();
}

// The rewritten file is one RDB image, which loads faster than commands do.
void RedisServer::compact() {
    socket_->send("BGREWRITEAOF\r\n");
    while (server_->read_line().value().find("rewrite finished successfully") ==
           std::string::npos) {
    }
    socket_.emplace(port_);
}

Seconds RedisServer::restart() {
    socket_.reset();
    server_->signal(SIGTERM);
    check_answer(server_->wait().status == 0, "Redis");
    return start();
}

Seconds RedisServer::start() {
    const auto time =
        time_of([&] { version_ = await_ready(server_.emplace(command_), command_.front()); });
    socket_.emplace(port_);
    return time;
}

Seconds RedisServer::play(const RespScript& script, std::size_t depth) {
    // Filled beforehand, so that no page fault is timed.
    std::string replies(script.replies.size(), '\0');
    const auto time = time_of([&] { exchange(script, depth, replies); });
    check_answer(replies == script.replies, "Redis");
    return time;
}

// Redis buffers replies without a limit, so a blocking send cannot deadlock.
void RedisServer::exchange(const RespScript& script, std::size_t depth, std::span<char> replies) {
    const auto& ends = script.ends;
    const std::string_view requests = script.requests;
    std::size_t sent_bytes = 0;
    std::size_t received_bytes = 0;
    for (std::size_t answered = 0; answered < ends.size();) {
        const auto end = ends[std::min(answered + depth, ends.size()) - 1].request_bytes;
        socket_->send(requests.substr(sent_bytes, end - sent_bytes));
        sent_bytes = end;
        received_bytes += socket_->receive(replies.subspan(received_bytes));
        while (answered < ends.size() && ends[answered].reply_bytes <= received_bytes) {
            ++answered;
        }
    }
}

}  // namespace bench
