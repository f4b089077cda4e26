#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <ecsd/component.hpp>

#include "expressions/expression.hpp"

namespace ecsd::expressions {

/// A type as the language sees it: values of one sort can be compared, and assigned to each other.
struct Sort {
    enum class Kind : std::uint8_t { number, enumeration, truth, handle, text };

    Kind kind = Kind::number;
    std::shared_ptr<const EnumType> enumeration{};

    /// Of a field that is not a struct.
    static Sort of(const Field& field) {
        if (field.enumeration) {
            return {Kind::enumeration, field.enumeration};
        }
        return {field.type == FieldType::boolean  ? Kind::truth
                : field.type == FieldType::handle ? Kind::handle
                                                  : Kind::number};
    }

    /// That of a number depends on what it is computed with.
    Type type() const {
        return kind == Kind::truth    ? Type::truth
               : kind == Kind::handle ? Type::handle
               : kind == Kind::text   ? Type::text
                                      : Type::integer;
    }

    /// Completes "it is".
    std::string phrase() const {
        return enumeration            ? "a value of " + enumeration->name
               : kind == Kind::truth  ? "true or false"
               : kind == Kind::handle ? "a handle"
               : kind == Kind::text   ? "text"
                                      : "a number";
    }

    friend bool operator==(const Sort& left, const Sort& right) {
        return left.kind == right.kind &&
               (!left.enumeration || left.enumeration->name == right.enumeration->name);
    }
};

}  // namespace ecsd::expressions
