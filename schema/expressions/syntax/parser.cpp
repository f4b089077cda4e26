#include "expressions/syntax/parser.hpp"

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "expressions/syntax/lexer.hpp"

namespace ecsd::expressions {
namespace {

template <class Meaning>
struct Spelling {
    std::string_view text;
    Meaning meaning;
};

using Joiners = std::array<Spelling<Op>, 2>;

/// From the loosest binding to the tightest. `not` and comparisons come after `and`.
enum class Level : std::uint8_t { either, both, sum, product };

constexpr std::array<Joiners, 4> joiners_by_level{{{{{"or", Op::either}, {"||", Op::either}}},
                                                   {{{"and", Op::both}, {"&&", Op::both}}},
                                                   {{{"+", Op::add}, {"-", Op::subtract}}},
                                                   {{{"*", Op::multiply}, {"/", Op::divide}}}}};

constexpr std::array<Spelling<Op>, 5> assigners{{{"=", Op::assign},
                                                 {"+=", Op::add},
                                                 {"-=", Op::subtract},
                                                 {"*=", Op::multiply},
                                                 {"/=", Op::divide}}};

constexpr Joiners directions{{{"asc", Op::ascending}, {"desc", Op::descending}}};

constexpr std::array<Spelling<Comparison>, 8> comparators{{{"==", Comparison::equal},
                                                           {"=", Comparison::equal},
                                                           {"!=", Comparison::not_equal},
                                                           {"<>", Comparison::not_equal},
                                                           {"<", Comparison::less},
                                                           {"<=", Comparison::less_equal},
                                                           {">", Comparison::greater},
                                                           {">=", Comparison::greater_equal}}};

class Parser {
public:
    Parser(const Passage& passage, std::vector<Token> tokens, NestingLimit nesting,
           const IsComponent& is_component)
        : passage_(passage),
          tokens_(std::move(tokens)),
          nesting_(nesting),
          is_component_(is_component) {}

    Result<std::vector<Syntax>> parse_all() {
        if (passage_.is_update()) {
            return parse_assignments();
        }
        const bool is_list = passage_.role != Role::condition;
        std::vector<Syntax> all;
        do {
            ECSD_TRY(add_to(all, is_list ? parse_term() : parse_value(0)));
        } while (is_list && accept(","));
        if (!is_at_end()) {
            return expected(!is_list                       ? R"("and", "or" or the end)"
                            : passage_.role == Role::order ? R"("desc", "," or the end)"
                                                           : R"("as", "," or the end)");
        }
        if (all.size() > max_query_terms) {
            return passage_.at(all[max_query_terms].span,
                               failure(ErrorCode::limit_exceeded, "the list has more than {} terms",
                                       max_query_terms));
        }
        return all;
    }

private:
    using Kind = Syntax::Kind;

    const Token& peek() const { return tokens_[next_]; }
    bool is_at_end() const { return peek().kind == Token::Kind::end; }

    /// A symbol, or a keyword in any letter case.
    bool is_at(std::string_view text) const {
        return (peek().kind == Token::Kind::symbol || peek().kind == Token::Kind::word) &&
               equal_ignoring_case(peek().text, text);
    }

    bool accept(std::string_view text) {
        const bool matches = is_at(text);
        next_ += matches ? 1 : 0;
        return matches;
    }

