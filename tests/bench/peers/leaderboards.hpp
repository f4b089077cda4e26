#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "bench/harness/machine.hpp"
#include "bench/harness/programs.hpp"
#include "bench/harness/timing.hpp"
#include "bench/workloads/scores.hpp"

namespace bench {

/// A server that keeps players in the order of their scores. As in `Peer`, only the exchange is
/// timed, and reads are checked. One request is in flight at a time.
class Leaderboard {
public:
    static constexpr std::size_t top_length = 100;
    static constexpr std::size_t changes_per_request = 1000;

    Leaderboard(const Leaderboard&) = delete;
    Leaderboard& operator=(const Leaderboard&) = delete;
    virtual ~Leaderboard() = default;

    virtual std::string name() const = 0;

    /// The best players, with their scores.
    virtual Seconds read_top(std::size_t requests) = 0;
    virtual Seconds read_ranks(Indexes indexes) = 0;
    /// Writes what the model has.
    virtual Seconds write(Indexes indexes) = 0;

    Scores& model() { return model_; }

protected:
    explicit Leaderboard(std::size_t players) : model_(players) {}

private:
    Scores model_;
};

// Each holds its whole model.
std::unique_ptr<Leaderboard> start_ecsd_leaderboard(const Cores& cores, std::size_t players);
std::unique_ptr<Leaderboard> start_redis_leaderboard(const Program& program, const Cores& cores,
                                                     std::size_t players);

}  // namespace bench
