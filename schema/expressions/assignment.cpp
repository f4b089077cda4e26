#include "expressions/assignment.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "expressions/assignment_constant.hpp"
#include "expressions/expression_reference.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"

namespace ecsd {
namespace {

struct Spelling {
    std::string_view text;
    Term::Kind kind;
};

constexpr std::array<Spelling, 2> sum_operators{
    {{"+", Term::Kind::add}, {"-", Term::Kind::subtract}}};
constexpr std::array<Spelling, 2> product_operators{
    {{"*", Term::Kind::multiply}, {"/", Term::Kind::divide}}};
constexpr std::array<Spelling, 4> compound_operators{{{"+=", Term::Kind::add},
                                                      {"-=", Term::Kind::subtract},
                                                      {"*=", Term::Kind::multiply},
                                                      {"/=", Term::Kind::divide}}};

Result<Operand> number_field(const Catalog& catalog, const Token& token) {
    const auto split = split_component_path(catalog, token.text);
    ECSD_TRY(split);
    if (!split->component->layout) {
        return failure(ErrorCode::invalid_expression,
                       "{} is {}; an update works on the number fields of structs",
                       split->component->name, kind_phrase(split->component->kind));
    }
    const auto reference = find_reference(catalog, token);
    ECSD_TRY(reference);
    const Field& field = reference->field;
    if (field.enumeration || !(is_integer(field.type) || is_float(field.type))) {
        return failure(ErrorCode::invalid_expression,
                       "{} is {}, and an update works only on numbers; to change it, use set",
                       field.name,
                       field.enumeration                  ? "an enum"
                       : field.type == FieldType::boolean ? "a bool"
                                                          : "a handle");
    }
    return reference->operand();
}

std::vector<ComponentId> each_once(std::vector<ComponentId> components) {
    std::ranges::sort(components);
    components.erase(std::ranges::unique(components).begin(), components.end());
    return components;
}

class AssignmentParser {
public:
    AssignmentParser(std::string_view text, std::vector<Token> tokens, const Catalog& catalog,
                     NestingLimit nesting)
        : text_(text), tokens_(std::move(tokens)), catalog_(catalog), nesting_(nesting) {}

    Result<std::vector<Assignment>> parse() {
        std::vector<Assignment> assignments;
        accept_separators();
        do {
            ECSD_TRY(parse_assignment());
            assignments.push_back(std::exchange(current_, {}));
            if (!accept_separators() && peek().kind != Token::Kind::end) {
                return expected(R"(an operator, ";" or the end of the line)");
            }
        } while (peek().kind != Token::Kind::end);
        return assignments;
    }

private:
    const Token& peek() const { return tokens_[next_]; }

    bool accept(std::string_view symbol) {
        const bool matches = peek().kind == Token::Kind::symbol && peek().text == symbol;
        next_ += matches ? 1 : 0;
        return matches;
    }

    std::optional<Term::Kind> accept_one_of(std::span<const Spelling> operators) {
        for (const auto& [text, kind] : operators) {
            if (accept(text)) {
                return kind;
            }
        }
        return std::nullopt;
    }

    bool accept_separators() {
        const auto start = next_;
        while (accept(";") || accept("\n")) {
        }
        return next_ > start;
    }

    void skip_line_breaks() {
        while (accept("\n")) {
        }
    }

    Error at(const Token& token, const Error& error) const {
        return in_assignments(text_, token.column, error);
    }

    Error expected(std::string_view what) const {
        const auto found = peek().kind == Token::Kind::end ? "the end"
                           : peek().text == "\n"           ? "the end of the line"
                                                           : in_quotes(peek().text);
        return at(peek(),
                  failure(ErrorCode::invalid_expression, "expected {}, but found {}", what, found));
    }

    Result<void> parse_assignment() {
        if (peek().kind != Token::Kind::word || starts_like_a_number(peek().text)) {
            return expected("an assignment, such as Health.hp -= 1");
        }
        const auto target = field(tokens_[next_++]);
        ECSD_TRY(target);
        current_.target = *target;
        const auto compound = accept_one_of(compound_operators);
        if (!compound && !accept("=")) {
            return expected("=, +=, -=, *= or /=");
        }
        if (compound) {
            current_.terms.push_back({Term::Kind::field, *target});
        }
        ECSD_TRY(parse_sum(0));
        if (compound) {
            current_.terms.push_back({*compound});
        }
        return convert_constants();
    }

    Result<void> parse_sum(std::size_t depth) {
        ECSD_TRY(parse_product(depth));
        while (const auto kind = accept_one_of(sum_operators)) {
            ECSD_TRY(parse_product(depth));
            current_.terms.push_back({*kind});
        }
        return {};
    }

    Result<void> parse_product(std::size_t depth) {
        ECSD_TRY(parse_factor(depth));
        while (const auto kind = accept_one_of(product_operators)) {
            ECSD_TRY(parse_factor(depth));
            current_.terms.push_back({*kind});
        }
        return {};
    }

