#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/parameter.hpp>
#include <ecsd/position.hpp>

namespace ecsd {

/// A question about a world's past; docs/reference/debugger.md explains each kind. A member that
/// the kind does not take must be left as it is.
///
/// It is not public. A program calls `Client::history` and its siblings.
struct Search {
    enum class Kind : std::uint8_t { history = 0, journal = 1, diff = 2, find = 3 };

    Kind kind = Kind::history;
    /// Moments, both inclusive: a sequence number, a label, a time, or a duration ago such as `1h`.
    /// By default, the oldest and the newest. A diff goes from the first to the second.
    std::optional<std::string> since{};
    std::optional<std::string> until{};
    /// A handle or a name. A history needs it, and `journal` and `find` take it.
    std::optional<std::string> entity{};
    /// For `history` and `journal`. A history also takes a field, such as `Health.hp`.
    std::optional<std::string> component{};
    /// For `journal`: a client's name, id or address.
    std::optional<std::string> client{};
    /// For `journal`: the name of a token.
    std::optional<std::string> token_name{};

    // For `find`. Each name of a component may be several, with commas between.
    std::vector<std::string> with{};
    std::vector<std::string> without{};
    std::optional<std::string> where{};
    Parameters params{};

    // For `history`, unless zero.
    /// The values at each step of time, in place of the changes.
    std::chrono::microseconds every{};
    /// Only the first, or the last, so many sequence numbers that have events.
    std::uint64_t limit = 0;
    std::uint64_t tail = 0;

    /// For `journal`: go on with each new change. Without `since` or `resume`, it starts now.
    bool follow = false;
    /// With `follow`: start just after this position.
    std::optional<WorldPosition> resume{};

    friend bool operator==(const Search&, const Search&) = default;
};

}  // namespace ecsd
