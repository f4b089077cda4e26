#pragma once

#include <ecsd/result.hpp>
#include <ecsd/search.hpp>

#include "debugger/served_search.hpp"
#include "history/sink.hpp"

namespace ecsd::debugger {

/// Lists the journal as it grows, until the host or the sink ends that. The search must have passed
/// `check_search`.
Result<void> run_feed(const Search& search, const SearchHost& host, events::Sink& sink);

}  // namespace ecsd::debugger
