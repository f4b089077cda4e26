#include "bench/peers/peer.hpp"

namespace bench {

Seconds Peer::write_back(std::size_t first, std::size_t count) {
    const auto indexes = consecutive(first, count);
    get(indexes, {.per_request = count});
    return change(indexes, {.per_request = count});
}

Seconds Peer::get_at_random(std::size_t requests, const Pace& pace) {
    return get(model_.pick(requests * pace.per_request), pace);
}

Seconds Peer::set_at_random(std::size_t requests, const Pace& pace) {
    return change(model_.pick(requests * pace.per_request), pace);
}

Seconds Peer::change(Indexes indexes, const Pace& pace) {
    model_.change(indexes);
    const auto time = set(indexes, pace);
    get(indexes, {});
    return time;
}

}  // namespace bench
