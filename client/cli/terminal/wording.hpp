#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <ecsd/component.hpp>
#include <ecsd/error.hpp>

// How things are put to a person.
namespace ecsd::cli {

/// `1 entity`, `12,345 entities`.
std::string entity_count(std::uint64_t count);

/// `12,345`.
std::string with_commas(std::uint64_t number);

/// Its short name, unless that means another component.
const std::string& brief_name(const Component& component);

/// Ends the message's sentence, and adds one such as `Nothing was imported.`
Error with_outcome(Error error, std::string_view outcome);

}  // namespace ecsd::cli
