#pragma once

#include <string>
#include <string_view>

// A spreadsheet runs a cell that starts with `=`, `+`, `-` or `@`. One that expects another
// separator than the comma ignores the quotes, and starts a cell at each semicolon, tab and line
// break. So a text is guarded at its start, and after each of those.

namespace ecsd {

/// Puts an apostrophe wherever a formula could start. An empty text becomes a lone apostrophe,
/// since an empty cell stands for no value.
std::string guarded_text(std::string_view text);

/// Takes off the apostrophes that `guarded_text` adds and no others, so `'tis` stays as it is. The
/// result is a view of `cell` or of `scratch`.
std::string_view unguarded_text(std::string_view cell, std::string& scratch);

/// For a compact array or object. It uses JSON's own escapes, so nothing has to undo it.
std::string guarded_json(std::string_view json);

}  // namespace ecsd
