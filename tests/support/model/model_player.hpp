#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/model/model_world.hpp"
#include "support/random.hpp"

namespace ecsd::model {

/// Random times to live are mostly a few dozen of these, so let about one pass for each request.
inline constexpr std::chrono::microseconds tick{1000};

/// A random request that suits the world. About a quarter are ones to refuse. The world grows
/// if it has fewer than `wanted_entities`, and shrinks if not. Components whose ids are not below
/// `id_bound` are left to the caller, so the world must then have all the samples already.
Request random_request(test::Random& random, const World& world, std::size_t wanted_entities,
                       std::size_t id_bound = SIZE_MAX);

/// A client that sends seeded random requests to a new world, and checks each reply.
///
///     Player player(seed);
///     const auto problem = player.check(send(player.next()));
///     INFO(problem);
///     REQUIRE(problem.empty());
///
/// A request takes effect in the model only when its reply is checked, so one that was lost needs
/// no call. A copy of a player goes on from the same moment.
class Player {
public:
    /// The world grows to about `peak_entities`, empties, and grows again.
    explicit Player(std::uint64_t seed, std::size_t peak_entities = 100)
        : random_(seed), peak_entities_(peak_entities) {}

    /// Gives the world time that the next requests will see. A player that is never told the time
    /// gives no times to live, and so can drive a server that has a real clock.
    void set_time(std::chrono::microseconds now) { world_.now_us = now.count(); }

    /// Expires what is due, and gives it. `check` does so by itself; call this where the server
    /// does so with no reply being checked.
    Handles expire() { return model::expire(world_); }

    /// The frames of the next random request.
    std::vector<Frame> next();

    /// The frames of a request that reads the whole world, so that `check` compares all of it.
    std::vector<Frame> audit();

    /// The frames of a request of the caller's own.
    std::vector<Frame> play(Request request);

    /// Takes the reply to the last request, and says what is wrong with it. Empty if nothing is.
    std::string check(std::span<const Frame> reply);

    /// The last request, and the last reply that was checked.
    const Request& request() const { return request_; }
    const Reply& reply() const { return reply_; }
    const World& world() const { return world_; }

private:
    test::Random random_;
    std::size_t peak_entities_;
    bool growing_ = true;
    World world_;
    std::uint64_t number_ = 0;
    Request request_;
    Reply reply_;
};

}  // namespace ecsd::model
