#pragma once

#include <string>

#include <ecsd/result.hpp>

#include "journal/environment.hpp"
#include "journal/segments/packing.hpp"

namespace ecsd::journal {

/// Makes a directory's journal end at `place`, and gives the name of the file that keeps the
/// records after it. Nothing else may be using the directory. It may throw `DiskError`.
///
/// A crash or an error leaves a whole journal that ends there or later. The error is `history_lost`
/// if the world at that place can no longer be rebuilt.
Result<std::string> cut_journal(const Environment& environment, Place place);

}  // namespace ecsd::journal