    template <class Meaning, std::size_t Count>
    std::optional<Meaning> accept(const std::array<Spelling<Meaning>, Count>& spellings) {
        for (const auto& [text, meaning] : spellings) {
            if (accept(text)) {
                return meaning;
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

    Error expected(std::string_view what) const {
        const auto found = is_at_end()   ? "the end"
                           : is_at("\n") ? "the end of the line"
                                         : in_quotes(passage_[peek().span]);
        return passage_.at(peek().span, failure(ErrorCode::invalid_expression,
                                                "expected {}, but found {}", what, found));
    }

    Result<void> check_depth(std::size_t depth) const {
        if (depth > nesting_.depth) {
            return passage_.at(peek().span,
                               failure(ErrorCode::limit_exceeded, "it nests more than {} deep{}",
                                       nesting_.depth, nesting_.source));
        }
        return {};
    }

    static Result<void> add_to(std::vector<Syntax>& list, Result<Syntax> parsed) {
        ECSD_TRY(parsed);
        list.push_back(std::move(*parsed));
        return {};
    }

    /// Adds a last child, and so ends the node where the last token does.
    Result<void> extend(Syntax& node, Result<Syntax> child) const {
        node.span.end = tokens_[next_ - 1].span.end;
        return add_to(node.children, std::move(child));
    }

    /// Makes `node` the first child of a new one, which takes its place.
    static void wrap(Syntax& node, Kind kind) {
        Syntax parent{kind, {}, node.span};
        parent.children.push_back(std::move(node));
        node = std::move(parent);
    }

    Result<std::vector<Syntax>> parse_assignments() {
        std::vector<Syntax> all;
        accept_separators();
        do {
            ECSD_TRY(add_to(all, parse_assignment()));
            if (!accept_separators() && !is_at_end()) {
                return expected(R"(an operator, ";" or the end of the line)");
            }
        } while (!is_at_end());
        return all;
    }

    Result<Syntax> parse_assignment() {
        if (is_at_end() || peek().kind == Token::Kind::symbol) {
            return expected("an assignment, such as Health.hp -= 1");
        }
        auto node = parse_path(0);
        ECSD_TRY(node);
        const auto assigner = accept(assigners);
        if (!assigner) {
            return expected("=, +=, -=, *= or /=");
        }
        wrap(*node, Kind::assignment);
        ECSD_TRY(extend(*node, parse_value(0)));
        node->children.back().joiner = *assigner;
        return node;
    }

    Result<Syntax> parse_term() {
        auto node = parse_value(0);
        ECSD_TRY(node);
        wrap(*node, Kind::term);
        if (passage_.role == Role::order) {
            node->joiner = accept(directions).value_or(Op::ascending);
        } else if (accept("as")) {
            if ((peek().kind != Token::Kind::word && peek().kind != Token::Kind::quoted) ||
                peek().text.empty() || !is_utf8(peek().text)) {
                return expected("a name");
            }
            node->text = tokens_[next_++].text;
        }
        return node;
    }

    Result<Syntax> parse_value(std::size_t depth) { return parse_series(Level::either, depth); }

    Result<Syntax> parse_series(Level level, std::size_t depth) {
        const Joiners& joiners = joiners_by_level.at(static_cast<std::size_t>(level));
        auto node = parse_item(level, depth);
        ECSD_TRY(node);
        for (bool is_first = true; const auto joiner = accept(joiners); is_first = false) {
            if (is_first) {
                wrap(*node, level < Level::sum ? Kind::logic : Kind::arithmetic);
            }
            ECSD_TRY(extend(*node, parse_item(level, depth)));
            node->children.back().joiner = *joiner;
        }
        return node;
    }

    Result<Syntax> parse_item(Level level, std::size_t depth) {
        skip_line_breaks();
        ECSD_TRY(check_depth(depth));
        switch (level) {
            case Level::either:
                return parse_series(Level::both, depth);
            case Level::both:
                return parse_test(depth);
            case Level::sum:
                return parse_series(Level::product, depth);
            case Level::product:
                break;
        }
        return parse_factor(depth);
    }

    Result<Syntax> parse_test(std::size_t depth) {
        if (is_at("!") || (is_at("not") && !is_component_(peek().text))) {
            Syntax node{Kind::negation, {}, tokens_[next_++].span};
            ECSD_TRY(extend(node, parse_item(Level::both, depth + 1)));
            return node;
        }
        auto node = parse_series(Level::sum, depth);
        ECSD_TRY(node);
        if (const auto comparison = accept(comparators)) {
            wrap(*node, Kind::comparison);
            node->comparison = *comparison;
        } else if (accept("contains")) {
            wrap(*node, Kind::contains);
        } else if (accept("in")) {
            wrap(*node, Kind::one_of);
        } else if (is_at("not")) {
            return expected(R"x(an operator; "not" goes in front, as in not x in (1, 2))x");
        } else {
            return node;
        }
        ECSD_TRY(extend(*node, parse_series(Level::sum, depth)));
        return node;
    }

    /// An update takes no plus sign, so that `=+ 1` is not read as `= 1`.
    bool is_at_signed_number() const {
        if (!is_at("-") && (!is_at("+") || passage_.is_update())) {
            return false;
        }
        const Token& next = tokens_[next_ + 1];
        return next.kind == Token::Kind::word && next.span.begin == peek().span.end &&
               (starts_like_a_number(next.text) || names_a_number(next.text)) &&
               passage_[tokens_[next_ + 2].span] != "->";
    }

    Result<Syntax> parse_factor(std::size_t depth) {
        if (is_at_signed_number()) {
            const Span span{peek().span.begin, tokens_[next_ + 1].span.end};
            next_ += 2;
            return Syntax{Kind::word, std::string(passage_[span]), span};
        }
        if (is_at("-")) {
            Syntax node{Kind::minus, {}, tokens_[next_++].span};
            ECSD_TRY(extend(node, parse_item(Level::product, depth + 1)));
            return node;
        }
        return parse_path(depth);
    }

    Result<Syntax> parse_path(std::size_t depth) {
        auto node = parse_primary(depth);
        ECSD_TRY(node);
        while (accept("->")) {
            ECSD_TRY(check_depth(++depth));
            if (peek().kind != Token::Kind::word && peek().kind != Token::Kind::property) {
                return expected("a component or a field");
            }
            wrap(*node, Kind::through);
            ECSD_TRY(extend(*node, take_leaf()));
        }
        return node;
    }

    Syntax take_leaf() {
        const Token& token = tokens_[next_++];
        const Kind kind = token.kind == Token::Kind::quoted      ? Kind::quoted
                          : token.kind == Token::Kind::parameter ? Kind::parameter
                          : token.kind == Token::Kind::property  ? Kind::property
                                                                 : Kind::word;
        return {kind, token.text, token.span};
    }

    Result<Syntax> parse_primary(std::size_t depth) {
        if (is_at("(")) {
            Syntax node{Kind::tuple, {}, peek().span};
            ECSD_TRY(parse_bracketed(node, depth + 1));
            Syntax& result = node.children.size() == 1 ? node.children.front() : node;
            result.span = node.span;
            result.is_bracketed = true;
            return std::move(result);
        }
        if (is_at_end() || peek().kind == Token::Kind::symbol) {
            return expected("a field or a value");
        }
        Syntax node = take_leaf();
        if (node.kind == Kind::word && is_at("(") && !starts_like_a_number(node.text)) {
            node.kind = Kind::call;
            ECSD_TRY(parse_bracketed(node, depth + 1));
        }
        return node;
    }

    /// A lone name, as in `len(Bag)`, does not count as nesting. `count(*)` is `count()`.
    Result<void> parse_bracketed(Syntax& node, std::size_t depth) {
        ++next_;
        const bool is_lone =
            node.kind == Kind::call && !is_at_end() && passage_[tokens_[next_ + 1].span] == ")";
        if (is_lone && peek().kind == Token::Kind::word) {
            node.children.push_back(take_leaf());
        } else if (!is_at(")") && !(is_lone && accept("*"))) {
            do {
                ECSD_TRY(add_to(node.children, parse_value(depth)));
            } while (accept(","));
        }
        node.span.end = peek().span.end;
        return accept(")") ? Result<void>{} : expected(R"x(an operator, "," or ")")x");
    }

    const Passage& passage_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    NestingLimit nesting_;
    const IsComponent& is_component_;
};

}  // namespace

Result<std::vector<Syntax>> parse(const Passage& passage, NestingLimit nesting,
                                  const IsComponent& is_component) {
    auto tokens = tokenize(passage);
    ECSD_TRY(tokens);
    return Parser(passage, std::move(*tokens), nesting, is_component).parse_all();
}

}  // namespace ecsd::expressions
