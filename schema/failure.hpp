#pragma once

#include <utility>

#include <fmt/format.h>

#include <ecsd/result.hpp>

namespace ecsd {

template <class... Arguments>
[[gnu::cold]] Error failure(ErrorCode code, fmt::format_string<Arguments...> message,
                            Arguments&&... arguments) {
    return {code, fmt::format(message, std::forward<Arguments>(arguments)...)};
}

}  // namespace ecsd

/// Returns from the enclosing function if a `Result` holds an error.
#define ECSD_TRY(...)                                              \
    do {                                                           \
        if (const auto& ecsd_tried = (__VA_ARGS__); !ecsd_tried) { \
            return ecsd_tried.error();                             \
        }                                                          \
    } while (false)
