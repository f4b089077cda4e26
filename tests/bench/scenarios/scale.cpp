#include <deque>
#include <span>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_peer.hpp"
#include "bench/ecsd_drivers/ecsd_simulation.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

constexpr std::size_t scale_batches = 50;

struct Shape {
    std::string label;
    std::size_t entities;
    std::size_t tables;
};

/// The usual world comes first.
std::vector<Shape> shapes_around(std::size_t entities) {
    std::vector<Shape> shapes;
    for (const auto size : {entities, std::max<std::size_t>(entities / 10, 1), entities * 10}) {
        shapes.push_back({fmt::format("{} entities", size), size, 1});
    }
    const auto tables = std::min<std::size_t>(entities, 1000);
    shapes.push_back({fmt::format("{} tables", tables), entities, tables});
    return shapes;
}

double nanoseconds_each(std::size_t count, Seconds time) {
    return time.count() * 1e9 / static_cast<double>(count);
}

/// Adds a row for each other shape beside the usual one. `sample` takes a shape's place.
void compare_shapes(Session& session, const std::vector<Shape>& shapes, const std::string& work,
                    const std::function<double(std::size_t)>& sample) {
    std::vector<Variant> variants;
    variants.reserve(shapes.size());
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        variants.push_back({shapes[i].label, [&sample, i] { return sample(i); }});
    }
    const auto series = alternate(session.few_repetitions(), variants);
    for (const Series& other : std::span(series).subspan(1)) {
        session.add_rows(fmt::format("{}, {}", work, other.peer), "ns/entity",
                         {other, series.front()}, {});
    }
}

void compare_transfers(Session& session, const std::vector<Shape>& shapes) {
    std::deque<EcsdPeer> peers;
    for (const auto& shape : shapes) {
        peers.emplace_back(session.cores, shape.entities, Durability::none, shape.tables).load();
    }
    compare_shapes(session, shapes, "Read the whole world", [&](std::size_t i) {
        return nanoseconds_each(shapes[i].entities, mean_time([&] { return peers[i].read_all(); }));
    });
    for (const auto& verb : {std::pair{"Get at random", &Peer::get_at_random},
                             std::pair{"Set at random", &Peer::set_at_random}}) {
        compare_shapes(session, shapes, verb.first, [&](std::size_t i) {
            const auto time = mean_time([&] { return (peers[i].*verb.second)(scale_batches, {}); });
            return nanoseconds_each(scale_batches * Pace{}.per_request, time);
        });
    }
    compare_shapes(session, shapes, "Write back", [&](std::size_t i) {
        const auto count = std::min<std::size_t>(shapes[i].entities, 100'000);
        return nanoseconds_each(count, mean_time([&] { return peers[i].write_back(0, count); }));
    });
}

void compare_computing(Session& session, const std::vector<Shape>& shapes) {
    // The worlds of the last round of spawning serve the rest.
    std::vector<std::optional<EcsdSimulation>> worlds(shapes.size());
    compare_shapes(session, shapes, "Spawn", [&](std::size_t i) {
        auto& world = worlds[i].emplace(session.cores, shapes[i].entities, shapes[i].tables);
        return nanoseconds_each(world.size(), world.spawn());
    });
    for (const auto& sweep :
         {std::pair{"Where", &Simulation::find_near}, std::pair{"Update", &Simulation::update}}) {
        compare_shapes(session, shapes, sweep.first, [&](std::size_t i) {
            Simulation& world = *worlds[i];
            return nanoseconds_each(world.size(),
                                    mean_time([&] { return (world.*sweep.second)(); }));
        });
    }
    for (auto& world : worlds) {
        world->check();
    }
}

}  // namespace

void measure_scale(Session& session) {
    session.stop_peers();
    const auto shapes = shapes_around(session.entities);
    compare_transfers(session, shapes);
    compare_computing(session, shapes);
    session.report.notes.push_back(
        fmt::format("Scale: ecsd beside itself, so a ratio of 1 is flat; {} runs. The tables are "
                    "of equal size, "
                    "differ in their tags, and take a request each to spawn.",
                    session.few_repetitions()));
}

}  // namespace bench
