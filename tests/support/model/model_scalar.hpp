#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

// The values and the arithmetic of docs/reference/language.md, one number at a time.

namespace ecsd::model {

__extension__ using Whole = __int128;

/// One value. A bool, an enum's value and a handle are whole numbers.
struct Scalar {
    enum class Kind : std::uint8_t { absent, whole, real, text };

    Kind kind = Kind::absent;
    Whole whole = 0;
    /// A long double holds a float, a double and the bounds of every field exactly.
    long double real = 0;
    std::string text;

    static Scalar of_whole(Whole number) { return {.kind = Kind::whole, .whole = number}; }
    static Scalar of_real(long double number) { return {.kind = Kind::real, .real = number}; }
    static Scalar of_text(std::string bytes);
    static Scalar of_handle(Entity entity);
    static Scalar load(FieldType type, const std::uint8_t* bytes);

    bool is_absent() const { return kind == Kind::absent; }
    bool is_nan() const;
    long double number() const;
    Entity handle() const;
    std::string spelled() const;

    /// Clamps or rounds it, as an update does.
    void store(FieldType type, std::uint8_t* bytes) const;

    /// Exact. NaN, and a value that is absent, are unordered.
    friend std::partial_ordering operator<=>(const Scalar& left, const Scalar& right);
};

/// The order of keys, in which NaN and then absent values come last in either direction.
bool sorts_before(const Scalar& left, const Scalar& right, bool descends = false);

enum class Arithmetic : std::uint8_t { whole, float32, float64 };

enum class Operator : std::uint8_t {
    plus,
    minus,
    times,
    over,
    min,
    max,
    // These ignore their second operand.
    negative,
    abs,
    floor,
    ceil,
    round,
    sqrt,
};

/// The nearest number that the arithmetic has.
Scalar rounded(const Scalar& number, Arithmetic arithmetic);

/// Absent if either operand is.
Scalar operate(Operator how, Arithmetic arithmetic, const Scalar& left, const Scalar& right);

}  // namespace ecsd::model
