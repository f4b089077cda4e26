#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ecsd {

/// 128 random bits that identify a world or a client.
struct Id {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    friend bool operator==(const Id&, const Id&) = default;
};

/// 32 hexadecimal digits.
std::string to_string(Id id);

/// Reads what `to_string` writes, in either letter case.
std::optional<Id> parse_id(std::string_view text);

/// Counts the requests that have changed a world. A new world is at 0.
enum class Sequence : std::uint64_t {};

constexpr std::uint64_t number(Sequence sequence) noexcept {
    return static_cast<std::uint64_t>(sequence);
}

/// A moment in a world's history. Each start of a writable server begins a new, random epoch.
struct WorldPosition {
    std::uint64_t epoch = 0;
    Sequence sequence{};

    friend bool operator==(const WorldPosition&, const WorldPosition&) = default;
};

/// The epoch in 16 hexadecimal digits, `:` and the sequence number: `5c1e07a2b94d6f38:812`.
std::string to_string(WorldPosition position);

/// Reads what `to_string` writes, in either letter case.
std::optional<WorldPosition> parse_position(std::string_view text);

}  // namespace ecsd
