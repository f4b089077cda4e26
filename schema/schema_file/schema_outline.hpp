#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

namespace ecsd::cli {

/// What the FlatBuffers parser does not keep about one file. It has no lines, lists types in the
/// order of their first mention, and forgets an included file's `root_type`.
struct SchemaOutline {
    struct Place {
        /// Counts the file's declarations.
        std::size_t order = 0;
        std::size_t line = 0;
        /// A string field's default, with its quotes and escapes.
        std::string default_literal{};
    };

    struct Root {
        std::string name_space;
        std::string name;
    };

    /// One attribute of an enum's value or a union's member.
    struct MemberAttribute {
        std::string member;
        std::string name;
        /// Its value with any quotes, or empty.
        std::string literal;
    };

    /// Types by full name, and their fields as `name:field`.
    FlatHashMap<std::string, Place> places{};
    std::vector<Root> roots{};
    std::vector<std::string> identifier_literals{};
    /// By the full name of the enum or union.
    FlatHashMap<std::string, std::vector<MemberAttribute>> member_attributes{};

    /// The file with spaces for what FlatBuffers 2.0.8 cannot parse: the attributes of members, and
    /// the defaults of strings and vectors, which no setting makes it take together with fixed
    /// arrays and structs in unions.
    std::string text;
};

/// Takes any text. The outline means something only if its `text` then parses.
SchemaOutline outline_schema(std::string_view schema);

}  // namespace ecsd::cli
