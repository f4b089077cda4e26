// Moves everything, 30 times a second. The server does the arithmetic, so a tick is one small
// request however large the realm is.
#include <chrono>
#include <exception>
#include <iostream>
#include <string>
#include <thread>

#include <ecsd/client.hpp>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int ticks_a_second = 30;
constexpr auto tick_length = Clock::duration{1s} / ticks_a_second;

void turn_back(ecsd::Batch& batch, double edge) {
    batch.update(ecsd::Filter{.where = "abs(Position.x) > $edge and Position.x * Velocity.x > 0"},
                 "Velocity.x *= -1", {{"edge", edge}});
    batch.update(ecsd::Filter{.where = "abs(Position.z) > $edge and Position.z * Velocity.z > 0"},
                 "Velocity.z *= -1", {{"edge", edge}});
}

/// Plays for a second, and counts the ticks that were done before the next was due.
int play(ecsd::Client& world, double edge, Clock::time_point& due) {
    int held = 0;
    for (int tick = 0; tick < ticks_a_second; ++tick) {
        std::this_thread::sleep_until(due);
        auto batch = world.batch();
        if (tick == 0) {
            turn_back(batch, edge);
        }
        batch.update(ecsd::Filter{}, "Position += Velocity * $dt", {{"dt", 1.0 / ticks_a_second}});
        // The client outlasts a restart or a failover by itself. A cluster that is short of members
        // refuses the tick, and the realm stands still.
        const auto reply = batch.execute();
        if (!reply && reply.error().code != ecsd::ErrorCode::too_few_copies) {
            throw ecsd::Exception(reply.error());
        }

        due += tick_length;
        held += reply && Clock::now() <= due ? 1 : 0;
        if (Clock::now() > due + 1s) {
            due = Clock::now();  // Too late to catch up.
        }
    }
    return held;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::cerr << "usage: realm_mover EDGE, the metres from the realm's middle to its sides\n";
        return 2;
    }
    const double edge = std::stod(argv[1]);
    auto world = ecsd::connect({.name = "mover"}).value();
    for (auto due = Clock::now();;) {
        const int held = play(world, edge, due);
        std::cout << "mover: " << held << " of " << ticks_a_second << " ticks held\n" << std::flush;
    }
} catch (const std::exception& error) {
    std::cerr << "mover: " << error.what() << '\n';
    return 1;
}
