#pragma once

#include <cstddef>
#include <set>
#include <span>

#include "debugger/printer.hpp"
#include "records/operation.hpp"
#include "types/catalog.hpp"

namespace ecsd::debugger {

/// Prints an operation as it was asked for, with no world at hand: in JSON a line for each entity,
/// and as text a few lines however many there are.
///
/// `rows` picks among the operation's entities, if it lists them. With `only`, all that is not
/// about those components is left out. The operation must have passed `check_operation`.
void print_command(Printer& printer, const Heading& heading, const Catalog& catalog,
                   const commands::Operation& operation, std::span<const std::size_t> rows,
                   const std::set<ComponentId>* only);

}  // namespace ecsd::debugger
