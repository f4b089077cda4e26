// The parts of Typer that write arithmetic.

#include <algorithm>

#include "base/protocol_limits.hpp"
#include "expressions/syntax/lexer.hpp"
#include "expressions/typing/typer.hpp"
#include "types/field.hpp"
#include "types/parameters.hpp"

namespace ecsd::expressions {

bool Typer::is_flat_list(const Syntax& syntax) const {
    const auto* parameter = parameter_of(syntax);
    return parameter != nullptr && parameter->is_list && parameter->width == 1;
}

// A flat list does not count, since its place decides what it is. A wrong name ends the search.
bool Typer::is_vector(const Syntax& syntax) const {
    if (const auto* parameter = parameter_of(syntax)) {
        return parameter->width > 1;
    }
    if (is_reference(syntax) && !is_literal(syntax)) {
        const auto reference = reference_of(syntax);
        return !reference || reference->node.width > 1;
    }
    if (syntax.kind != Kind::call && syntax.kind != Kind::arithmetic &&
        syntax.kind != Kind::minus) {
        return syntax.kind == Kind::tuple;
    }
    std::span operands{syntax.children};
    if (syntax.kind == Kind::call) {
        const auto* function = find_function(syntax.text, operands.size());
        if (function == nullptr || function->op == Op::length || function->op == Op::dot) {
            return false;
        }
        if (function->op == Op::normalize) {
            return true;
        }
        operands = operands.subspan(function->op == Op::choose ? 1 : 0);
    }
    return std::ranges::any_of(operands, [&](const Syntax& operand) { return is_vector(operand); });
}

Result<void> Typer::add_number(const Syntax& syntax, Computation& computation, bool wants_vector) {
    if (syntax.kind == Kind::parameter) {
        return add_number_parameter(syntax, computation, wants_vector);
    }
    if (syntax.kind == Kind::word && is_literal(syntax) && is_number_word(syntax.text)) {
        computation.note_constant(wholeness_of(syntax.text));
        ECSD_TRY(add_literal(syntax, {}, false));
        computation.add_node(form_.expression.size() - 1);
        return {};
    }
    if (syntax.kind == Kind::word && starts_like_a_number(syntax.text)) {
        return fault(syntax.span, "{} is not a number, such as 7, 0.5 or 1e-3",
                     quoted(syntax.span));
    }
    if (is_reference(syntax) && sort_of(syntax) == Sort{}) {
        ECSD_TRY(add_look(syntax, reference_of(syntax)->node));
        computation.note_field(last().type);
        computation.add_node(form_.expression.size() - 1);
        return {};
    }
    switch (is_reference(syntax) ? Kind::word : syntax.kind) {
        case Kind::minus:
            ECSD_TRY(add_number(syntax.children.front(), computation, wants_vector));
            return add_operator(Op::negate, 1, syntax.span, computation);
        case Kind::arithmetic:
            return add_series(syntax, computation, wants_vector);
        case Kind::tuple:
            return add_tuple(syntax, computation);
        case Kind::call:
            return add_number_call(syntax, computation, wants_vector);
        default:
            return mismatch(syntax, {});
    }
}

Result<void> Typer::add_single_number(const Syntax& syntax, Computation& computation) {
    ECSD_TRY(add_number(syntax, computation, false));
    if (last().width > 1) {
        return fault(syntax.span,
                     "expected one number, but {} is a vector of {}; pick one of its fields, or "
                     "use length or distance",
                     quoted(syntax.span), last().width);
    }
    return {};
}

Result<void> Typer::add_number_parameter(const Syntax& syntax, Computation& computation,
                                         bool wants_vector) {
    const auto* parameter = parameter_of(syntax);
    if (parameter->is_text || Sort::of({.type = parameter->type}) != Sort{}) {
        return mismatch(syntax, {});
    }
    computation.note_constant(wholeness_of(*parameter));
    if (!wants_vector || !is_flat_list(syntax)) {
        ECSD_TRY(add_literal(syntax, {}, false));
        computation.add_node(form_.expression.size() - 1);
        return {};
    }
    const auto width = value_count(*parameter);
    if (width < 2 || width > max_vector_width) {
        return fault(syntax.span, "expected a vector of 2 to {} numbers, but ${} has {}",
                     max_vector_width, syntax.text, width);
    }
    for (std::uint32_t part = 0; part < width; ++part) {
        computation.add_node(form_.expression.size());
        add_node({.op = Op::constant}, syntax);
        add_blank({}, {&syntax, 1}).part = part;
    }
    return add_operator(Op::vector, static_cast<std::uint8_t>(width), syntax.span, computation);
}

// Every term of a sum of vectors is one. In a product, one factor is enough.
Result<void> Typer::add_series(const Syntax& syntax, Computation& computation, bool wants_vector) {
    const auto& items = syntax.children;
    const bool is_sum = items[1].joiner == Op::add || items[1].joiner == Op::subtract;
    const bool has_vector = is_vector(syntax);
    bool lacks_vector = wants_vector && !has_vector;
    for (const Syntax& item : items) {
        const bool wants = is_sum ? wants_vector || has_vector : lacks_vector || is_vector(item);
        ECSD_TRY(add_number(item, computation, wants));
        lacks_vector = lacks_vector && last().width == 1;
        if (&item != items.data()) {
            ECSD_TRY(add_operator(item.joiner, 2, {syntax.span.begin, item.span.end}, computation));
        }
    }
    return {};
}

Result<void> Typer::add_tuple(const Syntax& syntax, Computation& computation) {
    const auto width = syntax.children.size();
    if (width == 0 || width > max_vector_width) {
        return fault(syntax.span, "a vector has 2 to {} numbers, and this has {}", max_vector_width,
                     width);
    }
    for (const Syntax& part : syntax.children) {
        ECSD_TRY(add_single_number(part, computation));
    }
    return add_operator(Op::vector, static_cast<std::uint8_t>(width), syntax.span, computation);
}

Result<void> Typer::add_number_call(const Syntax& call, Computation& computation,
                                    bool wants_vector) {
    using enum Function::Family;
    const auto found = function_of(call);
    ECSD_TRY(found);
    const Function& function = **found;
    if (function.family != each_number && function.family != geometry &&
        function.family != choice) {
        return mismatch(call, {});
    }
    wants_vector = function.family == geometry || wants_vector || is_vector(call);
    const bool is_clamp = function.name == "clamp";
    for (std::size_t i = 0; i < call.children.size(); ++i) {
        ECSD_TRY(function.family == choice && i == 0
                     ? add_test(call.children[i])
                     : add_number(call.children[i], computation, wants_vector));
        if (i == 1 && (is_clamp || function.op == Op::length)) {
            ECSD_TRY(add_operator(is_clamp ? Op::max : Op::subtract, 2, call.span, computation));
        }
    }
    const std::uint8_t arity = is_clamp ? 2 : function.op == Op::length ? 1 : function.arity;
    return add_operator(function.op, arity, call.span, computation);
}

// Beside a vector, one number stands for each of the vector's, except in a sum or a dot product.
Result<void> Typer::add_operator(Op op, std::uint8_t arity, Span span, Computation& computation) {
    std::uint8_t width = last().width;
    if (op == Op::vector) {
        width = arity;
    } else if (arity > 1) {
        const Node& left = form_.expression[form_.expression.size() - 1 - last().size];
        const bool may_spread = op != Op::add && op != Op::subtract && op != Op::dot;
        if (left.width != width && (!may_spread || std::min(left.width, width) > 1)) {
            const auto phrase = [](const Node& node) {
                return node.width == 1 ? "one number" : fmt::format("a vector of {}", node.width);
            };
            return fault(last().span, "{} is {}, but {} is {}", quoted(left.span), phrase(left),
                         quoted(last().span), phrase(last()));
        }
        width = std::max(width, left.width);
    }
    computation.note(op);
    computation.add_node(form_.expression.size());
    width = op == Op::length || op == Op::dot ? 1 : width;
    append(form_.expression, {.op = op, .width = width, .arity = arity, .span = span});
    return {};
}

}  // namespace ecsd::expressions
