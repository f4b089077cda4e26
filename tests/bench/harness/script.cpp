#include "bench/harness/script.hpp"

#include <string_view>

namespace bench {

Seconds ScriptPlayer::play(const Script& script, const Pace& pace) {
    while (sockets_.size() < pace.connections) {
        sockets_.emplace_back(port_);
    }
    // Filled beforehand, so that no page fault is timed.
    requests_.assign(script.requests.begin(), script.requests.end());
    replies_.assign(script.replies.size(), '\0');
    const auto time = time_of([&] {
        if (pace.connections == 1) {
            pipeline(script, pace.depth, replies_);
        } else {
            take_turns(script, pace.connections, replies_);
        }
    });
    check_answer(std::ranges::equal(replies_, script.replies), peer_);
    return time;
}

// A blocking send cannot deadlock: Redis buffers replies without a limit, and the wire is given
// only writes to pipeline, whose replies are tiny.
void ScriptPlayer::pipeline(const Script& script, std::size_t depth,
                            std::span<char> replies) const {
    const RawSocket& socket = sockets_.front();
    const auto& ends = script.ends;
    const std::string_view requests{requests_.data(), requests_.size()};
    std::size_t sent_bytes = 0;
    std::size_t received_bytes = 0;
    for (std::size_t answered = 0; answered < ends.size();) {
        const auto end = ends[std::min(answered + depth, ends.size()) - 1].request_bytes;
        socket.send(requests.substr(sent_bytes, end - sent_bytes));
        sent_bytes = end;
        received_bytes += socket.receive(replies.subspan(received_bytes));
        while (answered < ends.size() && ends[answered].reply_bytes <= received_bytes) {
            ++answered;
        }
    }
}

void ScriptPlayer::take_turns(const Script& script, std::size_t connections,
                              std::span<char> replies) const {
    const auto& ends = script.ends;
    const std::string_view requests{requests_.data(), requests_.size()};
    std::size_t sent_bytes = 0;
    std::size_t received_bytes = 0;
    for (std::size_t turn = 0; turn < ends.size() + connections; ++turn) {
        const RawSocket& socket = sockets_[turn % connections];
        while (turn >= connections && received_bytes < ends[turn - connections].reply_bytes) {
            received_bytes += socket.receive(replies.subspan(received_bytes));
        }
        if (turn < ends.size()) {
            socket.send(requests.substr(sent_bytes, ends[turn].request_bytes - sent_bytes));
            sent_bytes = ends[turn].request_bytes;
        }
    }
}

}  // namespace bench
