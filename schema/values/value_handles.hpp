#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include <ecsd/component.hpp>

namespace ecsd {

/// Whether a value of this component can hold a handle.
bool has_handles(const Component& component);

/// Visits each handle in a canonical value of any kind, at any alignment. A document stays
/// canonical whatever is written over them.
void for_each_handle(const Component& component, std::span<std::byte> value,
                     const std::function<void(std::byte*)>& visit);

}  // namespace ecsd
