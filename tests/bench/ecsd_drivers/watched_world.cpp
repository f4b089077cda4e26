#include "bench/ecsd_drivers/watched_world.hpp"

#include "bench/ecsd_drivers/ecsd_world.hpp"

namespace bench {

WatchedWorld::WatchedWorld(std::size_t size, const Cores& cores) : model(size) {
    pin_to(cores.servers);
    daemon.emplace();
    pin_to(cores.client);
    writer = connect();
    writer->define({float_component("bench.Position"), float_component("bench.Velocity")}).value();
    std::vector<Position> positions;
    positions.reserve(size);
    for (std::uint32_t index = 0; index < size; ++index) {
        positions.push_back(model[index].position);
    }
    entities = writer->spawn(size, {positions, Velocity{}}).value();
}

ecsd::Client WatchedWorld::connect() const {
    return ecsd::connect({.address = daemon->address(), .name = "bench"}).value();
}

WatchedWorld::Move WatchedWorld::next_move(std::size_t count) {
    const auto indexes = model.pick(count);
    model.change(indexes);
    Move move;
    for (const auto index : indexes) {
        move.entities.push_back(entities[index]);
        move.positions.push_back(model[index].position);
    }
    return move;
}

}  // namespace bench
