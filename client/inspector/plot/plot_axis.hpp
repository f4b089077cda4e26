#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "types/catalog.hpp"

namespace ecsd::inspector {

/// A number field of a struct, or of the elements of a collection.
struct Axis {
    const Component* component;
    /// Its offset counts from the start of the struct or element, and its name is its path.
    Field field;
    /// The struct that has the field itself.
    const StructType* holder;

    /// `Position.x`, `Bounds.min.x` or, for a collection of structs, `Path.x`.
    static Result<Axis> find(const Catalog& catalog, std::string_view text);

    /// The number of the same name in a collection's elements, if they have one.
    std::optional<Axis> along(const Component& collection) const;

    /// From the bytes of one struct or element.
    double read(std::span<const std::byte> bytes) const;

    /// A `where` expression that holds at least from `least` to `most`. Not for a collection.
    std::string between(double least, double most) const;
};

struct Plane {
    Axis x;
    Axis y;
    /// For trails of another struct than the plot's: that struct's component. An entity that has it
    /// keeps its trail for that, so that past positions are not drawn among velocities.
    const Component* rival = nullptr;
};

}  // namespace ecsd::inspector
