#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

#include "values/component_value.hpp"

namespace ecsd {

// Each function appends compact JSON, with no line break, that `ValueReader` reads back to the
// same bytes. The one loss is a NaN's sign and payload.

/// Says whether a handle field is written as it is, or as null. An empty filter keeps them all.
using HandleFilter = std::function<bool(Entity)>;

/// `"name":` in an open object, after a comma unless it is the first. The name is not escaped.
void write_json_key(std::string& out, std::string_view name);

/// In quotes, and safe on a terminal: it escapes all that `printable` does.
void write_json_string(std::string& out, std::string_view text);
/// The same, as a string of its own.
std::string json_string(std::string_view text);

/// `bytes` is the start of the field itself, whose offset plays no part.
void write_json(std::string& out, const Field& field, const std::byte* bytes,
                const HandleFilter& keep = {});

/// Bytes that are not a valid document, as from a broken server or a forged file, give `null`.
void write_json(std::string& out, ComponentValue value, const HandleFilter& keep = {});

/// The two above, as strings of their own.
std::string json_text(const Field& field, const std::byte* bytes, const HandleFilter& keep = {});
std::string json_text(ComponentValue value, const HandleFilter& keep = {});

/// `null` if it is empty.
std::string name_json(std::string_view name);
/// `"4.998s"`, or `null`.
std::string ttl_json(std::optional<std::chrono::microseconds> ttl);

/// `{"entity":"12v3","name":"hero","ttl":"4.998s","components":{...}}`, without `name` or `ttl` if
/// there is none.
void write_entity_json(std::string& out, Entity entity, std::string_view name,
                       std::span<const ComponentValue> values, const HandleFilter& keep = {},
                       std::optional<std::chrono::microseconds> ttl = {});

}  // namespace ecsd
