#include "expressions/expression.hpp"

#include <optional>
#include <utility>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "expressions/expression_constant.hpp"
#include "expressions/expression_lexer.hpp"
#include "expressions/expression_reference.hpp"
#include "types/component_path.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

Comparison mirrored(Comparison comparison) {
    switch (comparison) {
        case Comparison::less:
            return Comparison::greater;
        case Comparison::less_equal:
            return Comparison::greater_equal;
        case Comparison::greater:
            return Comparison::less;
        case Comparison::greater_equal:
            return Comparison::less_equal;
        default:
            return comparison;
    }
}

Result<void> check_comparable(const Field& left, const Field& right) {
    const auto is_number = [](const Field& field) {
        return !field.enumeration && (is_integer(field.type) || is_float(field.type));
    };
    if (type_name(left) != type_name(right) && !(is_number(left) && is_number(right))) {
        return failure(ErrorCode::invalid_expression, "{} ({}) cannot be compared with {} ({})",
                       left.name, type_name(left), right.name, type_name(right));
    }
    return {};
}

bool is_name(const Token& token) {
    return token.kind == Token::Kind::word && !starts_like_a_number(token.text);
}

class Parser {
public:
    Parser(std::vector<Token> tokens, const Catalog& catalog, const EntityByName& entity_by_name,
           NestingLimit nesting)
        : tokens_(std::move(tokens)),
          catalog_(catalog),
          entity_by_name_(entity_by_name),
          nesting_(nesting) {}

    Result<Condition> parse() {
        auto condition = parse_list(Condition::Kind::any, 0);
        if (condition && peek().kind != Token::Kind::end) {
            return expected(R"("and", "or" or the end)");
        }
        return condition;
    }

private:
    const Token& peek() const { return tokens_[next_]; }

    bool accept(Token::Kind kind, std::string_view word = {}) {
        const bool matches =
            peek().kind == kind || (peek().kind == Token::Kind::word && !peek().is_length &&
                                    equal_ignoring_case(peek().text, word));
        next_ += matches ? 1 : 0;
        return matches;
    }

    Error expected(std::string_view what) const {
        const auto found = peek().kind == Token::Kind::end ? "the end" : in_quotes(peek().text);
        return at_column(peek().column, failure(ErrorCode::invalid_expression,
                                                "expected {}, but found {}", what, found));
    }

    /// An `any` is a list of `all`s, and an `all` is a list of terms.
    Result<Condition> parse_list(Condition::Kind kind, std::size_t depth) {
        const bool is_any = kind == Condition::Kind::any;
        Condition list{.kind = kind};
        do {
            auto child = is_any ? parse_list(Condition::Kind::all, depth) : parse_term(depth);
            ECSD_TRY(child);
            list.children.push_back(std::move(*child));
        } while (is_any ? accept(Token::Kind::disjunction, "or")
                        : accept(Token::Kind::conjunction, "and"));
        return list.children.size() == 1 ? std::move(list.children.front()) : std::move(list);
    }

