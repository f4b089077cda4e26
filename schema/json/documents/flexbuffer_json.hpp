#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <ecsd/result.hpp>

#include "json/json_tape.hpp"

// The value of a field with the attribute `flexbuffer`. The errors name no place.

namespace ecsd {

/// An array of numbers from 0 to 255 is the FlexBuffer's own bytes, which is how a document's JSON
/// shows one. Any other value is encoded as flatc encodes it.
Result<std::vector<std::byte>> read_flexbuffer(JsonValue json);

/// Appends the value that it holds, as flatc reads one.
Result<void> write_flexbuffer_value(std::string& out, std::span<const std::byte> bytes);

}  // namespace ecsd
