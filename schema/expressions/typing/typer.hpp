#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <ecsd/result.hpp>

#include "base/failure.hpp"
#include "expressions/functions.hpp"
#include "expressions/scope.hpp"
#include "expressions/syntax/passage.hpp"
#include "expressions/syntax/syntax.hpp"
#include "expressions/typing/blanks.hpp"
#include "expressions/typing/computation.hpp"
#include "expressions/typing/references.hpp"

namespace ecsd::expressions {

/// Looks up the names in some syntax, checks its types, and writes its nodes.
///
/// A literal means what its place asks for: `"hero"` may be text, an entity or an enum's value.
/// So `sort_of` first looks at the parts that are not literals, and each `add_` function then
/// appends one tree of a sort that is known.
class Typer {
public:
    Typer(const Passage& passage, const Scope& scope) : passage_(passage), scope_(scope) {}

    /// Takes what `parse` gave.
    Result<Form> form_of(std::span<const Syntax> roots) &&;

private:
    using Kind = Syntax::Kind;

    // typer.cpp: names, sorts and values.
    const Parameter* parameter_of(const Syntax& syntax) const;
    Result<const Function*> function_of(const Syntax& call) const;
    static bool is_reference(const Syntax& syntax);
    Result<Reference> reference_of(const Syntax& syntax) const;
    const Component* whole_component(const Syntax& syntax) const;
    bool is_literal(const Syntax& syntax) const;
    bool is_literal_of(const Syntax& syntax, const Sort& sort) const;
    std::optional<Sort> sort_of(const Syntax& syntax) const;
    Result<Sort> own_sort(const Syntax& syntax) const;
    Result<Sort> shared_sort(const Syntax& left, const Syntax& right) const;

    Result<void> add_value(const Syntax& syntax, const Sort& sort, bool is_stored = false);
    Result<void> add_literal(const Syntax& syntax, const Sort& sort, bool is_stored);
    Result<void> add_per_target(const Syntax& syntax, const Sort& sort, bool is_stored);
    Result<void> add_look(const Syntax& syntax, Node node);
    void add_node(Node node, const Syntax& syntax);
    Blank& add_blank(const Sort& sort, std::span<const Syntax> literals);
    Error mismatch(const Syntax& syntax, const Sort& wanted) const;

    // typer_numbers.cpp
    bool is_vector(const Syntax& syntax) const;
    bool is_flat_list(const Syntax& syntax) const;
    /// With `wants_vector`, a list of numbers is one vector, and not a number for each target.
    Result<void> add_number(const Syntax& syntax, Computation& computation, bool wants_vector);
    Result<void> add_single_number(const Syntax& syntax, Computation& computation);
    Result<void> add_number_parameter(const Syntax& syntax, Computation& computation,
                                      bool wants_vector);
    Result<void> add_series(const Syntax& syntax, Computation& computation, bool wants_vector);
    Result<void> add_tuple(const Syntax& syntax, Computation& computation);
    Result<void> add_number_call(const Syntax& call, Computation& computation, bool wants_vector);
    Result<void> add_operator(Op op, std::uint8_t arity, Span span, Computation& computation);

    // typer_tests.cpp
    Result<void> add_test(const Syntax& syntax);
    Result<void> add_test_call(const Syntax& call);
    Result<void> add_comparison(const Syntax& left, Comparison how, const Syntax& right, Span span);
    Result<bool> add_interval(const Syntax& subject, Comparison how, const Syntax& literal,
                              const Sort& sort, Span span);
    Result<void> add_contains(const Syntax& syntax);
    Result<void> add_one_of(const Syntax& syntax);

    // typer_searches.cpp
    Result<Reference> own_field(const Syntax& call) const;
    Result<void> add_under(const Syntax& call);
    Result<void> add_nearest(const Syntax& call);

    // typer_roots.cpp
    Result<void> add_assignment(const Syntax& syntax);
    Result<void> add_term(const Syntax& syntax);
    Result<void> add_aggregate(const Syntax& term);
    Result<Field> add_column(const Syntax& syntax);

    template <class... Arguments>
    Error fault(Span span, fmt::format_string<Arguments...> message,
                Arguments&&... arguments) const {
        return passage_.at(span, failure(ErrorCode::invalid_expression, message,
                                         std::forward<Arguments>(arguments)...));
    }
    std::string quoted(Span span) const { return in_quotes(passage_[span]); }
    Node& last() { return form_.expression.back(); }

    const Passage& passage_;
    const Scope& scope_;
    Form form_;
    /// After `contains`: the collection, and whether words may name its elements' fields.
    const Component* collection_ = nullptr;
    bool names_element_fields_ = false;
    /// Within the test of a `nearest`.
    bool is_about_candidate_ = false;
};

}  // namespace ecsd::expressions
