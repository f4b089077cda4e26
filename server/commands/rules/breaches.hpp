#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include <ecsd/error.hpp>

#include "commands/context.hpp"
#include "types/rules.hpp"
#include "world/world.hpp"

// What live requests and migrations both say of a value that breaks a rule.

namespace ecsd::commands {

/// The first number of the rule's field in a struct that is not within its bounds.
std::optional<Exact> first_out_of_bounds(const Rule& rule, const std::byte* cell);

/// `-490, and must be at least 0 (ecsd_min)`.
std::string bound_phrase(const Rule& rule, Exact number);

Error out_of_bounds(const Context& context, const Rule& rule, Entity entity, Exact number);

/// The rule's field in a struct, or the bytes of a text, for a message.
std::string key_text(const Rule& rule, std::span<const std::byte> value);

}  // namespace ecsd::commands
