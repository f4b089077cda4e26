#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/client.hpp>

#include "types/catalog.hpp"
#include "types/rules.hpp"

// Finds the entities that point at others through relations.
namespace ecsd::inspector {

struct Relation {
    /// As an expression has it, with the component's short name: `Inside.parent`, `Friends`.
    std::string path;
    Policy policy = Policy::despawn;
    bool is_collection = false;

    /// The test that it points at the entity in this parameter.
    std::string test(std::string_view parameter) const;
};

std::vector<Relation> relations_of(const Catalog& catalog);

/// How many of a crowd are named.
inline constexpr std::uint64_t max_examples = 5;

/// Some entities, of which only the first few are listed.
struct Crowd {
    struct Example {
        Entity entity;
        std::string name;
    };

    std::uint64_t count = 0;
    std::vector<Example> first;
};

Crowd crowd_of(std::uint64_t count, const RawRows& first);

struct HolderSearch {
    Relation relation;
    Filter filter;
};

/// There must be a target. A collection is searched once for each.
HolderSearch pointing_at(const Relation& relation, std::span<const Entity> targets);

struct Holders {
    Relation relation;
    Crowd crowd;
};

/// In one request. It leaves out the searches that find nothing.
Result<std::vector<Holders>> find_holders(Client& client, std::span<const HolderSearch> searches);

}  // namespace ecsd::inspector
