#pragma once

#include <ecsd/component.hpp>

#include "debugger/emitting/emitter.hpp"

namespace ecsd::debugger {

/// A `redefine`, with what differs. Unless `to` carries its hints, a field that was renamed reads
/// as one dropped and one added.
void emit_redefinition(Emitter& out, const Component& from, Component to);

}  // namespace ecsd::debugger
