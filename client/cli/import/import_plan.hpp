#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/chunked_array.hpp>
#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

#include "values/component_value.hpp"

namespace ecsd::cli {

using ValueBytes = std::span<const std::byte>;

/// A file's entities, in the columns that the server takes. Entities are numbered from 0 in the
/// order of the file.
///
/// Until `link_references` has run, a handle field holds the file's own handle or, for a name, a
/// pending handle whose slot is the index in `names`. No file can hold a pending handle.
struct ImportPlan {
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    static constexpr std::byte gives_content{1};
    static constexpr std::byte gives_capacity{2};
    /// The size of a row of `Values::given`.
    static std::size_t given_bytes(const Component& component) {
        return component.layout ? component.size() : 1;
    }

    /// One component's values for a block's rows, end to end.
    struct Values {
        explicit Values(const Component& its_component)
            : component(&its_component), offsets(its_component.is_variable() ? 1 : 0) {}

        const Component* component;
        std::vector<std::byte> data{};
        /// For text, collections and documents: where each row starts, and where the last ends.
        std::vector<std::uint32_t> offsets{};
        /// For an array ring.
        std::vector<std::uint32_t> capacities{};
        /// With `PlanOptions::keeps_given`: what the file itself gives, and not a template. A
        /// struct has `gives_content` for each such byte. Any other kind has one byte of flags.
        std::vector<std::byte> given{};

        void append(ComponentValue value);

        std::span<std::byte> row(std::size_t index) { return row_in(std::span(data), index); }
        std::span<const std::byte> row(std::size_t index) const {
            return row_in(std::span(data), index);
        }

        ComponentValue value(std::size_t index) const {
            return {component, row(index), capacities.empty() ? 0 : capacities[index]};
        }
        ValueBytes given_in(std::size_t index) const {
            const auto size = given_bytes(*component);
            return std::span(given).subspan(index * size, size);
        }

        template <class Byte>
        std::span<Byte> row_in(std::span<Byte> all, std::size_t index) const {
            return offsets.empty()
                       ? all.subspan(index * component->size(), component->size())
                       : all.subspan(offsets[index], offsets[index + 1] - offsets[index]);
        }
    };

    /// One Spawn command: entities that have the same template, and give the same components.
    struct Block {
        const Component* recipe = nullptr;
        /// In the order of their components' ids.
        std::vector<Values> columns;
        /// Tags that the file says the entities do not have. Without `PlanOptions::keeps_given`,
        /// only those that are `withheld`.
        std::vector<const Component*> lacked;
        /// Those of them that the template gives.
        std::vector<const Component*> withheld;
        /// Only its last row can take this past `block_bytes`.
        std::size_t bytes = 0;
        std::uint32_t count = 0;
        /// For each row up to the last that is named: an index in `ImportPlan::names`, or `none`.
        std::vector<std::uint32_t> names;
        /// For each row up to the last that has one.
        std::vector<std::optional<std::chrono::microseconds>> ttls;

        std::optional<std::size_t> column_of(const Component& component) const;

        /// Counts a row whose values have been appended.
        void end_row(std::uint32_t name, std::optional<std::chrono::microseconds> ttl);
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
        /// Whether a handle field of the file holds it.
        bool is_referred_to = false;
    };

    std::string file;
    /// Its lines are the rows of a spreadsheet.
    bool is_sheet = false;
    /// A spreadsheet may have saved the file, and the user has not vouched for its cells.
    bool may_be_damaged = false;
    /// The entities whose rows hold so little that they may be the titles of a sheet's sections.
    std::vector<std::uint32_t> possible_titles;
    /// Well within one of the server's frames.
    std::size_t block_bytes = 0;
    std::vector<Block> blocks;
    ChunkedArray<Location> entities;
    /// A deque, because the keys of `name_index` point into it.
    std::deque<Name> names;
    FlatHashMap<std::string_view, std::uint32_t> name_index;
    FlatHashMap<Entity, std::uint32_t> entity_by_handle;

    /// An index in `names`, or `none`.
    std::uint32_t name_index_of(std::size_t entity) const;
    /// Empty if it has none.
    std::string_view name_of(std::size_t entity) const;
    std::optional<std::chrono::microseconds> ttl_of(std::size_t entity) const;
    /// The entity of the file that a handle field means before it is linked, or `none`.
    std::uint32_t entity_meant_by(Entity written) const;

    /// Refuses a possible title that would be added to the world, unless a row refers to it.
    Result<void> check_titles(const std::function<bool(std::uint32_t entity)>& is_added) const;

    /// `line 41`, or `row 41`.
    std::string place_of(std::size_t entity) const;

    /// `file:41: message` or `file: row 41: message`, for an entity that starts on or before
    /// `line`. Where entities share a line, as in an array with no breaks, it also says which one
    /// of the file is meant.
    Error error_at(std::uint64_t line, std::size_t entity, const Error& error) const;
    Error error_at(std::size_t entity, const Error& error) const {
        return error_at(entities[entity].line, entity, error);
    }
};

}  // namespace ecsd::cli
