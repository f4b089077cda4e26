#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "base/nesting_limit.hpp"
#include "base/protocol_limits.hpp"
#include "types/catalog.hpp"

namespace ecsd {

enum class Comparison : std::uint8_t { equal, not_equal, less, less_equal, greater, greater_equal };

/// One number within a component. A handle is read as a `uint64`.
struct Operand {
    ComponentId component{};
    std::uint32_t offset = 0;
    FieldType type = FieldType::uint8;
    /// It is how many elements a collection has, as a `uint32`.
    bool is_length = false;
};

/// The values from `low` to `high`, as the bytes of an operand's own type. Every comparison with
/// a constant is one of these or its outside, exactly, whatever the constant.
struct Interval {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    bool outside = false;
};

/// A parsed `where` expression, with every name resolved. The kinds up to `contains` are false
/// for an entity that lacks a component that they read. The numbers of its enums are stored in
/// journals.
struct Condition {
    enum class Kind : std::uint8_t {
        /// The entity has `left.component`.
        has,
        /// `left` is in `interval`.
        within,
        /// `left` stands in `comparison` to `right`.
        compare,
        /// The text in `left.component` is `text`, or with `not_equal` is not.
        text,
        /// Its one child holds for an element of `left.component`. The child's operands lie
        /// within that element.
        contains,
        all,
        any,
        /// Of its one child.
        negation,
    };

    Kind kind = Kind::all;
    Operand left;
    Operand right;
    Comparison comparison = Comparison::equal;
    Interval interval;
    std::vector<Condition> children;
    std::string text{};
};

using EntityByName = std::function<Result<Entity>(std::string_view name)>;

/// An error gives the column at which the text went wrong.
Result<Condition> parse_condition(std::string_view text, const Catalog& catalog,
                                  const EntityByName& entity_by_name,
                                  NestingLimit nesting = {max_expression_depth});

}  // namespace ecsd
