#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <ecsd/component.hpp>

namespace ecsd::model {

Component tag(std::string name, bool sparse = false);
Component value(const std::string& name, std::vector<Field> fields, bool sparse = false);

/// Components of every kind, which between them have every type of field, padding, nested structs,
/// arrays, and two that share a short name.
const std::vector<Component>& sample_components();

/// Every part of a value that a path can name. Each has its path as its name, and its offset from
/// the start of the value.
std::vector<Field> parts_of(const Component& component);

/// The single numbers and handles within a field, with offsets from the field's own start.
std::vector<Field> leaves_of(Field field);

inline bool is_leaf(const Field& field) {
    return field.length == 0 && !field.structure;
}

}  // namespace ecsd::model
