#pragma once

#include <string>
#include <string_view>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

// Each check refuses with `layout_mismatch` unless this program would read the server's bytes
// rightly. The server may have more enum values, since appending one changes no stored value.

namespace ecsd::detail {

/// The error says how C++ code uses the server's kind.
Result<void> check_kind(ComponentKind ours, const Component& server);

Result<void> check_layout(const Component& ours, const Component& server);

/// For the values of one field, as `follow_path` gives it, or for a collection's elements.
Result<void> check_layout(Field ours, const Component& server, const Field& field);

// These take what reflection tables give, which may lack names.
Result<void> check_struct(const StructType& ours, const StructType& server,
                          const std::string& path);
Result<void> check_reflected(const DocumentType& ours, const DocumentType& server);

/// Says what `path` is on the server, and what it is here.
Error differs(std::string_view path, std::string_view on_server, std::string_view here);

/// The field's struct, or that of a handle as flatc sees it. Null for a number.
const StructType* struct_of(const Field& field);

std::string path_of(const Component& server, const Field& field);

}  // namespace ecsd::detail
