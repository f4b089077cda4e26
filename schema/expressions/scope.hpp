#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include <ecsd/entity.hpp>
#include <ecsd/parameter.hpp>
#include <ecsd/result.hpp>

#include "base/nesting_limit.hpp"
#include "base/protocol_limits.hpp"
#include "types/catalog.hpp"

namespace ecsd::expressions {

using EntityByName = std::function<Result<Entity>(std::string_view name)>;

/// What the names in a text stand for.
struct Scope {
    const Catalog& catalog;
    EntityByName entity_by_name;
    /// They have passed `check_parameters`.
    std::span<const Parameter> parameters{};
    /// What pending handles stand for.
    std::span<const Entity> planned{};
    NestingLimit nesting{max_expression_depth};
    /// Is told the bytes of a parameter before each use of it, and may throw to end the work.
    std::function<void(std::size_t bytes)> pay = [](std::size_t /*bytes*/) {};
};

}  // namespace ecsd::expressions
