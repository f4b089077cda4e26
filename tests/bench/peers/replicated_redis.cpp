#include "bench/peers/replicated_redis.hpp"

#include <algorithm>
#include <array>
#include <stop_token>
#include <thread>

#include <fmt/format.h>

#include "bench/harness/raw_socket.hpp"
#include "bench/peers/resp_script.hpp"

namespace bench {

ReplicatedRedis::ReplicatedRedis(const Program& program, const Cores& cores, std::size_t entities)
    : model_(entities),
      primary_(program, cores, Durability::synced,
               {"--hz", "500", "--repl-diskless-sync-delay", "0", "--client-output-buffer-limit",
                "replica", "0", "0", "0"}),
      replica_(program, {cores.client, cores.client, cores.shared}, Durability::synced,
               {"--replicaof", "127.0.0.1", std::to_string(primary_.port())}) {
    set(consecutive(0, entities), {.depth = 32});
}

std::string ReplicatedRedis::tune(std::size_t requests, const Pace& pace) {
    Seconds least = Seconds::max();
    std::size_t best = 1;
    for (connections_ = 1; connections_ <= pace.depth; connections_ *= 2) {
        const auto time = std::min(set_at_random(requests, pace), set_at_random(requests, pace));
        if (time < least) {
            least = time;
            best = connections_;
        }
    }
    connections_ = best;
    return fmt::format("a WAITAOF 1 1 after every {} MSETs on each of {} connections",
                       pace.depth / best, best);
}

Seconds ReplicatedRedis::set_at_random(std::size_t requests, const Pace& pace) {
    const auto indexes = model_.pick(requests * pace.per_request);
    model_.change(indexes);
    const auto time = set(indexes, pace);
    replica_.play(resp::gets(model_, indexes, pace.per_request), {});
    return time;
}

// A replica answers a WAITAOF's question before it has synced, and then reports only once a second.
// So one more connection keeps asking, with a WAIT that runs out at the server's next tick.
Seconds ReplicatedRedis::set(Indexes indexes, const Pace& pace) {
    const RawSocket socket(primary_.port());
    const std::jthread asker([&](const std::stop_token& stop) {
        for (std::array<char, 16> reply{}; !stop.stop_requested(); socket.receive(reply)) {
            socket.send("WAIT 2 1\r\n");
        }
    });
    return primary_.play(
        resp::replicated_sets(model_, indexes, pace.per_request, pace.depth / connections_),
        {.connections = connections_});
}

}  // namespace bench
