#pragma once

#include <string_view>

#include <ecsd/error.hpp>

#include "access/rights.hpp"

namespace ecsd::access {

/// What a token must have in order to do something.
struct Needs {
    /// A token that only reads is refused, with `read_only`.
    bool changes = false;
    RightSet may{};
    bool reads_all = false;
    bool writes_all = false;

    bool are_met_by(const Rights& rights) const {
        return rights.may.covers(may) && (!reads_all || rights.read.all) &&
               (!writes_all || rights.write.all) && (!changes || rights.can_change());
    }

    /// Says all that the token lacks for `what`, which is a noun such as `Spawn` or `the past`.
    Error refusal(const Rights& rights, std::string_view what) const;
};

}  // namespace ecsd::access
