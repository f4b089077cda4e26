// The parts of Typer that write what is true or false.

#include <algorithm>
#include <array>
#include <utility>

#include "base/name_match.hpp"
#include "expressions/typing/typer.hpp"

namespace ecsd::expressions {
Result<void> Typer::add_test(const Syntax& syntax) {
    switch (syntax.kind) {
        case Kind::logic:
            for (const Syntax& item : syntax.children) {
                ECSD_TRY(add_test(item));
                if (&item != syntax.children.data()) {
                    append(form_.expression, {.op = item.joiner,
                                              .arity = 2,
                                              .span = {syntax.span.begin, item.span.end}});
                }
            }
            return {};
        case Kind::negation:
            ECSD_TRY(add_test(syntax.children.front()));
            add_node({.op = Op::negation, .arity = 1}, syntax);
            return {};
        case Kind::comparison:
            return add_comparison(syntax.children[0], syntax.comparison, syntax.children[1],
                                  syntax.span);
        case Kind::contains:
            return add_contains(syntax);
        case Kind::one_of:
            return add_one_of(syntax);
        default:
            break;
    }
    if (const auto* component = whole_component(syntax)) {
        return add_look(syntax, {.op = Op::has, .component = component->id});
    }
    if (syntax.kind == Kind::call && !is_reference(syntax)) {
        return add_test_call(syntax);
    }
    const auto sort = own_sort(syntax);
    ECSD_TRY(sort);
    if (sort->kind != Sort::Kind::truth) {
        return fault(syntax.span, "{} is {}, so it needs a comparison", quoted(syntax.span),
                     sort->phrase());
    }
    return add_value(syntax, *sort);
}

Result<void> Typer::add_test_call(const Syntax& call) {
    const auto found = function_of(call);
    ECSD_TRY(found);
    const Function& function = **found;
    if (function.family != Function::Family::test && function.op != Op::choose) {
        const auto sort = own_sort(call);
        ECSD_TRY(sort);
        return fault(call.span, "{} is {}, so it needs a comparison", quoted(call.span),
                     sort->phrase());
    }
    if (function.op == Op::under) {
        return add_under(call);
    }
    const Sort sort{function.op == Op::alive ? Sort::Kind::handle : Sort::Kind::text};
    for (const Syntax& argument : call.children) {
        ECSD_TRY(function.op == Op::choose ? add_test(argument) : add_value(argument, sort));
    }
    add_node({.op = function.op, .arity = function.arity}, call);
    return {};
}

Result<void> Typer::add_comparison(const Syntax& left, Comparison how, const Syntax& right,
                                   Span span) {
    const auto sort = shared_sort(left, right);
    ECSD_TRY(sort);
    const bool is_mirrored = !is_literal_of(right, *sort) || is_literal(left);
    const auto is_interval = is_mirrored ? add_interval(right, mirrored(how), left, *sort, span)
                                         : add_interval(left, how, right, *sort, span);
    ECSD_TRY(is_interval);
    if (*is_interval) {
        return {};
    }
    if (sort->kind == Sort::Kind::number) {
        std::array<Computation, 2> sides;
        ECSD_TRY(add_single_number(left, sides[0]));
        ECSD_TRY(add_single_number(right, sides[1]));
        // A side with only constants is typed as if it were assigned to the other.
        if (const std::size_t bare = sides[0].has_field() ? 1 : 0;
            !sides.at(bare).has_field() && sides.at(1 - bare).has_field()) {
            sides.at(bare).note_field(sides.at(1 - bare).type());
        }
        sides[0].settle(form_.expression);
        sides[1].settle(form_.expression);
    } else {
        ECSD_TRY(add_value(left, *sort));
        ECSD_TRY(add_value(right, *sort));
    }
    append(form_.expression, {.op = Op::compare, .arity = 2, .comparison = how, .span = span});
    return {};
}

// False, with nothing added, unless it compares one stored number or handle with one literal.
Result<bool> Typer::add_interval(const Syntax& subject, Comparison how, const Syntax& literal,
                                 const Sort& sort, Span span) {
    const auto* parameter = parameter_of(literal);
    const bool has_order = how != Comparison::equal && how != Comparison::not_equal;
    if (!is_reference(subject) || is_literal(subject) || !is_literal_of(literal, sort) ||
        (parameter != nullptr && parameter->is_list) || sort.kind == Sort::Kind::text ||
        (sort.kind == Sort::Kind::handle && has_order)) {
        return false;
    }
    auto reference = reference_of(subject);
    if (!reference || reference->sort != sort || reference->node.width > 1 ||
        !reference->node.reads_component()) {
        return false;
    }
    Node& node = reference->node;
    node.op = Op::within;
    node.type = Type::truth;
    node.comparison = how;
    ECSD_TRY(add_look(subject, std::move(node)));
    last().span = span;
    add_blank(sort, {&literal, 1});
    return true;
}

// What follows `contains` is a value, or a condition on a struct's fields in brackets.
Result<void> Typer::add_contains(const Syntax& syntax) {
    const Syntax& subject = syntax.children[0];
    const Syntax& wanted = syntax.children[1];
    const Syntax& name = subject.kind == Kind::through ? subject.children.back() : subject;
    if (collection_ != nullptr || name.kind != Kind::word) {
        return fault(subject.span, R"(only a collection can come before "contains"{})",
                     collection_ != nullptr ? ", and not within another" : "");
    }
    const auto found = find_collection(scope_.catalog, name.text);
    if (!found) {
        return passage_.at(name.span, found.error());
    }
    const auto& structure = found->component->element.structure;
    const bool has_condition = structure && found->path.empty();
    if (has_condition && !wanted.is_bracketed) {
        return fault(wanted.span,
                     "expected a condition on an element in brackets, such as ({} == ...)",
                     structure->fields.front().name);
    }
    ECSD_TRY(add_look(subject, {.op = Op::elements, .component = found->component->id}));
    const auto body = form_.expression.size();
    collection_ = found->component;
    names_element_fields_ = has_condition;
    ECSD_TRY(has_condition ? add_test(wanted)
                           : add_comparison({Kind::element, std::string(found->path), subject.span},
                                            Comparison::equal, wanted, syntax.span));
    collection_ = nullptr;
    names_element_fields_ = false;
    form_.expression[body - 1].bits[0] = form_.expression.size() - body;
    add_node({.op = Op::any_element, .arity = 2}, syntax);
    return {};
}

Result<void> Typer::add_one_of(const Syntax& syntax) {
    const Syntax& subject = syntax.children[0];
    const Syntax& list = syntax.children[1];
    if (!list.is_bracketed && list.kind != Kind::parameter) {
        return fault(list.span,
                     "expected a list such as (1, 2) or $list; for a collection, write "
                     "Inventory contains 7");
    }
    const auto items = list.kind == Kind::tuple ? std::span{list.children} : std::span{&list, 1};
    const auto sort =
        items.empty() || sort_of(subject) ? own_sort(subject) : shared_sort(subject, items.front());
    ECSD_TRY(sort);
    for (const Syntax& item : items) {
        if (!is_literal_of(item, *sort)) {
            return fault(item.span, "a list holds only constants and parameters, and {} is neither",
                         quoted(item.span));
        }
    }
    ECSD_TRY(add_value(subject, *sort));
    add_node({.op = Op::one_of, .arity = 1}, syntax);
    add_blank(*sort, items);
    return {};
}

}  // namespace ecsd::expressions