    Result<Condition> parse_term(std::size_t depth) {
        if (depth > nesting_.depth) {
            return at_column(peek().column,
                             failure(ErrorCode::limit_exceeded, "it nests more than {} deep{}",
                                     nesting_.depth, nesting_.source));
        }
        // A component may be called Not.
        const auto* namesake = catalog_.try_find(peek().text);
        const bool is_component = namesake != nullptr && namesake->short_name == peek().text;
        if (!is_component && accept(Token::Kind::negation, "not")) {
            auto inner = parse_term(depth + 1);
            ECSD_TRY(inner);
            Condition negation{.kind = Condition::Kind::negation};
            negation.children.push_back(std::move(*inner));
            return negation;
        }
        if (accept(Token::Kind::open)) {
            auto inner = parse_list(Condition::Kind::any, depth + 1);
            if (inner && !accept(Token::Kind::close)) {
                return expected(R"x("and", "or" or ")")x");
            }
            return inner;
        }
        return parse_test(depth);
    }

    Result<Condition> parse_test(std::size_t depth) {
        const Token& left = peek();
        if (!accept(Token::Kind::word) && !accept(Token::Kind::quoted)) {
            return expected("a component or a field");
        }
        const Token& middle = peek();
        if (middle.kind == Token::Kind::word && equal_ignoring_case(middle.text, "contains")) {
            ++next_;
            return parse_contains(left, depth);
        }
        if (!accept(Token::Kind::comparison)) {
            return placed(left, lone_term(left));
        }
        const Token& right = peek();
        if (!accept(Token::Kind::word) && !accept(Token::Kind::quoted)) {
            return expected("a value or a field");
        }
        const bool is_mirrored = left.kind == Token::Kind::quoted;
        if (const auto* text = element_of_ == nullptr
                                   ? find_text(catalog_, is_mirrored ? right : left)
                                   : nullptr) {
            return placed(right,
                          compare_text(*text, middle.comparison, is_mirrored ? left : right));
        }
        if (is_path(right) && (!is_path(left) || is_enum_value_of(right, left))) {
            return comparison(right, mirrored(middle.comparison), left);
        }
        return comparison(left, middle.comparison, right);
    }

    /// What follows `contains` is a value, or a condition on a struct's fields in brackets.
    Result<Condition> parse_contains(const Token& subject, std::size_t depth) {
        if (element_of_ != nullptr || subject.is_length || !is_name(subject)) {
            return at_column(subject.column,
                             failure(ErrorCode::invalid_expression,
                                     "only a collection can come before \"contains\""));
        }
        const auto found = find_collection(catalog_, subject);
        if (!found) {
            return at_column(subject.column, found.error());
        }
        const Component& collection = *found->component;
        Result<Condition> test = Condition{};
        if (collection.element.structure && found->path.empty()) {
            if (peek().kind != Token::Kind::open) {
                return expected(
                    fmt::format("a condition on an element in brackets, such as ({} == ...)",
                                collection.element.structure->fields.front().name));
            }
            element_of_ = &collection;
            test = parse_term(depth + 1);
            element_of_ = nullptr;
        } else {
            const auto element = find_in_element(collection, found->path);
            if (!element) {
                return at_column(subject.column, element.error());
            }
            const Token& value = peek();
            if (value.is_length || (!accept(Token::Kind::word) && !accept(Token::Kind::quoted))) {
                return expected("a value");
            }
            test = placed(value, compare_with_constant(*element, Comparison::equal, value));
        }
        ECSD_TRY(test);
        Condition contains{.kind = Condition::Kind::contains, .left = {collection.id}};
        contains.children.push_back(std::move(*test));
        return contains;
    }

    static Result<Condition> compare_text(const Component& text, Comparison how,
                                          const Token& other) {
        if (other.kind != Token::Kind::quoted ||
            (how != Comparison::equal && how != Comparison::not_equal)) {
            return failure(ErrorCode::invalid_expression,
                           "{} is text; compare it by == or != with text in quotes", text.name);
        }
        return Condition{.kind = Condition::Kind::text,
                         .left = {text.id},
                         .comparison = how,
                         .text = other.text};
    }

    /// A field's path has a dot, unless it is within an element. Of the constants only numbers and
    /// an enum's full names do.
    bool is_path(const Token& token) const {
        if (!is_name(token)) {
            return false;
        }
        if (token.is_length || token.text.find('.') != std::string::npos) {
            return true;
        }
        const auto field = element_of_ != nullptr ? reference(token) : Error{};
        return field && field->field.name.ends_with('.' + token.text);
    }

    static Result<Condition> placed(const Token& token, Result<Condition> result) {
        return result ? std::move(result) : at_column(token.column, result.error());
    }

    Result<Reference> reference(const Token& token) const {
        if (!is_name(token)) {
            return failure(ErrorCode::invalid_expression,
                           "expected a field, such as Health.hp, but found {}",
                           in_quotes(token.text));
        }
        if (element_of_ != nullptr && token.is_length) {
            return failure(ErrorCode::invalid_expression,
                           "only the fields of an element of {} can be tested here",
                           element_of_->name);
        }
        return element_of_ != nullptr ? find_in_element(*element_of_, token.text)
                                      : find_reference(catalog_, token);
    }

    /// A component, which the entity must have, or a boolean field, which must be true.
    Result<Condition> lone_term(const Token& token) const {
        const auto split = split_component_path(catalog_, token.text);
        if (token.kind == Token::Kind::word && !token.is_length && element_of_ == nullptr &&
            split && split->path.empty() &&
            split->component->kind != ComponentKind::entity_template) {
            return Condition{.kind = Condition::Kind::has, .left = {split->component->id}};
        }
        const auto left = reference(token);
        ECSD_TRY(left);
        if (left->field.type != FieldType::boolean) {
            return failure(ErrorCode::invalid_expression,
                           "{0} needs a comparison, as in {0} == ...", left->field.name);
        }
        return Condition{
            .kind = Condition::Kind::within, .left = left->operand(), .interval = {1, 1}};
    }

    Result<Condition> comparison(const Token& subject, Comparison how, const Token& other) const {
        const auto left = reference(subject);
        if (!left) {
            return at_column(subject.column, left.error());
        }
        if (left->field.type == FieldType::handle && how != Comparison::equal &&
            how != Comparison::not_equal) {
            return at_column(subject.column, failure(ErrorCode::invalid_expression,
                                                     "handles have no order; compare {} "
                                                     "with == or !=",
                                                     left->field.name));
        }
        return placed(other, compare_with(*left, how, other));
    }

    Result<Condition> compare_with(const Reference& left, Comparison how,
                                   const Token& other) const {
        if (is_path(other) && !names_enum_value(left.field, other.text)) {
            const auto right = reference(other);
            ECSD_TRY(right);
            ECSD_TRY(check_comparable(left.field, right->field));
            return Condition{.kind = Condition::Kind::compare,
                             .left = left.operand(),
                             .right = right->operand(),
                             .comparison = how};
        }
        return compare_with_constant(left, how, other);
    }

    Result<Condition> compare_with_constant(const Reference& left, Comparison how,
                                            const Token& other) const {
        const auto interval = interval_for(left.field, how, other, entity_by_name_);
        ECSD_TRY(interval);
        return Condition{
            .kind = Condition::Kind::within, .left = left.operand(), .interval = *interval};
    }

    /// As `Faction.Raiders` and `game.Faction.Raiders` do.
    static bool names_enum_value(const Field& field, std::string_view text) {
        const auto type = text.substr(0, text.rfind('.'));
        return field.enumeration &&
               (equal_ignoring_case(type, field.enumeration->name) ||
                equal_ignoring_case(type, without_namespace(field.enumeration->name)));
    }

    bool is_enum_value_of(const Token& subject, const Token& constant) const {
        const auto field = reference(subject);
        return field && names_enum_value(field->field, constant.text);
    }

    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    const Catalog& catalog_;
    const EntityByName& entity_by_name_;
    NestingLimit nesting_;
    /// Within the brackets after `contains`: the collection.
    const Component* element_of_ = nullptr;
};

}  // namespace

Result<Condition> parse_condition(std::string_view text, const Catalog& catalog,
                                  const EntityByName& entity_by_name, NestingLimit nesting) {
    if (text.size() > max_expression_bytes) {
        return failure(ErrorCode::limit_exceeded, "where: {} is over the limit of {}",
                       byte_size(text.size()), byte_size(max_expression_bytes));
    }
    auto tokens = tokenize(text);
    ECSD_TRY(tokens);
    return Parser(std::move(*tokens), catalog, entity_by_name, nesting).parse();
}

}  // namespace ecsd
