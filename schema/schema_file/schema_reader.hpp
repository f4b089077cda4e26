#pragma once

#include <span>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

namespace ecsd::cli {

struct Declaration {
    /// It has passed `check_description`.
    Component component;
    /// `file:line`.
    std::string place;
};

/// The components of a `.fbs` file, in the order of their declarations, after those of the files
/// that it includes. Includes are sought beside the file that names them, then in
/// `include_folders`; `ecsd.fbs` is always found. Errors start with a file and line.
Result<std::vector<Declaration>> read_schema(const std::string& path,
                                             std::span<const std::string> include_folders = {});

/// The same for text that stands in for the file at `path`.
Result<std::vector<Declaration>> parse_schema(const std::string& path, const std::string& text,
                                              std::span<const std::string> include_folders = {});

}  // namespace ecsd::cli
