#pragma once

namespace ecsd::past {

/// Whether the daemon has started this process as a reader.
bool is_reader(int argc, const char* const* argv);

/// All that a reader does. Returns its exit status.
int run_reader();

}  // namespace ecsd::past
