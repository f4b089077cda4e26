#include "expressions/expression.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "schema/refusals.hpp"
#include "support/model/model_components.hpp"
#include "support/random.hpp"
#include "types/field.hpp"

namespace ecsd::expression_test {

using Kind = Condition::Kind;
using test::check_refused;

constexpr Entity hero{12, 3};

/// The samples, the tags A to C, and `N`, which has a field named after each type of number.
const Catalog& catalog() {
    static const Catalog all = [] {
        auto components = model::sample_components();
        std::vector<Field> fields;
        for (std::uint8_t type = 0; FieldType{type} < FieldType::handle; ++type) {
            fields.push_back({std::string(schema_name(FieldType{type})), FieldType{type}});
        }
        components.insert(components.end(), {model::value("N", fields), model::tag("A"),
                                             model::tag("B"), model::tag("C")});
        Catalog result;
        for (const auto& component : components) {
            result.define(component).value();
        }
        return result;
    }();
    return all;
}

Result<Condition> parse(std::string_view text, const Catalog& in = catalog()) {
    return parse_condition(text, in, [](std::string_view name) -> Result<Entity> {
        if (name == "hero" || name == R"(it's "\")") {
            return hero;
        }
        return Error{ErrorCode::unknown_name, "nobody has that name"};
    });
}

/// Whether a comparison with a constant holds for a field with this value.
template <class T>
bool holds(const std::string& text, T number) {
    const auto condition = parse(text).value();
    REQUIRE(condition.kind == Kind::within);
    REQUIRE(Field{.type = condition.left.type}.size() == sizeof(T));
    const auto& [low, high, outside] = condition.interval;
    return (number >= load<T>(&low) && number <= load<T>(&high)) != outside;
}

/// Tries all six comparisons, half of them mirrored, against those with `exact`.
template <class T>
void check_comparisons(const std::string& field, const std::string& constant, long double exact,
                       std::initializer_list<T> numbers) {
    static constexpr std::array signs{"==", "!=", "<", "<=", ">", ">="};
    static constexpr std::array mirrored{"=", "<>", ">", ">=", "<", "<="};
    for (const T number : numbers) {
        const auto n = static_cast<long double>(number);
        const std::array wanted{n == exact, n != exact,  (n < exact),
                                n <= exact, (n > exact), n >= exact};
        for (std::size_t i = 0; i < signs.size(); ++i) {
            const auto text = i % 2 == 0 ? fmt::format("{} {} {}", field, signs[i], constant)
                                         : fmt::format("{}{}{}", constant, mirrored[i], field);
            CAPTURE(text, n);
            CHECK(holds(text, number) == wanted[i]);
        }
    }
}

template <class T>
void check_integer(const std::string& field) {
    constexpr T least = std::numeric_limits<T>::min();
    constexpr T most = std::numeric_limits<T>::max();
    constexpr long double low = least;
    constexpr long double high = most;
    for (const long double constant :
         {low - 1, low, low + 1, high - 1, high, high + 1, -0.0L, -0.5L, 9.0L, 9.5L, 300.0L,
          0x1p100L, HUGE_VALL, -HUGE_VALL}) {
        check_comparisons<T>(field, fmt::format("{:.1f}", constant), constant,
                             {least, 0, 9, 10, most - 1, most});
    }
}

template <class T>
void check_float(const std::string& field) {
    using Limits = std::numeric_limits<T>;
    const T tenth = T(1) / 10;
    for (const T constant : {tenth, T(0), T(-0.0), Limits::denorm_min(), Limits::max(),
                             Limits::infinity(), -Limits::infinity()}) {
        check_comparisons<T>(
            field, fmt::format("{}", constant), constant,
            {constant, std::nextafter(constant, -Limits::infinity()),
             std::nextafter(constant, Limits::infinity()), T(0), T(-0.0), Limits::quiet_NaN()});
    }
    CHECK(holds(field + " == 0.1", tenth));
    CHECK(holds(field + " == +1E-1", tenth));
    CHECK(holds(field + " == Infinity", Limits::infinity()));
}

/// The tree of a condition on tags, in prefix form.
std::string shape(const Condition& condition, const Catalog& in = catalog()) {
    if (condition.kind == Kind::has) {
        return in[condition.left.component].name;
    }
    std::string text = condition.kind == Kind::all   ? "all("
                       : condition.kind == Kind::any ? "any("
                                                     : "not(";
    for (const auto& child : condition.children) {
        text += shape(child, in) + " ";
    }
    text.back() = ')';
    return text;
}

TEST_CASE("an integer compares exactly with constants at and beyond its range") {
    check_integer<std::int8_t>("N.byte");
    check_integer<std::uint8_t>("N.ubyte");
    check_integer<std::int16_t>("N.short");
    check_integer<std::uint16_t>("N.ushort");
    check_integer<std::int32_t>("N.int");
    check_integer<std::uint32_t>("N.uint");
    check_integer<std::int64_t>("N.long");
    check_integer<std::uint64_t>("N.ulong");
}

TEST_CASE("a float compares with a constant that is rounded to its own type") {
    check_float<float>("N.float");
    check_float<double>("N.double");
}

TEST_CASE("not binds tighter than and which binds tighter than or") {
    CHECK(shape(parse("A or B and not C").value()) == "any(A all(B not(C)))");
    CHECK(shape(parse("not A and B or C").value()) == "any(all(not(A) B) C)");
    CHECK(shape(parse("NOT(a Or b)\n\taNd c").value()) == "all(not(any(A B)) C)");
    CHECK(shape(parse("!!A||B&&C&&((A))").value()) == "any(not(not(A)) all(B C A))");
}

TEST_CASE("a component may have the name of a keyword") {
    Catalog odd;
    odd.define(model::tag("Not")).value();
    odd.define(model::tag("Or")).value();
    CHECK(shape(parse("not Not or Or", odd).value(), odd) == "any(not(Not) Or)");
}

TEST_CASE("booleans and enums compare by name or by number") {
    for (const auto* text : {"N.bool", "N.bool == TRUE", "N.bool != false", "1 == N.bool"}) {
        CHECK(holds<std::uint8_t>(text, 1));
        CHECK_FALSE(holds<std::uint8_t>(text, 0));
    }
    for (const auto* wild : {"Wild", "wild", "'Wild'", "Faction.Wild", "game.Faction.Wild", "-2"}) {
        check_comparisons<std::int16_t>("Team.faction", wild, -2, {-2, 1});
    }
    CHECK(holds<std::uint8_t>("Team.senses == 'Sight Touch'", 17));
}

TEST_CASE("a handle field compares with a handle or a name or null") {
    const auto bits = std::bit_cast<std::uint64_t>(hero);
    for (const std::string who : {"12v3", "'12v3'", "'hero'", "\"hero\"", R"('it\'s "\\"')"}) {
        CHECK(holds("Burning.source == " + who, bits));
        CHECK(holds(who + " != Gear.items[1].maker", bits + 1));
    }
    CHECK(holds<std::uint64_t>("Burning.source == Null", 0));
    check_refused(parse("Burning.source == 'null'"), "unknown_name: where, column 19");
}

TEST_CASE("fields compare with each other where their types allow") {
    const auto condition = parse("Bounds.max.y <= Gear.resist[2]").value();
    CHECK(condition.kind == Kind::compare);
    CHECK(condition.comparison == Comparison::less_equal);
    CHECK(condition.left.offset == 12);
    CHECK(condition.right.offset == 2);
    CHECK(condition.right.type == FieldType::int8);
    for (const auto* text : {"Team.faction == N.short", "Team.faction == Team.senses",
                             "N.bool == N.ubyte", "N.ulong == Burning.source"}) {
        check_refused(parse(text), "cannot be compared with");
    }
}

TEST_CASE("an error in an expression gives its column") {
    const auto refuses = [](std::string_view text, int column, const std::string& reason) {
        check_refused(parse(text), fmt::format("invalid_expression: where, column {}: ", column));
        check_refused(parse(text), reason);
    };
    refuses(" ", 2, "expected a component or a field, but found the end");
    refuses("A and", 6, "but found the end");
    refuses("A B", 3, R"(expected "and", "or" or the end, but found "B")");
    refuses("(A", 3, R"x(or ")")x");
    refuses("N.int <", 8, "expected a value or a field");
    refuses("1 < N.int < 3", 11, R"(found "<")");
    refuses("1 < 2", 1, "expected a field");
    refuses("A & B", 3, "is not understood");
    refuses("N.int == 'one", 10, "never closed");
    refuses(R"(N.int == '\n')", 10, "a backslash may only come before");
    refuses("N.int == 0x10", 10, R"(N.int is a number, and "0x10" is not)");
    refuses("N.float < 1e39", 11, "out of range");
    refuses("N.float == nan", 12, "write N.float != N.float");
    refuses("N.bool == 2", 11, "is true or false");
    refuses("A or N.int", 6, "needs a comparison");
    refuses("A or Health.", 6, "needs a name after its last dot");
    refuses("N.int < game.Health.", 9, "needs a name after its last dot");
    refuses("Health.hpp < 1", 1, R"(Did you mean "hp"?)");
    refuses("Enemy == 1", 1, "is a tag");
    refuses("Bounds.min > 1", 1, "pick one of its fields (x, y)");
    refuses("Gear.resist > 1", 1, "as in game.Gear.resist[0]");
    refuses("Team.faction == Raider", 17, R"(Did you mean "Raiders"?)");
    refuses("Burning.source < 1v1", 1, "handles have no order");
    refuses("Burning.source == hero", 19, "a name in quotes");
    check_refused(parse("A or Helth.hp < 1"), "unknown_component: where, column 6");
}

