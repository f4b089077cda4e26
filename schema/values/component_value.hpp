#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <ecsd/component.hpp>

namespace ecsd {

/// A view of one entity's component, as it is on the wire: nothing for a tag, a struct, UTF-8, a
/// collection's elements from the oldest, or a FlatBuffer. The bytes may have any alignment.
struct ComponentValue {
    const Component* component = nullptr;
    std::span<const std::byte> bytes{};
    /// The length of an array ring, or 0 for its default.
    std::uint32_t capacity = 0;
};

/// The same, with bytes of its own.
struct OwnedValue {
    const Component* component = nullptr;
    std::vector<std::byte> bytes{};
    std::uint32_t capacity = 0;

    operator ComponentValue() const { return {component, bytes, capacity}; }
};

}  // namespace ecsd
