#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/chunked_array.hpp>
#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

namespace ecsd::cli {

/// A file's entities, in the columns that the server takes. Entities are numbered from 0 in the
/// order of the file.
///
/// Until `link_references` has run, a handle field holds the file's own handle or, for a name, a
/// pending handle whose slot is the index in `names`. No file can hold a pending handle.
struct ImportPlan {
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    /// One Spawn command: entities that have the same components.
    struct Block {
        /// In the order of their ids.
        std::vector<const Component*> components;
        std::vector<std::vector<std::byte>> columns;
        std::uint32_t count = 0;
        /// For each row up to the last that is named: an index in `ImportPlan::names`, or `none`.
        std::vector<std::uint32_t> names;
    };

    struct Location {
        std::uint64_t line;
        std::uint32_t block;
        std::uint32_t row;
    };

    struct Name {
        std::string text;
        /// `none` if handle fields mention the name, but no entity in the file has it.
        std::uint32_t entity = none;
    };

    std::string file;
    std::vector<Block> blocks;
    ChunkedArray<Location> entities;
    /// A deque, because the keys of `name_index` point into it.
    std::deque<Name> names;
    FlatHashMap<std::string_view, std::uint32_t> name_index;
    FlatHashMap<Entity, std::uint32_t> entity_by_handle;

    /// `file:41: message`, for an entity that starts on or before `line`. Where entities share a
    /// line, as in an array with no breaks, it also says which one of the file is meant.
    Error error_at(std::uint64_t line, std::size_t entity, const Error& error) const;
    Error error_at(std::size_t entity, const Error& error) const {
        return error_at(entities[entity].line, entity, error);
    }
};

}  // namespace ecsd::cli
