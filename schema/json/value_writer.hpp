#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

#include "component_value.hpp"

namespace ecsd {

// Each function appends compact JSON, with no line break, that `ValueReader` reads back to the
// same bytes. The one loss is a NaN's sign and payload.

/// Says whether a handle field is written as it is, or as null. An empty filter keeps them all.
using HandleFilter = std::function<bool(Entity)>;

/// In quotes, and safe on a terminal: it escapes all that `printable` does.
void write_json_string(std::string& out, std::string_view text);

/// `bytes` is the start of the field itself, whose offset plays no part.
void write_json(std::string& out, const Field& field, const std::byte* bytes,
                const HandleFilter& keep = {});

void write_json(std::string& out, ComponentValue value, const HandleFilter& keep = {});

/// `{"entity":"12v3","name":"hero","components":{...}}`, without `name` if that is empty.
void write_entity_json(std::string& out, Entity entity, std::string_view name,
                       std::span<const ComponentValue> values, const HandleFilter& keep = {});

}  // namespace ecsd
