#pragma once

#include <cstdio>
#include <cstdlib>

namespace ecsd {

/// Says which promise was broken, and where, then aborts.
[[noreturn, gnu::cold]] inline void broken_invariant(const char* promise,
                                                     const char* file = __builtin_FILE(),
                                                     int line = __builtin_LINE()) noexcept {
    std::fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, promise);
    std::abort();
}

/// Aborts unless `holds`, in every build type. For bugs only: bad input gets an error instead.
constexpr void invariant(bool holds, const char* promise, const char* file = __builtin_FILE(),
                         int line = __builtin_LINE()) noexcept {
    if (!holds) [[unlikely]] {
        broken_invariant(promise, file, line);
    }
}

}  // namespace ecsd
