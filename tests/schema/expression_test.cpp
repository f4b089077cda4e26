#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "expressions/compiler.hpp"
#include "schema/refusals.hpp"
#include "support/model/model_components.hpp"
#include "support/random.hpp"
#include "types/field.hpp"

namespace ecsd::expression_test {

using namespace expressions;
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

Result<Entity> entity_named(std::string_view name) {
    if (name == "hero" || name == R"(it's "\")") {
        return hero;
    }
    return Error{ErrorCode::unknown_name, "nobody has that name"};
}

Result<Expression> parse(std::string_view text, const Catalog& in = catalog()) {
    return compile({Role::condition, text}, {in, entity_named});
}

/// Whether a comparison with a constant holds for a field with this value.
template <class T>
bool holds(const Expression& condition, T number) {
    const Node& root = condition.back();
    REQUIRE(root.op == Op::within);
    REQUIRE(Field{.type = root.stored}.size() == sizeof(T));
    const auto [low, high] = root.bits;
    return (number >= load<T>(&low) && number <= load<T>(&high)) !=
           (root.comparison == Comparison::not_equal);
}

template <class T>
bool holds(const std::string& text, T number) {
    return holds(parse(text).value(), number);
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
std::string shape(Nodes tree, const Catalog& in = catalog()) {
    const Node& root = tree.back();
    if (root.op == Op::has) {
        return in[root.component].name;
    }
    std::string text = root.op == Op::both ? "all(" : root.op == Op::either ? "any(" : "not(";
    for (const Nodes operand : operands_of(tree)) {
        text += shape(operand, in) + " ";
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
    CHECK(shape(parse("!!A||B&&C&&((A))").value()) == "any(not(not(A)) all(all(B C) A))");
}

TEST_CASE("a component may have the name of a keyword") {
    Catalog odd;
    odd.define(model::tag("Not")).value();
    odd.define(model::tag("Or")).value();
    CHECK(shape(parse("not Not or Or", odd).value(), odd) == "any(not(Not) Or)");
}

TEST_CASE("booleans and enums compare by name or by number") {
    for (const auto* text : {"N.bool == TRUE", "N.bool != false", "1 == N.bool"}) {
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

TEST_CASE("an enum's value may have the name of a component") {
    Catalog odd;
    odd.define(model::sample_components().at(5)).value();
    odd.define(model::tag("Wild")).value();
    for (const auto* text : {"Team.faction == Wild", "Wild == Team.faction"}) {
        CHECK(holds<std::int16_t>(parse(text, odd).value(), -2));
    }
}

TEST_CASE("fields compare with each other where their types allow") {
    const auto condition = parse("Bounds.max.y <= Gear.resist[2]").value();
    REQUIRE(condition.size() == 3);
    CHECK(condition[2].comparison == Comparison::less_equal);
    CHECK(condition[0].offset == 12);
    CHECK(condition[1].offset == 2);
    CHECK(condition[1].stored == FieldType::int8);
    check_refused(parse("Team.faction == N.short"),
                  R"(column 17: expected a value of game.Faction, but "N.short" is a number)");
    for (const auto* text :
         {"Team.faction == Team.senses", "N.bool == N.ubyte", "N.ulong == Burning.source"}) {
        check_refused(parse(text), "expected");
    }
}

TEST_CASE("each side of a comparison is typed as an assignment is") {
    const auto types = [](std::string_view text) {
        const auto condition = parse(text).value();
        const auto sides = operands_of(condition);
        return std::pair{sides[0].back().type, sides[1].back().type};
    };
    using enum Type;
    CHECK(types("N.int < N.long / 2") == std::pair{integer, integer});
    CHECK(types("N.int < N.long / 2.0") == std::pair{integer, float64});
    CHECK(types("N.float * 2 < 1 / 10") == std::pair{float32, float32});
    CHECK(types("1 / 10 < N.double + 0") == std::pair{float64, float64});
    CHECK(types("N.int + 0 < 0.5") == std::pair{integer, float64});
    CHECK(types("sqrt(N.int) < N.float + N.byte") == std::pair{float64, float64});
    CHECK(types("length(Bounds.min) < if(N.int > 0, N.float, 1)") == std::pair{float32, float32});
}

TEST_CASE("an error in an expression gives its column") {
    const auto refuses = [](std::string_view text, int column, const std::string& reason) {
        check_refused(parse(text), fmt::format("invalid_expression: where, column {}: ", column));
        check_refused(parse(text), reason);
    };
    refuses(" ", 2, "expected a field or a value, but found the end");
    refuses("A and", 6, "but found the end");
    refuses("A B", 3, R"(expected "and", "or" or the end, but found "B")");
    refuses("(A", 3, R"x(or ")")x");
    refuses("N.int <", 8, "expected a field or a value");
    refuses("1 < N.int < 3", 11, R"(found "<")");
    refuses("A & B", 3, R"(is not understood; to combine tests, write "and")");
    refuses("N.int % 2 == 0", 7, "is not understood; the operators are");
    refuses("N.int in [1, 2]", 10, "goes in round brackets");
    refuses("N.int not in (1)", 7, R"("not" goes in front)");
    refuses("N.int in (N.long)", 10, "a list holds only constants and parameters");
    refuses("sqr(N.int) > 1", 1, R"(there is no function "sqr". Did you mean "sqrt"?)");
    refuses("1 < sum(N.int)", 5, "is an aggregate");
    refuses("alive(N.int)", 7, R"(expected a handle, but "N.int" is a number)");
    refuses("N.int->Health.hp > 1", 1, "expected a handle");
    refuses("@id == 1", 1, "there are @entity, @name and @ttl");
    refuses("N.int == $n", 10, "no value was given for the parameter $n");
    refuses("N.int == 'one", 10, "never closed");
    refuses(R"(N.int == '\n')", 10, "a backslash may only come before");
    refuses("N.int == 0x10", 10, R"(expected a number, but found "0x10")");
    refuses("N.float < 1e39", 11, "out of range");
    refuses("N.float == nan", 12, "write x != x");
    refuses("N.bool == 2", 11, "expected true or false");
    refuses("A or N.int", 6, "needs a comparison");
    refuses("A or Health.", 6, "needs a name after its last dot");
    refuses("N.int < game.Health.", 9, "needs a name after its last dot");
    refuses("Health.hpp < 1", 1, R"(Did you mean "hp"?)");
    refuses("Enemy == 1", 1, "is a tag");
    refuses("Bounds.min > 1", 1, "is a vector of 2; pick one of its fields");
    refuses("Team > 1", 1, "is a struct; pick one of its fields");
    refuses("Gear.items > 1", 1, "as in game.Gear.items[0]");
    refuses("distance(Bounds, Bounds.min) < 1", 18, "is a vector of 4, but");
    refuses("Team.faction == Raider", 17, R"(Did you mean "Raiders"?)");
    refuses("Burning.source == hero", 19, "a name in quotes");
    check_refused(parse("A or Helth.hp < 1"), "unknown_component: where, column 6");
}

TEST_CASE("a text is parsed once, however its parameters' values change") {
    Compiler compiler;
    const auto condition = [&](const Catalog& in, const Parameters& parameters) {
        return compiler.compile({Role::condition, "N.int < $n"}, {in, entity_named, parameters});
    };
    for (int n = 0; n < 5; ++n) {
        const auto compiled = condition(catalog(), {{"n", n}}).value();
        CHECK(holds(compiled, n - 1));
        CHECK_FALSE(holds(compiled, n));
    }
    CHECK(compiler.parsed() == 1);
    check_refused(condition(catalog(), {{"n", hero}}), "column 9: $n: expected a number");

    Catalog other;
    other.define(model::value("N", {{"int", FieldType::int8}})).value();
    CHECK(holds<std::int8_t>(condition(other, {{"n", 5}}).value(), 4));
    other.undo_define();
    check_refused(condition(other, {{"n", 5}}), "unknown_component");
}

TEST_CASE("a parameter's form decides the type of the arithmetic that it is in") {
    Compiler compiler;
    const auto type_with = [&](const Parameter& parameter) {
        const Scope scope{catalog(), entity_named, {&parameter, 1}};
        return compiler.compile({Role::update_of_list, "N.long *= $n"}, scope).value().back().type;
    };
    CHECK(type_with({"n", 2}) == Type::integer);
    CHECK(type_with({"n", 0.5}) == Type::float64);
    CHECK(type_with({"n", 2.0}) == Type::integer);
}

TEST_CASE("integers that differ only above 64 bits have different hashes") {
    const expressions::ValueSet::Hash hash;
    CHECK(hash({0, 1}) != hash({0, 2}));
}

TEST_CASE("the compiler keeps no more texts than its bound") {
    Compiler compiler;
    const auto compile_all = [&](std::size_t count) {
        const auto before = compiler.parsed();
        for (std::size_t i = 0; i < count; ++i) {
            compiler.compile({Role::condition, fmt::format("N.int < {}", i)}, {catalog()}).value();
        }
        return compiler.parsed() - before;
    };
    CHECK(compile_all(Compiler::max_kept) == Compiler::max_kept);
    CHECK(compile_all(Compiler::max_kept + 1) == 1);
    CHECK(compile_all(1) == 1);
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
        "game", ".",  ".", "Health",       "hp",      "Gear",    "items", "[",
        "]",    "0",  " ", "Team.faction", "Faction", "Wild",    "==",    "<",
        "(",    ")",  "'", "\\",           "-",       "e",       " or ",  "not ",
        "A",    "->", ",", "if(",          " in ",    "@entity", "*",     " contains "};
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
