#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bench/harness/aligned_vector.hpp"
#include "bench/harness/raw_socket.hpp"
#include "bench/peers/peer.hpp"

namespace bench {

/// Requests encoded beforehand, with the exact replies that they should get.
///
/// As the replies' lengths are known, the timed part parses nothing: no real client is cheaper.
struct Script {
    /// `append(script, some)` adds the request and the reply for up to `per_request` entities.
    template <class Append>
    static Script of(Indexes indexes, std::size_t per_request, const Append& append) {
        Script script;
        while (!indexes.empty()) {
            const auto some = indexes.first(std::min(per_request, indexes.size()));
            append(script, some);
            script.ends.push_back({script.requests.size(), script.replies.size()});
            indexes = indexes.subspan(some.size());
        }
        return script;
    }

    struct End {
        std::size_t request_bytes;
        std::size_t reply_bytes;
    };

    std::string requests;
    std::string replies;
    /// Where each request and its reply end.
    std::vector<End> ends;
};

/// Bare sockets to one server.
class ScriptPlayer {
public:
    ScriptPlayer(std::string peer, std::uint16_t port) : peer_(std::move(peer)), port_(port) {}

    /// Throws if a reply is wrong. The script has already settled `pace.per_request`.
    Seconds play(const Script& script, const Pace& pace);

private:
    void pipeline(const Script& script, std::size_t depth, std::span<char> replies) const;
    void take_turns(const Script& script, std::size_t connections, std::span<char> replies) const;

    std::string peer_;
    std::uint16_t port_;
    std::deque<RawSocket> sockets_;
    AlignedVector<char> requests_;
    AlignedVector<char> replies_;
};

}  // namespace bench
