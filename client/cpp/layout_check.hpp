#pragma once

#include <ecsd/component.hpp>
#include <ecsd/detail/type_info.hpp>
#include <ecsd/result.hpp>

// Each check refuses with `layout_mismatch` unless this program would read the server's bytes
// rightly. The server may have more enum values, since appending one changes no stored value.

namespace ecsd::detail {

/// The error says how C++ code uses the server's kind.
Result<void> check_kind(ComponentKind ours, const Component& server);

Result<void> check_layout(const TypeInfo& ours, const Component& server);
Result<void> check_layout(const Component& ours, const Component& server);

/// For the values of one field, as `follow_path` gives it, or for a collection's elements.
Result<void> check_layout(const TypeInfo& ours, const Component& server, const Field& field);
Result<void> check_layout(Field ours, const Component& server, const Field& field);

}  // namespace ecsd::detail
