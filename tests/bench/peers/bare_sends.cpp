#include "bench/peers/bare_sends.hpp"

#include <future>
#include <span>

#include "bench/harness/aligned_vector.hpp"

namespace bench {

BareSends::BareSends(const Cores& cores, std::size_t connections) : cores_(cores) {
    const RawListener listener;
    while (senders_.size() < connections) {
        receivers_.emplace_back(listener.port);
        senders_.emplace_back(listener);
    }
}

Seconds BareSends::send(std::size_t bytes, int rounds) const {
    const AlignedVector<char> message(bytes, 'm');
    AlignedVector<char> copy(bytes);
    Seconds total{};
    for (int round = 0; round < rounds; ++round) {
        auto sending = std::async(std::launch::async, [&] {
            pin_to(cores_.servers);
            const auto before = thread_time();
            for (const RawSocket& socket : senders_) {
                socket.send({message.data(), message.size()});
            }
            return thread_time() - before;
        });
        for (const RawSocket& socket : receivers_) {
            for (std::size_t received = 0; received < bytes;) {
                received += socket.receive(std::span(copy).subspan(received));
            }
        }
        total += sending.get();
        check_answer(copy == message, "a bare socket");
    }
    return total / rounds;
}

}  // namespace bench
