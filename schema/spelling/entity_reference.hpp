#pragma once

#include <string_view>

#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// An entity as a person writes it: by name or, when `name` is empty, by handle.
struct EntityReference {
    Entity handle;
    std::string_view name;
};

/// The name points into `text`. Refuses a pending handle, which would mean some other entity.
Result<EntityReference> parse_reference(std::string_view text);

}  // namespace ecsd
