#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <ecsd/component.hpp>

namespace ecsd {

enum class NumberFault : std::uint8_t { none, not_a_number, not_whole, out_of_range };

/// Reads decimal text into an integer or a float of `type`, and stores nothing on a fault.
///
/// An integer may be written `1.0` or `1e3` if that is exact. A float is rounded once, and is out
/// of range if it would round to infinity or, not being zero, to zero.
NumberFault read_number(FieldType type, std::string_view text, std::byte* bytes);

/// Appends the shortest JSON that `read_number` turns back into the same number. 64-bit integers,
/// NaN and the infinities are strings.
void write_number(std::string& out, FieldType type, const std::byte* bytes);

/// The same with no quotes, as flatc writes numbers: `18446744073709551615`, `nan`, `-inf`.
void write_bare_number(std::string& out, FieldType type, const std::byte* bytes);

/// For messages: `0 to 255`.
std::string number_range(FieldType type);

}  // namespace ecsd
