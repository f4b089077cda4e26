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

enum class Comparison : std::uint8_t {
    equal = 0,
    not_equal = 1,
    less = 2,
    less_equal = 3,
    greater = 4,
    greater_equal = 5,
};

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

/// A parsed `where` expression, with every name resolved. The numbers of its enums are stored in
/// journals.
struct Condition {
    enum class Kind : std::uint8_t {
        /// The entity has `left.component`.
        has = 0,
        /// `left` is in `interval`.
        within = 1,
        /// `left` stands in `comparison` to `right`.
        compare = 2,
        /// The text in `left.component` is `text`, or with `not_equal` is not.
        text = 3,
        /// Its one child holds for an element of `left.component`. The child's operands lie
        /// within that element.
        contains = 4,
        all = 5,
        any = 6,
        /// Of its one child.
        negation = 7,
    };

    Kind kind = Kind::all;
    Operand left;
    Operand right;
    Comparison comparison = Comparison::equal;
    Interval interval;
    std::vector<Condition> children;
    std::string text{};

    /// Whether it reads `left.component`, and so is false for an entity that lacks that. The other
    /// kinds only combine their children.
    bool is_test() const {
        switch (kind) {
            case Kind::has:
            case Kind::within:
            case Kind::compare:
            case Kind::text:
            case Kind::contains:
                return true;
            case Kind::all:
            case Kind::any:
            case Kind::negation:
                break;
        }
        return false;
    }
};

using EntityByName = std::function<Result<Entity>(std::string_view name)>;

/// An error gives the column at which the text went wrong.
Result<Condition> parse_condition(std::string_view text, const Catalog& catalog,
                                  const EntityByName& entity_by_name,
                                  NestingLimit nesting = {max_expression_depth});

}  // namespace ecsd
