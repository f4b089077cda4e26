#pragma once

#include <ecsd/component.hpp>
#include <ecsd/detail/type_info.hpp>
#include <ecsd/result.hpp>

// Each check refuses with `layout_mismatch` unless this program would read the server's bytes
// rightly. The server may have more enum values, since appending one changes no stored value.

namespace ecsd::detail {

Result<void> check_layout(const TypeInfo& ours, const Component& server);
Result<void> check_layout(const Component& ours, const Component& server);

/// For the values of one field, as `follow_path` gives it.
Result<void> check_layout(const TypeInfo& ours, const Component& server, const Field& field);

}  // namespace ecsd::detail
