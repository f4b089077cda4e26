#pragma once

#include <span>
#include <string>
#include <vector>

#include <ecsd/component.hpp>

#include "types/catalog.hpp"

namespace ecsd::cli {

struct PrintedSchema {
    std::string text;
    /// How a fresh world that defines `text` would differ, a sentence each. A client can describe
    /// what no schema can say, such as a struct that is not a component.
    std::vector<std::string> caveats;
};

/// A `.fbs` file for some of `world`'s components and the types that they hold.
PrintedSchema print_schema(const Catalog& world, std::span<const Component* const> components);

}  // namespace ecsd::cli
