#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include <ecsd/client.hpp>
#include <ecsd/flat_hash_map.hpp>

#include "cli/import/import_plan.hpp"
#include "cli/import/references.hpp"
#include "cli/upsert/upsert_key.hpp"
#include "values/component_value.hpp"

// In this folder a *row* is an entity of the file, by its number in the plan, and an *entity* is
// one of the world.
namespace ecsd::cli {

/// A row is matched by the first of these that it has.
enum class MatchedBy : std::uint8_t { key, name, handle };

/// The entity that a row stands for, as it was read.
struct Match {
    /// Its columns are those of the row's block, and then the tags that the block lacks. Null if
    /// the world has no such entity.
    const Chunk* chunk = nullptr;
    std::uint32_t index = 0;
    MatchedBy by = MatchedBy::name;

    explicit operator bool() const { return chunk != nullptr; }

    Entity entity() const { return chunk != nullptr ? chunk->entities[index] : Entity{}; }
    std::string_view name() const { return chunk->names[index]; }
    std::optional<std::chrono::microseconds> ttl() const { return chunk->ttls[index]; }
    bool has(std::size_t column) const { return chunk->columns[column].has(index); }
    std::optional<ComponentValue> value(std::size_t column, const Component& component) const;
};

/// All that an upsert knows of the world. Moving it keeps its chunks in place.
struct Matches {
    std::vector<Match> rows;
    FlatHashMap<Entity, std::uint32_t> row_by_entity;
    /// For each of the plan's names that no row has: the entity that has it, or null.
    std::vector<Entity> named_in_world;
    std::deque<Chunk> chunks;
};

/// Finds each row's entity, and reads the components that the row gives. It refuses two rows for
/// one entity, and a row that can be neither matched nor added.
Result<Matches> match_rows(const ImportPlan& plan, const std::optional<UpsertKey>& key,
                           Dangling dangling, Client& client);

}  // namespace ecsd::cli
