#pragma once

#include <string_view>

namespace ecsd {

/// Specialise this for a type whose component is not named after it:
///
///     template <>
///     inline constexpr std::string_view ecsd::component_name<Vec3> = "game.Position";
///
/// Otherwise the name is flatc's `GetFullyQualifiedName()`, or the type's own with dots for `::`.
template <class T>
inline constexpr std::string_view component_name{};

}  // namespace ecsd
