#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <ecsd/result.hpp>

#include "schema_file/schema_reader.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// What defining some declarations would make of a world.
struct Rehearsal {
    /// A template is `replaced`, and a component that gains enum values or attributes is
    /// `extended`.
    enum class Outcome : std::uint8_t { unchanged, added, replaced, extended, migrated };

    struct Step {
        /// In `catalog`.
        const Component* component;
        Outcome outcome;
    };

    Catalog catalog;
    /// Each component once, in the order of the declarations.
    std::vector<Step> steps;
    /// What to send, with its hints, in the same order.
    std::vector<Component> components;
};

enum class MayConvert : std::uint8_t { no, yes };

/// Refuses what the server would whatever its entities hold, but with a file and line.
Result<Rehearsal> rehearse(const Catalog& world, std::span<const Declaration> declarations,
                           MayConvert may_convert = MayConvert::no);

}  // namespace ecsd::cli
