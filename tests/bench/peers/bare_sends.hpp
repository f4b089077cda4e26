#pragma once

#include <cstddef>
#include <deque>

#include "bench/harness/machine.hpp"
#include "bench/harness/raw_socket.hpp"
#include "bench/harness/timing.hpp"

namespace bench {

/// The least that it costs a server to give the same bytes to many clients.
class BareSends {
public:
    BareSends(const Cores& cores, std::size_t connections);

    /// The processor time of a thread on the servers' core that sends this much on each connection,
    /// while this thread reads it. It is the mean of several rounds.
    Seconds send(std::size_t bytes, int rounds) const;

private:
    Cores cores_;
    std::deque<RawSocket> senders_;
    std::deque<RawSocket> receivers_;
};

}  // namespace bench
