#include <cstddef>

#include <fmt/format.h>

#include <ecsd/position.hpp>

#include "base/text.hpp"

namespace ecsd {
namespace {

constexpr std::size_t digits_in_64_bits = 16;

}  // namespace

std::string to_string(Id id) {
    return fmt::format("{:016x}{:016x}", id.high, id.low);
}

std::optional<Id> parse_id(std::string_view text) {
    Id id;
    if (text.size() != 2 * digits_in_64_bits ||
        !parse_whole(text.substr(0, digits_in_64_bits), id.high, 16) ||
        !parse_whole(text.substr(digits_in_64_bits), id.low, 16)) {
        return std::nullopt;
    }
    return id;
}

std::string to_string(WorldPosition position) {
    return fmt::format("{:016x}:{}", position.epoch, number(position.sequence));
}

std::optional<WorldPosition> parse_position(std::string_view text) {
    std::uint64_t epoch = 0;
    std::uint64_t sequence = 0;
    if (text.find(':') != digits_in_64_bits ||
        !parse_whole(text.substr(0, digits_in_64_bits), epoch, 16) ||
        !parse_whole(text.substr(digits_in_64_bits + 1), sequence)) {
        return std::nullopt;
    }
    return WorldPosition{epoch, Sequence{sequence}};
}

}  // namespace ecsd
