// Characters wander in a box and leave trails. It needs only a running ecsd.
#include <chrono>
#include <csignal>
#include <cstdint>
#include <exception>
#include <iomanip>
#include <iostream>
#include <thread>

#include <ecsd/client.hpp>

#include "characters.hpp"
#include "flags.hpp"
#include "mover_system.hpp"
#include "trail_system.hpp"

namespace trails {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

volatile std::sig_atomic_t interrupted = 0;

/// The first Ctrl-C lets the tick finish. A second does not wait.
void interrupt(int signal) {
    interrupted = 1;
    std::signal(signal, SIG_DFL);
}

void play(const Flags& flags) {
    auto world = ecsd::connect({.address = flags.server, .name = "trails"}).value();
    const Noise noise(flags.seed);
    define_schema(world);
    const auto run = spawn_characters(world, flags.kinds, flags.count, flags.length, noise);

    std::signal(SIGINT, interrupt);
    std::cout << "moving " << flags.count * flags.kinds.size() << " characters\n" << std::flush;
    const auto start = Clock::now();
    std::uint64_t tick = 0;
    while (interrupted == 0 && tick != flags.ticks) {
        ++tick;
        // All of a tick's writes are one request, so no other client sees half of a tick.
        auto batch = world.batch();
        batch.expect(run);  // A later run takes over, and this one stops.
        for (const Kind& kind : flags.kinds) {
            auto characters = read_characters(world, kind);
            move_characters(batch, characters, noise, tick);
            extend_trails(batch, characters, kind, flags.distance, flags.length);
        }
        batch.execute().value();
        if (flags.tick_rate != 0) {
            std::this_thread::sleep_until(start + Seconds(tick) / flags.tick_rate);
        }
    }
    const double seconds = Seconds(Clock::now() - start).count();

    world.despawn(run).value();
    std::cout << std::fixed << std::setprecision(2) << tick << " ticks in " << seconds
              << " s: " << static_cast<double>(tick) / seconds << " ticks a second\n";
}

}  // namespace
}  // namespace trails

int main(int argc, char** argv) try {
    trails::play(trails::parse_flags(argc, argv));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
