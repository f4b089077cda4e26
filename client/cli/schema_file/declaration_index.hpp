#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <ecsd/flat_hash_map.hpp>

namespace ecsd::cli {

struct DeclarationPlace {
    /// Counts the file's structs and tables.
    std::size_t order = 0;
    std::size_t line = 0;
};

/// Where a schema that has parsed declares each struct and table, by full name.
///
/// The FlatBuffers parser keeps no lines, and lists types in the order of their first mention.
FlatHashMap<std::string, DeclarationPlace> index_declarations(std::string_view schema);

}  // namespace ecsd::cli
