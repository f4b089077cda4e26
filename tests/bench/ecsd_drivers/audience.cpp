#include "bench/ecsd_drivers/audience.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace bench {

Audience::Audience(GroundWorld& world, std::size_t watches, std::size_t connections)
    : world_(world) {
    constexpr std::size_t most_on_a_connection = 1024;
    while (clients_.size() < connections || clients_.size() * most_on_a_connection < watches) {
        clients_.push_back(world.server.connect());
    }
}

Audience::~Audience() {
    viewers_.clear();
    for (auto& client : clients_) {
        (void)client.count({}, {.limit = 0});
    }
}

void Audience::await(std::size_t watch) {
    const auto written = world_.server.client().position().sequence;
    const ecsd::Watch& awaited = viewers_[watch].watch;
    while (!awaited.position() || awaited.position()->sequence < written) {
        if (clients_[watch % clients_.size()].poll(std::chrono::minutes(1)).value() == 0) {
            throw std::runtime_error("a watch has had no update for a minute");
        }
    }
}

void Audience::await_all() {
    for (std::size_t watch = 0; watch < size(); ++watch) {
        await(watch);
    }
}

bool Audience::is_quiet() {
    return std::ranges::all_of(clients_,
                               [](ecsd::Client& client) { return client.poll({}).value() == 0; });
}

std::vector<std::uint32_t> Audience::checked_members(std::size_t watch) {
    Viewer& viewer = viewers_[watch];
    for (const auto& update : viewer.unread) {
        apply(update, viewer);
    }
    viewer.unread.clear();
    std::vector<std::uint32_t> members;
    members.reserve(viewer.places.size());
    for (const auto& [index, place] : viewer.places) {
        check_answer(place == world_.ground[index], "ecsd");
        members.push_back(index);
    }
    return members;
}

void Audience::apply(const ecsd::WatchUpdate<Position>& update, Viewer& viewer) const {
    const EcsdWorld& server = world_.server;
    if (update.reset) {
        viewer.places.clear();
    }
    for (const auto& [entities, why, positions] : update.removed) {
        for (const auto entity : entities) {
            check_answer(viewer.places.erase(server.index_of(entity)) == 1, "ecsd");
        }
    }
    for (const auto& [entities, positions] : update.added) {
        for (std::size_t row = 0; row < entities.size(); ++row) {
            check_answer(
                viewer.places.emplace(server.index_of(entities[row]), positions[row]).second,
                "ecsd");
        }
    }
    for (const auto& [entities, positions] : update.changed) {
        for (std::size_t row = 0; row < entities.size(); ++row) {
            viewer.places.at(server.index_of(entities[row])) = positions.value()[row];
        }
    }
}

}  // namespace bench
