#include "redis_peer.hpp"

#include <algorithm>
#include <csignal>
#include <numeric>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "process.hpp"
#include "raw_socket.hpp"
#include "resp_script.hpp"

namespace bench {
namespace {

constexpr std::size_t keys_per_load = 1000;
constexpr std::size_t mget_sizes[] = {100, 1000, 10'000};
constexpr std::size_t pipeline_depths[] = {1, 4, 32};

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

class RedisPeer final : public Peer {
public:
    RedisPeer(const std::string& program, std::size_t entities, Durability durability)
        : Peer(entities),
          // No rewrite of its file competes with the writes, and none is compressed.
          command_{program,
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
                   directory_.path().string()},
          all_(entities) {
        start();
        std::iota(all_.begin(), all_.end(), 0U);
    }

    std::string name() const override { return "Redis"; }
    std::string version() const override { return version_; }
    pid_t process() override { return server_->pid(); }

    void load() override { set(all_, keys_per_load, 1); }

    std::string tune_read_all() override {
        Seconds best = Seconds::max();
        for (const auto size : mget_sizes) {
            const auto script = RespScript::gets(model(), all_, size);
            for (const auto depth : pipeline_depths) {
                const auto time =
                    std::min({play(script, depth), play(script, depth), play(script, depth)});
                if (time < best) {
                    best = time;
                    mget_size_ = size;
                    depth_ = depth;
                }
            }
        }
        return fmt::format("MGET of {} keys, {} in flight, the best of {} settings", mget_size_,
                           depth_, std::size(mget_sizes) * std::size(pipeline_depths));
    }

    Seconds read_all() override {
        return play(RespScript::gets(model(), all_, mget_size_), depth_);
    }

    Seconds get(Indexes indexes, std::size_t per_request) override {
        return play(RespScript::gets(model(), indexes, per_request), 1);
    }

    Seconds set(Indexes indexes, std::size_t per_request, std::size_t depth) override {
        return play(RespScript::sets(model(), indexes, per_request), depth);
    }

    // The rewritten file is one RDB image, which loads faster than commands do.
    void compact() override {
        socket_->send("BGREWRITEAOF\r\n");
        while (server_->read_line().value().find("rewrite finished successfully") ==
               std::string::npos) {
        }
        socket_.emplace(port_);
    }

    Seconds restart() override {
        socket_.reset();
        server_->signal(SIGTERM);
        check(server_->wait().status == 0);
        return start();
    }

private:
    Seconds start() {
        const auto time =
            time_of([&] { version_ = await_ready(server_.emplace(command_), command_.front()); });
        socket_.emplace(port_);
        return time;
    }

    Seconds play(const RespScript& script, std::size_t depth) {
        // Filled beforehand, so that no page fault is timed.
        std::string replies(script.replies.size(), '\0');
        const auto time = time_of([&] { exchange(script, depth, replies); });
        check(replies == script.replies);
        return time;
    }

    // Redis buffers replies without a limit, so a blocking send cannot deadlock.
    void exchange(const RespScript& script, std::size_t depth, std::span<char> replies) {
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

    ecsd::test::TemporaryDirectory directory_;
    std::uint16_t port_ = free_port();
    std::vector<std::string> command_;
    std::optional<ecsd::test::Process> server_;
    std::string version_;
    std::optional<RawSocket> socket_;
    std::vector<std::uint32_t> all_;
    std::size_t mget_size_ = keys_per_load;
    std::size_t depth_ = 1;
};

}  // namespace

std::unique_ptr<Peer> start_redis(const std::string& program, std::size_t entities,
                                  Durability durability) {
    return std::make_unique<RedisPeer>(program, entities, durability);
}

}  // namespace bench
