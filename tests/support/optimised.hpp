#pragma once

namespace ecsd::test {

#ifdef NDEBUG
inline constexpr bool is_optimised = true;
#else
inline constexpr bool is_optimised = false;
#endif

/// How much a long test does. Unoptimised and under the sanitizers, it is up to thirty times
/// slower.
template <class Amount>
constexpr Amount if_optimised(Amount whole, Amount sample) {
    return is_optimised ? whole : sample;
}

}  // namespace ecsd::test
