#include "net/sockets/lobby.hpp"

#include <algorithm>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::lobby_test {

TEST_CASE("a full lobby turns out the oldest connection of the host that has most") {
    constexpr std::size_t capacity = 6;
    Random random(GENERATE(1, 2, 3));
    net::Lobby lobby(capacity);
    std::vector<net::Peer> waiting;
    const auto party_size = [&](const net::Peer& peer) {
        return std::ranges::count(waiting, peer.host, &net::Peer::host);
    };
    std::vector<std::uint64_t> turned_out;
    std::vector<std::uint64_t> expected;

    for (std::uint64_t number = 1; number < 500; ++number) {
        if (!waiting.empty() && random.below(3) == 0) {
            const auto leaver = waiting.begin() + static_cast<int>(random.below(waiting.size()));
            lobby.leave(*leaver);
            lobby.leave(*leaver);
            waiting.erase(leaver);
        }
        if (waiting.size() == capacity) {
            const auto oldest = std::ranges::max_element(waiting, {}, party_size);
            expected.push_back(oldest->connection);
            waiting.erase(oldest);
        }
        waiting.push_back({.connection = number, .host = std::to_string(random.below(5))});
        lobby.enter(waiting.back(), [&turned_out, number] { turned_out.push_back(number); });
    }
    CHECK(expected.size() > 100);
    CHECK(turned_out == expected);
}

}  // namespace ecsd::test::lobby_test
