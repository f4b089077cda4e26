#pragma once

#include <chrono>

#include "net/service.hpp"

namespace ecsd::test {

/// A service whose clock the test moves.
struct ServiceFixture {
    explicit ServiceFixture(const commands::Limits& limits = {})
        : store(limits, &world_memory, &buffers) {}

    net::Instant time;
    /// How far the clock moves each time that it is read.
    std::chrono::nanoseconds tick{};

    log::Log log{{.standard_error = false}};
    BlockPool world_memory{0};
    BlockPool buffers{0};
    commands::Store store;
    net::Service service{.store = store,
                         .log = log,
                         .world_memory = world_memory,
                         .buffers = buffers,
                         .now = [this] { return time += tick; }};
};

}  // namespace ecsd::test
