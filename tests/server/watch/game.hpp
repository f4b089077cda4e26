#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "server/watch/watcher.hpp"

namespace ecsd::test::watching {

/// A server whose components have indexes, keys and relations, and a client that writes.
struct Game : Server {
    enum Sample : std::uint32_t {
        /// `Position {x, y, z}`, with a spatial index along `x` and `z`.
        position,
        /// `Score.xp` has an index, `Account.id` is a key, and `Health.hp` is neither.
        score,
        account,
        health,
        /// `Inside.parent` despawns, `Target.entity` is cleared, and the sparse `Riding.mount` is
        /// removed.
        inside,
        aim,
        riding,
        /// The text `Title`, with an index.
        title,
        npc,
    };

    explicit Game(const commands::Limits& limits = {});

    model::Handles spawn(std::uint32_t count, std::vector<model::Column> columns);
    Entity spawn(std::vector<model::Column> columns) { return spawn(1, std::move(columns)).at(0); }
    void write(const Request& request) { writer.run(request); }

    /// Makes a change and runs a round. Gives how many watches had to look.
    std::uint64_t looks_after(const Request& request);

    Watcher writer{*this};
};

/// A migration that gives a component its attributes, or takes them all away.
Migrate with_attributes(Game::Sample component, bool has_them);

inline model::Column at(float x, float z, float y = 0) {
    return model::uniform(Game::position, model::bytes_of(x, y, z));
}

inline model::Column holding(Game::Sample component, std::int32_t number) {
    return model::uniform(component, model::bytes_of(number));
}

inline model::Column holding(Game::Sample component, Entity entity) {
    return model::uniform(component, model::bytes_of(entity));
}

inline model::Set put(Entity entity, model::Column column) {
    return {model::Handles{entity}, {std::move(column)}};
}

inline model::Filter where(std::string condition, Parameters parameters = {}) {
    return {.condition = std::move(condition), .parameters = std::move(parameters)};
}

inline Watch around(Entity me, float radius, std::uint32_t id = 1) {
    return {id,
            where("distance(Position, $me->Position) < $r", {{"me", me}, {"r", radius}}),
            {{Game::position}}};
}

}  // namespace ecsd::test::watching
