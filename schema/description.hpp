#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// The structs and enums that a component uses, each once. A struct follows those that it holds,
/// so the component's own is last.
struct UsedTypes {
    std::vector<const StructType*> structs;
    std::vector<const EnumType*> enums;
};

UsedTypes used_types(const Component& component);

/// The first way in which `changed` differs from `original`, as a phrase. Types that they hold
/// are compared by name only.
std::optional<std::string> difference(const StructType& original, const StructType& changed);
std::optional<std::string> difference(const EnumType& original, const EnumType& changed);

/// Checks names, limits, and that the layout is the one FlatBuffers would choose.
Result<void> check_description(const Component& component);

}  // namespace ecsd
