#pragma once

#include <vector>

#include "simulation/errand.hpp"
#include "simulation/trace.hpp"
#include "support/model/model_world.hpp"

namespace ecsd::test::simulation {

/// A request that suits a world which the client could have seen. The server's may have moved on.
/// `key` makes labels and watches' ids unique.
Errand random_errand(Random& random, const model::World& world, Key key);

/// Reads the whole world.
model::Request audit();

/// Whether the reply may be so long that the server writes it as it is read.
bool asks_for_long_reply(const Errand& errand);

/// Runs one of the migrations that `random_errand` makes.
model::Reply migrate(model::World& world, const watching::Migrate& migration);

/// Many requests are cut into several frames.
std::vector<Frame> encode(const Errand& errand, std::uint64_t number, bool retry, Random& random);

/// Counts each of its commands, by its name in the protocol.
void count_commands(Trace& trace, const Errand& errand);

}  // namespace ecsd::test::simulation
