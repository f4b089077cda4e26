#pragma once

#include <cstddef>
#include <string_view>

namespace ecsd {

/// How deep a parser goes: as deep as its format allows, or less if a server is told so.
struct NestingLimit {
    std::size_t depth = 0;
    /// Ends a refusal, to name what set the depth.
    std::string_view source{};
};

}  // namespace ecsd
