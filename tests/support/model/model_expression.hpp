#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/parameter.hpp>

#include "support/model/model_scalar.hpp"

// What a text in the query language means. It shares no code with the server's parser or trees.

namespace ecsd::model {

enum class Sort : std::uint8_t { number, enumeration, truth, handle, text };

struct Constant {
    Scalar value;
    /// For a number in the text: as it is written. Only in integers is it then `value`.
    std::string digits;
    /// For a handle: the name of its entity, if it is given by that.
    std::string name;
};

struct Expression {
    enum class Kind : std::uint8_t {
        // These look at an entity.
        field,
        element,
        size,
        text,
        entity,
        name,
        ttl,
        has,
        contains,
        // These give any sort of value.
        constant,
        per_target,
        choice,
        // This gives a handle.
        nearest,
        // These give numbers.
        operation,
        clamp,
        vector,
        dot,
        length,
        distance,
        normalize,
        // These are tests.
        equal,
        not_equal,
        less,
        at_most,
        greater,
        at_least,
        one_of,
        starts_with,
        alive,
        under,
        all,
        any,
        negation,
        // These are aggregates.
        count,
        sum,
        average,
        least,
        greatest,
    };
    /// What a constant's number allows, from the most to the least.
    enum class Wholeness : std::uint8_t { plain_digits, whole, fraction };

    Kind kind = Kind::field;
    Sort sort = Sort::number;
    std::vector<Expression> operands;
    Operator how = Operator::plus;
    /// How many numbers it has.
    std::uint32_t width = 1;

    /// Empty, or the handle through which it looks.
    std::vector<Expression> through;
    std::uint32_t component = 0;
    /// Its first number, or else one element of its collection.
    Field field;
    /// In a document: the ids of the tables on the way, and then its own.
    std::vector<std::uint16_t> path;
    Scalar unless_set;

    /// The numbers of a constant, those of each target in turn, or the list of a `one_of`.
    std::vector<Constant> constants;
    Wholeness wholeness = Wholeness::plain_digits;

    std::string text;
    /// How tightly its text binds. The place of its rule in the grammar, from 0 for `or`.
    int binding = 0;

    bool looks_at_entity() const { return kind <= Kind::contains; }
    bool reads_component() const {
        return looks_at_entity() && (kind < Kind::entity || kind > Kind::ttl);
    }

    /// Visits it, and all that is within it.
    template <class Visit>
    void for_each_part(const Visit& visit) const {
        visit(*this);
        for (const auto* parts : {&through, &operands}) {
            for (const Expression& part : *parts) {
                part.for_each_part(visit);
            }
        }
    }
};

/// For `a += b`, the value is `a + b`.
struct Statement {
    Expression target;
    Expression value;
};

/// A key or an aggregate.
struct Term {
    Expression value;
    bool descends = false;
    std::string name;
};

/// An order, or the keys or the aggregates of groups.
struct Terms {
    std::string text;
    /// Only the model needs it.
    std::vector<Term> meaning;
    Parameters parameters;
};

}  // namespace ecsd::model
