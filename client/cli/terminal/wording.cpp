#include "cli/terminal/wording.hpp"

#include <fmt/format.h>

namespace ecsd::cli {

std::string entity_count(std::uint64_t count) {
    return with_commas(count) + (count == 1 ? " entity" : " entities");
}

std::string with_commas(std::uint64_t number) {
    return number < 1000 ? std::to_string(number)
                         : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

const std::string& brief_name(const Component& component) {
    return component.short_name.empty() ? component.name : component.short_name;
}

Error with_outcome(Error error, std::string_view outcome) {
    const bool ended = error.message.ends_with('.') || error.message.ends_with('?');
    error.message += fmt::format("{} {}", ended ? "" : ".", outcome);
    return error;
}

}  // namespace ecsd::cli
