#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/event.hpp>

// Values in JSON, and in the shorter forms of text output. All of it is safe on a terminal.

namespace ecsd::events {

/// Text output cuts a value's JSON after this many bytes.
inline constexpr std::size_t most_value_bytes = 200;

/// For each line of a cascade, the key of the entity that the holder pointed at.
inline constexpr std::string_view cause_key = "cascade_from";

/// The same as text: ` (cascade from 3v1)`.
std::string cause_text(std::string_view entities);

/// `game.Health`, or `game.Health.hp`.
std::string path_of(const Component& component, const std::optional<Field>& field);

std::string value_json(const Value& value);
std::string value_json(const Values& values, std::size_t row);

/// Some of a collection's elements, as an array.
std::string elements_json(const Component& collection, std::span<const std::byte> elements);

/// `json` or, if that is long, its start and `...`.
std::string cut(std::string json);

/// The JSON, cut. One that is cut ends with its size: `{"items":[1,2,... (5000 elements)`.
std::string value_text(const Value& value);
std::string elements_text(const Component& collection, std::span<const std::byte> elements);

/// What differs, such as `hp: 87 -> 82, items: added [7] at 3, length 3 -> 4`; empty if nothing
/// shows. The two may have different definitions, whose fields are then matched by name.
std::string differences_text(const Value& before, const Value& after);

}  // namespace ecsd::events
