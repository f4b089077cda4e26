#pragma once

#include <ecsd/component.hpp>
#include <ecsd/detail/type_info.hpp>
#include <ecsd/result.hpp>

// Whether a program's C++ type would read the server's bytes rightly. Each check refuses with
// `layout_mismatch`, as it does for a type that cannot be checked unless the program has said so.

namespace ecsd::detail {

Result<void> check_layout(const TypeInfo& ours, const Component& server);

/// For the values of one field, as `follow_path` gives it, or for a collection's elements.
Result<void> check_layout(const TypeInfo& ours, const Component& server, const Field& field);

}  // namespace ecsd::detail
