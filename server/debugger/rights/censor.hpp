#pragma once

#include <ecsd/event.hpp>

#include "debugger/rights/past_sight.hpp"
#include "records/formulas/filter_spec.hpp"
#include "records/operation_update.hpp"
#include "types/catalog.hpp"

// The one filter between a history and a token. Every event passes through it as it is made, so
// what counts events, such as `--limit`, counts only those that are shown.

namespace ecsd::debugger {

/// What the names and formulas in a command stand for. Without it they are taken to be hidden.
struct Meaning {
    const Catalog* catalog = nullptr;
    const records::Assignments* assignments = nullptr;
    const records::FilterSpec* filter = nullptr;
};

/// Takes out of an event what may not be seen. False if nothing of it may be.
[[nodiscard]] bool censor(const PastSight& sight, events::Kind kind, events::Event::Detail& detail,
                          const Meaning& meaning);

void censor(const PastSight& sight, events::Heading& heading);

}  // namespace ecsd::debugger
