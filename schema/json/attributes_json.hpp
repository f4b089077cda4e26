#pragma once

#include <ecsd/component.hpp>

#include "json/json_object.hpp"

namespace ecsd {

/// A member for each: `"hash":"fnv1a_32"`, or `"key":true` for one with no value.
inline JsonObject& add_attributes(JsonObject& object, const Attributes& attributes) {
    for (const auto& [name, value] : attributes) {
        object.json(name, value.empty() ? "true" : json_string(value));
    }
    return object;
}

}  // namespace ecsd
