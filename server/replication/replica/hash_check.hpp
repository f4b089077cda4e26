#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include <ecsd/error.hpp>

#include "commands/store.hpp"
#include "journal/environment.hpp"
#include "replication/messages.hpp"

namespace ecsd::replication {

/// Compares a replica's state hash with its leader's, whichever of the two is ready first.
class HashCheck {
public:
    HashCheck(const journal::Environment& environment, const commands::Store& store,
              std::function<void(const Error&)> on_difference)
        : environment_(environment), store_(store), on_difference_(std::move(on_difference)) {}

    /// The world is as that record has left it. It does nothing while it is hashing another.
    void begin(std::uint64_t index);
    void take(const Hash& leaders);

    /// Those that found no difference, and the moment of the last.
    std::uint64_t count() const noexcept { return count_; }
    Sequence checked() const noexcept { return checked_; }

private:
    struct Pending {
        std::uint64_t index = 0;
        Sequence sequence{};
        std::optional<std::string> own{};
        std::optional<std::string> leaders{};
    };

    void compare();

    const journal::Environment& environment_;
    const commands::Store& store_;
    std::function<void(const Error&)> on_difference_;
    Pending pending_;
    bool is_hashing_ = false;
    std::uint64_t count_ = 0;
    Sequence checked_{};
};

}  // namespace ecsd::replication
