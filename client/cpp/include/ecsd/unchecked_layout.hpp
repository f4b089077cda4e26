#pragma once

namespace ecsd {

/// Specialise this for a type whose fields cannot be checked against the server's, or are meant to
/// differ from them:
///
///     template <>
///     inline constexpr bool ecsd::unchecked_layout<glm::vec3> = true;
///
/// Only its size and alignment are then compared, so swapped fields go unnoticed.
template <class T>
inline constexpr bool unchecked_layout = false;

}  // namespace ecsd
