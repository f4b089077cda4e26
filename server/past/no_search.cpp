#include "debugger/served_search.hpp"

namespace ecsd::debugger {

void serve_search(const wire::Search& /*search*/, const SearchHost& /*host*/) {}

}  // namespace ecsd::debugger
