#pragma once

#include <string>
#include <vector>

#include "access/needs.hpp"
#include "support/watch_model/watch_wire.hpp"

namespace ecsd::test::guarded {

/// An attempt to get at what a warden may not read or write, and what it must come to.
struct Probe {
    std::string verdict;
    watching::Command command;
};

struct Case {
    /// An everyday use in a keep, which has a watch with id 1.
    watching::Command plain;
    /// What that takes.
    access::Needs needs;
    /// The name of a component that it writes.
    std::string written{};
    std::vector<Probe> probes{};
    /// Of `plain`, for a token that has the rights.
    std::string verdict = "accepted";
};

/// A command without a case does not compile.
Case case_for(wire::Action action);

}  // namespace ecsd::test::guarded
