#pragma once

#include <set>

#include "debugger/printer.hpp"
#include "records/operation.hpp"

namespace ecsd::debugger {

/// Whether they write one of these components. Null stands for all.
bool writes_any(const records::Assignments& assignments, const std::set<ComponentId>* components);

/// One line, with the filter and the number of its matches, since the record has no more.
void print_update_of_matches(Printer& printer, const Catalog& catalog,
                             const records::UpdateMatches& operation);

}  // namespace ecsd::debugger
