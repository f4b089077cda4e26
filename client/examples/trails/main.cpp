// Characters wander in a box and leave trails. It needs only a running ecsd.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <exception>
#include <iomanip>
#include <iostream>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <ecsd/client.hpp>

#include "characters.hpp"
#include "flags.hpp"
#include "mover_system.hpp"
#include "trail_system.hpp"

namespace trails {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// The systems keep their rows up to date, so a read only brings what other clients have done.
constexpr std::uint64_t ticks_between_reads = 60;

volatile std::sig_atomic_t interrupted = 0;

/// The first Ctrl-C lets the tick finish. A second does not wait.
void interrupt(int signal) {
    interrupted = 1;
    std::signal(signal, SIG_DFL);
}

void play(ecsd::Client& world, const Flags& flags) {
    const Noise noise(flags.seed);
    define_schema(world);
    const auto run =
        spawn_characters(world, flags.kinds, flags.count, flags.length, flags.same_paths, noise);

    std::signal(SIGINT, interrupt);
    std::signal(SIGTERM, interrupt);
    std::cout << "moving " << flags.count * flags.kinds.size() << " characters\n" << std::flush;
    const auto start = Clock::now();
    std::chrono::time_point<Clock, Seconds> due = start;
    std::uint64_t tick = 0;
    std::vector<Characters> crowds(flags.kinds.size());
    std::optional<ecsd::Ticket> previous;
    while (interrupted == 0 && tick != flags.ticks) {
        if (tick++ % ticks_between_reads == 0) {
            std::ranges::transform(flags.kinds, crowds.begin(),
                                   [&](const Kind& kind) { return read_characters(world, kind); });
        }
        // All of a tick's writes are one request, so no other client sees half of a tick.
        auto batch = world.batch();
        batch.expect(run);  // A later run takes over, and this one stops.
        for (std::size_t i = 0; i < crowds.size(); ++i) {
            move_characters(batch, crowds[i], noise, tick);
            extend_trails(batch, crowds[i], flags.kinds[i], flags.distance, flags.length);
        }
        // The server applies this tick while the next is worked out.
        if (auto earlier = std::exchange(previous, batch.send())) {
            earlier->receive().value();
        }
        if (flags.tick_rate != 0) {
            // After a stall it goes on at the same pace, and does not race to catch up.
            due = std::max<decltype(due)>(due + Seconds(1) / flags.tick_rate, Clock::now());
            std::this_thread::sleep_until(due);
        }
    }
    if (previous) {
        previous->receive().value();
    }
    const double seconds = Seconds(Clock::now() - start).count();

    world.despawn(run).value();
    std::cout << std::fixed << std::setprecision(2) << tick << " ticks in " << seconds
              << " s: " << static_cast<double>(tick) / seconds << " ticks a second\n";
}

/// The library carries on through a short restart by itself. After a long one, or if the server
/// comes back without the characters, this begins again.
void play_until_stopped(const Flags& flags) {
    const ecsd::Options options{
        .address = flags.server, .name = "trails", .reconnect_timeout = std::chrono::seconds(5)};
    auto world = ecsd::connect(options).value();
    while (interrupted == 0) {
        try {
            play(world, flags);
            return;
        } catch (const ecsd::Exception& error) {
            if (world.is_open() && error.error().code != ecsd::ErrorCode::outcome_unknown) {
                throw;
            }
            std::cerr << error.what() << "\nwaiting for the server\n";
        }
        while (interrupted == 0 && !world.is_open()) {
            if (auto again = ecsd::connect(options)) {
                world = *std::move(again);
            } else {
                std::this_thread::sleep_for(std::chrono::milliseconds(250));
            }
        }
    }
}

}  // namespace
}  // namespace trails

int main(int argc, char** argv) try {
    trails::play_until_stopped(trails::parse_flags(argc, argv));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
