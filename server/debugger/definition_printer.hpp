#pragma once

#include <string_view>

#include <ecsd/component.hpp>

#include "debugger/printer.hpp"

namespace ecsd::debugger {

/// A `define` or `undefine` line.
void print_definition(Printer& printer, std::string_view kind, const Component& component);

/// A `redefine` line, with what differs. Unless `to` carries its hints, a field that was renamed
/// reads as one dropped and one added.
void print_redefinition(Printer& printer, const Component& from, Component to);

}  // namespace ecsd::debugger
