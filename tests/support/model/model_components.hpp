#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/recipe.hpp>

namespace ecsd::model {

Component tag(std::string name, bool sparse = false);
Component value(const std::string& name, std::vector<Field> fields, bool sparse = false);
Component text_component(std::string name, bool sparse = false);
/// Its vector is named `items`.
Component collection(std::string name, CollectionKind kind, Field element,
                     std::uint32_t capacity = 0, bool sparse = false);
/// `{ level: short = 3; title: string; owner: Handle; scores: [int]; next: <itself>; }`
Component document(const std::string& name, bool sparse = false);
Component entity_template(std::string name, Recipe recipe);

/// Values and tags, which between them have every type of field, padding, nested structs,
/// arrays, and two that share a short name.
const std::vector<Component>& sample_components();

/// Text, documents and each kind of collection, both in tables and sparse. Their elements are
/// numbers, booleans, enums, handles, and structs with padding.
const std::vector<Component>& variable_samples();

/// Every rule and every policy: on fields, nested fields, texts and collections, in tables and
/// sparse. Two of them are sampled.
const std::vector<Component>& ruled_samples();

/// Compares what a `Define` gives, as far as these components can differ.
bool same_definition(const Component& left, const Component& right);

/// Every part of a value that a path can name. Each has its path as its name, and its offset from
/// the start of the value.
std::vector<Field> parts_of(const Component& component);

/// The single numbers and handles within a field, with offsets from the field's own start.
std::vector<Field> leaves_of(Field field);

inline bool is_leaf(const Field& field) {
    return field.length == 0 && !field.structure;
}

}  // namespace ecsd::model
