#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <protocol_generated.h>

#include <ecsd/parameter.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// Whether it can be part of the name of a parameter.
constexpr bool is_name_character(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/// Refuses a bad or repeated name, and data that does not fit its type. The functions below take
/// only parameters that have passed.
Result<void> check_parameters(std::span<const Parameter> parameters);

/// How many values it holds. Each number of a vector counts.
std::size_t value_count(const Parameter& parameter);

/// The bytes of one of them.
std::string_view value_at(const Parameter& parameter, std::size_t index);

/// Null if none has the name.
const Parameter* find_parameter(std::span<const Parameter> parameters, std::string_view name);

flatbuffers::Offset<wire::Parameter> encode_parameter(flatbuffers::FlatBufferBuilder& builder,
                                                      const Parameter& parameter);

/// The result is not yet checked.
Parameter decode_parameter(const wire::Parameter& table);

}  // namespace ecsd
