#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "cli/upsert/upsert.hpp"

namespace ecsd::cli {

/// One thing that an upsert changes.
struct Difference {
    /// The line of the file, or the row of the sheet.
    std::uint64_t line;
    /// Null for an entity that is added. That is one difference, whose field is its key, if any.
    Entity entity;
    /// The name that it has now or, if it is added, will have.
    std::string_view name;
    /// `Item.price`, `Label`, `@name` or `@ttl`.
    std::string field{};
    /// In JSON. A tag is `true` or `false`, and all else that is absent is `null`. A reference to
    /// an entity that is added is its name, or else its place in the file.
    std::string old_value{};
    std::string new_value{};
};

/// In the order of the file.
void for_each_difference(const Upsert& upsert, const std::function<void(const Difference&)>& visit);

}  // namespace ecsd::cli
