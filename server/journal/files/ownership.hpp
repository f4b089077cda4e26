#pragma once

#include <functional>
#include <string>

#include "journal/disk/disk.hpp"
#include "journal/files/archive.hpp"

// Which of a directory's files are ours. A user may have named any folder.

namespace ecsd::journal {

/// Whether anything there is a world's file, and not just a namesake of one.
bool holds_world(Disk& disk, const Archive& archive);

/// Refuses a directory that a new world would share with other things, apart from those that
/// `is_ours` accepts.
Result<void> check_vacant(Disk& disk,
                          const std::function<bool(const std::string& name)>& is_ours = {});

/// Removes the spare room, and the files that this world began and did not finish.
void remove_leftovers(Disk& disk, const Archive& archive);

}  // namespace ecsd::journal