TEST_CASE("an expression may nest up to the limit and no further") {
    const auto parenthesised = [](std::size_t depth) {
        return std::string(depth, '(') + "A" + std::string(depth, ')');
    };
    CHECK(parse(parenthesised(max_expression_depth)));
    check_refused(parse(parenthesised(max_expression_depth + 1)), "limit_exceeded");
    check_refused(parse(std::string(20'000, '!') + "A"), "nests more than 64 deep");
    check_refused(parse("A" + std::string(max_expression_bytes, ' ')), "limit_exceeded");
}

TEST_CASE("any jumble of tokens is parsed or refused with a column") {
    static constexpr std::array pieces{
        "game",         ".",       ".",    "Health", "hp", "Gear", "items", "[", "]",  "0", " ",
        "Team.faction", "Faction", "Wild", "==",     "<",  "(",    ")",     "'", "\\", "-", "e",
        " or ",         "not ",    "A"};
    test::Random random(3);
    for (int i = 0; i < 3000; ++i) {
        std::string text;
        for (int left = 1 + random.below(6); left > 0; --left) {
            text += random.pick(pieces);
        }
        const auto result = parse(text);
        CAPTURE(text);
        REQUIRE((result || result.error().message.starts_with("where, column ")));
    }
}

}  // namespace ecsd::expression_test
