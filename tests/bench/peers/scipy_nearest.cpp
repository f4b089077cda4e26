#include "bench/peers/scipy_nearest.hpp"

#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace bench {

ScipyNearest::ScipyNearest(Program scipy, Ground ground, std::size_t seekers, float radius)
    : scipy_(std::move(scipy)), ground_(std::move(ground)), seekers_(seekers), radius_(radius) {
    std::string bytes;
    for (const auto column : {std::as_bytes(std::span{ground_.bodies().positions}),
                              std::as_bytes(std::span{ground_.bodies().velocities})}) {
        bytes.append(reinterpret_cast<const char*>(column.data()), column.size());
    }
    bodies_file_ = directory_.write("bodies", bytes);
    // Each run starts from the file, and answers after its second pass.
    ground_.step();
    ground_.step();
}

std::string ScipyNearest::tune() {
    constexpr int choices[] = {8, 16, 32, 64, 128, 256};
    Seconds best_time = Seconds::max();
    int best = leaf_size_;
    for (const int choice : choices) {
        leaf_size_ = choice;
        if (const auto time = move_and_seek(); time < best_time) {
            best_time = time;
            best = choice;
        }
    }
    leaf_size_ = best;
    return fmt::format("leaves of {}, the best of {} sizes", best, std::size(choices));
}

Seconds ScipyNearest::move_and_seek() {
    constexpr const char* script = ECSD_SOURCE_DIR "/tests/bench/peers/nearest_peer.py";
    const auto answers_file = directory_.path() / "answers";
    const auto finished = ecsd::test::run(
        {scipy_.path, "-B", script, bodies_file_, answers_file.string(), std::to_string(seekers_),
         fmt::format("{}", radius_), fmt::format("{}", time_step), std::to_string(leaf_size_)});
    if (finished.status != 0) {
        throw std::runtime_error(scipy_.name + " failed: " + finished.err);
    }
    const auto bytes = ecsd::test::read_file(answers_file);
    std::vector<std::uint32_t> found(seekers_);
    check_answer(bytes.size() == std::span{found}.size_bytes(), scipy_.name);
    std::memcpy(found.data(), bytes.data(), bytes.size());
    check_answer(ground_.are_nearest(found, radius_), scipy_.name);
    return Seconds{std::stod(finished.out)};
}

}  // namespace bench