    Result<void> parse_factor(std::size_t depth) {
        skip_line_breaks();
        if (depth > nesting_.depth) {
            return at(peek(), failure(ErrorCode::limit_exceeded, "it nests more than {} deep{}",
                                      nesting_.depth, nesting_.source));
        }
        if (accept("-")) {
            ECSD_TRY(parse_factor(depth + 1));
            current_.terms.push_back({Term::Kind::negate});
            return {};
        }
        if (accept("(")) {
            return parse_until(")", depth + 1);
        }
        if (peek().kind != Token::Kind::word) {
            return expected("a number or a field");
        }
        const Token& word = tokens_[next_++];
        if (starts_like_a_number(word.text)) {
            return note_constant(word);
        }
        if (accept("(")) {
            return parse_call(word, depth + 1);
        }
        const auto operand = field(word);
        ECSD_TRY(operand);
        current_.terms.push_back({Term::Kind::field, *operand});
        return {};
    }

    Result<void> parse_call(const Token& name, std::size_t depth) {
        const bool is_min = equal_ignoring_case(name.text, "min");
        if (!is_min && !equal_ignoring_case(name.text, "max")) {
            return at(name, failure(ErrorCode::invalid_expression,
                                    "there is no function {}; there are min(a, b) and max(a, b)",
                                    in_quotes(name.text)));
        }
        ECSD_TRY(parse_until(",", depth));
        ECSD_TRY(parse_until(")", depth));
        current_.terms.push_back({is_min ? Term::Kind::min : Term::Kind::max});
        return {};
    }

    Result<void> parse_until(std::string_view symbol, std::size_t depth) {
        ECSD_TRY(parse_sum(depth));
        return accept(symbol) ? Result<void>{} : expected("an operator or " + in_quotes(symbol));
    }

    Result<Operand> field(const Token& word) const {
        const auto operand = number_field(catalog_, word);
        return operand ? operand : at(word, operand.error());
    }

    // Its value waits for the assignment's arithmetic, which is known only at the end.
    Result<void> note_constant(const Token& word) {
        if (!is_decimal(word.text)) {
            return at(word,
                      failure(ErrorCode::invalid_expression,
                              "{} is not a number, such as 7, 0.5 or 1e-3", in_quotes(word.text)));
        }
        constants_.emplace_back(current_.terms.size(), &word);
        current_.terms.push_back({Term::Kind::constant});
        return {};
    }

    Arithmetic arithmetic() const {
        const auto all_fields = [&](auto test) {
            return test(current_.target.type) &&
                   std::ranges::all_of(current_.terms, [&](const Term& term) {
                       return term.kind != Term::Kind::field || test(term.field.type);
                   });
        };
        if (all_fields([](FieldType type) { return type == FieldType::float32; })) {
            return Arithmetic::float32;
        }
        // Only where there is a division does it matter whether 2 is written as 2.0.
        const bool divides =
            std::ranges::count(current_.terms, Term::Kind::divide, &Term::kind) > 0;
        const auto is_whole = [&](const auto& constant) {
            const std::string& text = constant.second->text;
            return whole_number(text) &&
                   (!divides || text.find_first_of(".eE") == std::string::npos);
        };
        return all_fields(is_integer) && std::ranges::all_of(constants_, is_whole)
                   ? Arithmetic::integer
                   : Arithmetic::float64;
    }

    Result<void> convert_constants() {
        current_.arithmetic = arithmetic();
        for (const auto& [index, word] : std::exchange(constants_, {})) {
            const auto bits = constant_bits(word->text, current_.arithmetic);
            if (!bits) {
                return at(*word, bits.error());
            }
            current_.terms[index].constant = *bits;
        }
        return {};
    }

    std::string_view text_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    const Catalog& catalog_;
    NestingLimit nesting_;
    Assignment current_;
    /// Those of `current_`, by their places among its terms.
    std::vector<std::pair<std::size_t, const Token*>> constants_;
};

}  // namespace

Result<std::vector<Assignment>> parse_assignments(std::string_view text, const Catalog& catalog,
                                                  NestingLimit nesting) {
    if (text.size() > max_expression_bytes) {
        return failure(ErrorCode::limit_exceeded, "update: {} is over the limit of {}",
                       byte_size(text.size()), byte_size(max_expression_bytes));
    }
    static constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    auto tokens = tokenize_assignments(text);
    ECSD_TRY(tokens);
    return AssignmentParser(text, std::move(*tokens), catalog, nesting).parse();
}

std::vector<ComponentId> components_of(std::span<const Assignment> assignments) {
    auto components = written_by(assignments);
    for (const auto& assignment : assignments) {
        for (const Term& term : assignment.terms) {
            if (term.kind == Term::Kind::field) {
                components.push_back(term.field.component);
            }
        }
    }
    return each_once(std::move(components));
}

std::vector<ComponentId> written_by(std::span<const Assignment> assignments) {
    std::vector<ComponentId> components;
    components.reserve(assignments.size());
    for (const auto& assignment : assignments) {
        components.push_back(assignment.target.component);
    }
    return each_once(std::move(components));
}

}  // namespace ecsd
