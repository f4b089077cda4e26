#pragma once

#include <functional>

#include "journal/appender.hpp"
#include "journal/environment.hpp"

namespace ecsd::journal {

using Done = std::function<void(const Result<void>&)>;

/// Changes the directory, off the world's thread. With no `done`, an error is logged.
///
/// A failed sync may have lost the entries of new segments too, so it stops the journal.
void do_chore(const Environment& environment, Appender& appender, std::function<void(Disk&)> work,
              Done done = {});

}  // namespace ecsd::journal
