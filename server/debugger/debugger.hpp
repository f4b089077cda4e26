#pragma once

#include <string>
#include <vector>

#include <ecsd/result.hpp>
#include <ecsd/search.hpp>

namespace ecsd::debugger {

/// `ecsd journal`, `history`, `diff` or `find`.
struct SearchOptions {
    std::string directory;
    Search search{};
    /// Each `--param NAME=VALUE`, as it was typed.
    std::vector<std::string> parameters{};
    /// Print JSON Lines on a terminal too.
    bool json = false;
    /// Only for a history.
    bool csv = false;
};

/// Searches a data directory. It only reads it, so it works beside a running server. Answers go to
/// standard output as they are found, and notes to standard error. If the output's reader goes
/// away, it stops and reports no error.
///
/// False if a `find` found nothing.
Result<bool> search_directory(const SearchOptions& options);

}  // namespace ecsd::debugger
