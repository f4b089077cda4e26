#include "net/sockets/spinner.hpp"

#include <chrono>

#include "support/catch.hpp"

namespace ecsd::test::spinner_test {

using namespace std::chrono_literals;
using net::Spinner;

/// A server whose every look for work takes a microsecond.
struct Waiter {
    /// The time spent spinning for work that comes after `delay`.
    std::chrono::microseconds wait(std::chrono::microseconds delay) {
        std::chrono::microseconds now{};
        const bool found = spinner.spin([&] { return ++now >= delay; }, [&] { return now; });
        CHECK(found == (now >= delay));
        return now;
    }

    Spinner spinner;
};

TEST_CASE("work that comes soon is found without sleeping") {
    Waiter waiter;
    for (int i = 0; i < 100; ++i) {
        REQUIRE(waiter.wait(20us) == 20us);
    }
}

TEST_CASE("a server with occasional work hardly spins, and starts again when it is busy") {
    Waiter waiter;
    constexpr unsigned waits = 10 * Spinner::most_waits_passed;
    std::chrono::microseconds spun{};
    for (unsigned i = 0; i < waits; ++i) {
        spun += waiter.wait(1ms);
    }
    CHECK(spun < waits * Spinner::longest_spin / 30);

    for (unsigned i = 0; i < Spinner::most_waits_passed; ++i) {
        waiter.wait(20us);
    }
    CHECK(waiter.wait(20us) == 20us);
}

}  // namespace ecsd::test::spinner_test
