#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"
#include "cli/sheet/headings.hpp"

namespace ecsd::cli {

/// Rows above the header, empty ones included.
inline constexpr std::size_t max_title_rows = 100;
/// Those rows and the header together.
inline constexpr std::size_t max_sheet_head_bytes = 16 * mebibyte;

struct HeaderPlace {
    char separator = ',';
    std::uint64_t row = 1;
    /// False if no row is like a header. `row` is then the first of the fullest.
    bool is_found = false;
    /// Whether a space comes before each bare cell, both there and in the next row that has one.
    bool is_padded = false;
};

/// Takes a byte order mark and Excel's `sep=;` line off the front, and gives that separator.
std::optional<char> take_preamble(std::string_view& head);

/// The row and separator that give the most headings. It gives nothing if it must see more of the
/// file than `head`, which it never does if that `is_all`.
std::optional<HeaderPlace> find_header(std::string_view head, bool is_all,
                                       std::optional<char> separator, Headings& headings);

}  // namespace ecsd::cli
