#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <variant>

#include "support/watch_model/watch_wire.hpp"

namespace ecsd::test::simulation {

/// A client's id, and a request's number.
using Key = std::pair<std::uint64_t, std::uint64_t>;

/// One request: commands that the model runs, or else one of the others.
struct Errand {
    model::Request commands;
    std::optional<watching::Command> other;
    /// `other` is followed by a command that is always refused.
    bool is_doomed = false;
    /// For `commands`.
    bool journals_all = false;

    template <class Command>
    const Command* as() const {
        return other ? std::get_if<Command>(&*other) : nullptr;
    }
};

}  // namespace ecsd::test::simulation
