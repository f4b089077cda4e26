#pragma once

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <ecsd/result.hpp>

namespace ecsd {

template <class... Arguments>
[[gnu::cold]] Error failure(ErrorCode code, fmt::format_string<Arguments...> message,
                            Arguments&&... arguments) {
    return {code, fmt::format(message, std::forward<Arguments>(arguments)...)};
}

/// The same error, said to be at a path, a flag or a line of a file.
inline Error at_place(std::string_view place, const Error& error) {
    return failure(error.code, "{}: {}", place, error.message);
}

}  // namespace ecsd

/// Returns from the enclosing function if a `Result` holds an error.
#define ECSD_TRY(...)                                              \
    do {                                                           \
        if (const auto& ecsd_tried = (__VA_ARGS__); !ecsd_tried) { \
            return ecsd_tried.error();                             \
        }                                                          \
    } while (false)
