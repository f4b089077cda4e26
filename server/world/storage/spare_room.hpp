#pragma once

#include <cstddef>
#include <cstdint>

#include <ecsd/sparse_set.hpp>

// For compaction, a sparse set has room to spare once it has more than growing would have given it.

namespace ecsd::world {

template <class T>
std::size_t snug_capacity(const SparseSet<T>& set) noexcept {
    constexpr std::size_t least_capacity = 64;
    return set.capacity() > 2 * set.size() && set.capacity() > least_capacity
               ? set.size() + set.size() / 4
               : set.capacity();
}

template <class T>
std::size_t spare_bytes_of(const SparseSet<T>& set) noexcept {
    return (set.capacity() - snug_capacity(set)) * (sizeof(std::uint32_t) + sizeof(T));
}

template <class T>
void tighten_set(SparseSet<T>& set) {
    set.shrink_to(snug_capacity(set));
}

}  // namespace ecsd::world
