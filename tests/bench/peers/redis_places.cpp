#include "bench/peers/redis_places.hpp"

#include <cstddef>
#include <span>

#include "bench/peers/resp_script.hpp"

namespace bench {

RedisPlaces::RedisPlaces(const Program& program, const Cores& cores, const Ground& ground)
    : server_(program, cores, Durability::none), socket_(server_.port()), reply_(65'536) {
    server_.play(resp::new_places(ground.bodies().positions, 1000), {.depth = 4});
}

Seconds RedisPlaces::find(const Position& centre, float radius, std::vector<std::uint32_t>& found) {
    const auto request = resp::search(centre, radius);
    std::size_t received = 0;
    const auto time = time_of([&] {
        socket_.send(request);
        do {
            received += socket_.receive(std::span(reply_).subspan(received));
        } while (!resp::has_all_members({reply_.data(), received}));
    });
    found = resp::members({reply_.data(), received});
    return time;
}

}  // namespace bench
