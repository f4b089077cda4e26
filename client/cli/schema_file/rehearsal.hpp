#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <ecsd/result.hpp>

#include "catalog.hpp"
#include "schema_reader.hpp"

namespace ecsd::cli {

/// What defining some declarations would make of a world.
struct Rehearsal {
    enum class Outcome : std::uint8_t { unchanged, added, replaced };

    struct Step {
        /// In `catalog`.
        const Component* component;
        Outcome outcome;
    };

    Catalog catalog;
    /// Each component once, in the order of the declarations.
    std::vector<Step> steps;
};

/// Refuses what the server would, but with a file and line.
Result<Rehearsal> rehearse(const Catalog& world, std::span<const Declaration> declarations);

}  // namespace ecsd::cli
