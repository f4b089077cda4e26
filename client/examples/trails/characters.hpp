#pragma once

#include <cstdint>
#include <span>

#include <trails_generated.h>

#include <ecsd/client.hpp>

#include "noise.hpp"

namespace trails {

/// A kind of collection, with its component and its template in samples/trails.fbs.
struct Kind {
    const char* name;
    const char* trail;
    const char* character;
};

inline constexpr Kind all_kinds[] = {
    {"queue", "game.TrailQueue", "game.QueueCharacter"},
    {"fixed_ring", "game.TrailFixedRing", "game.FixedRingCharacter"},
    {"fixed_list", "game.TrailFixedList", "game.FixedListCharacter"},
    {"list", "game.TrailList", "game.ListCharacter"},
    {"array_ring", "game.TrailArrayRing", "game.ArrayRingCharacter"},
};

/// A tag on what this program spawned. It touches nothing else in the world.
struct TrailsExample {};

using Characters = ecsd::Rows<game::Position, game::NoiseOffset, game::LastSample>;

/// Defines whatever the world lacks.
void define_schema(ecsd::Client& world);

/// Replaces an earlier run's characters with `count` of each kind, whose trails have room for
/// `length` points. Gives an entity that stands for this run, and lives until the next begins.
ecsd::Entity spawn_characters(ecsd::Client& world, std::span<const Kind> kinds, std::uint32_t count,
                              std::uint32_t length, bool same_paths, const Noise& noise);

Characters read_characters(ecsd::Client& world, const Kind& kind);

}  // namespace trails
