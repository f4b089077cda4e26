#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "access/rights.hpp"

namespace ecsd::access {

inline constexpr std::size_t max_token_name_bytes = 64;
/// In each of a token's two lists.
inline constexpr std::size_t max_listed_components = 1024;

/// A list that has only this word means everything.
inline constexpr std::string_view all_word = "all";

/// Rights as someone has written them, in ecsctl's flags or in the access file.
struct Grant {
    using Words = std::vector<std::string_view>;

    std::string_view name;
    /// Without it, the token reads what it writes.
    std::optional<Words> read{};
    Words write{};
    Words may{};
};

/// An error puts `prefix` before the name of the list at fault, as in `--read`.
Result<Rights> rights_of(const Grant& grant, std::string_view prefix = {});

/// The reverse. Its words last as long as `rights`.
Grant grant_of(const Rights& rights);

/// Whether `wider` is sure to allow all that `narrower` does, whatever the world defines. So a
/// component's short and full names count as different.
bool covers(const Rights& wider, const Rights& narrower);

}  // namespace ecsd::access
