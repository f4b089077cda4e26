// The parts of Typer that write assignments, keys and aggregates.

#include <memory>
#include <utility>
#include <vector>

#include "base/name_match.hpp"
#include "expressions/syntax/lexer.hpp"
#include "expressions/typing/typer.hpp"
#include "types/parameters.hpp"

namespace ecsd::expressions {
namespace {

const Syntax* first_missing_parameter(const Syntax& syntax, std::span<const Parameter> parameters) {
    if (syntax.kind == Syntax::Kind::parameter &&
        find_parameter(parameters, syntax.text) == nullptr) {
        return &syntax;
    }
    for (const Syntax& child : syntax.children) {
        if (const auto* missing = first_missing_parameter(child, parameters)) {
            return missing;
        }
    }
    return nullptr;
}

/// What a client is given for the values of a node.
FieldType column_type(const Node& node, const Sort& sort) {
    if (node.op == Op::read) {
        return node.stored;
    }
    switch (node.type) {
        case Type::integer:
            return sort.enumeration ? sort.enumeration->underlying : FieldType::int64;
        case Type::float32:
            return FieldType::float32;
        case Type::float64:
            return FieldType::float64;
        case Type::handle:
            return FieldType::handle;
        case Type::truth:
        case Type::text:
            break;
    }
    return FieldType::boolean;
}

}  // namespace

Result<Form> Typer::form_of(std::span<const Syntax> roots) && {
    for (const Syntax& root : roots) {
        if (const auto* missing = first_missing_parameter(root, scope_.parameters)) {
            std::vector<std::string_view> given;
            for (const Parameter& parameter : scope_.parameters) {
                given.emplace_back(parameter.name);
            }
            return fault(missing->span, "no value was given for the parameter ${}.{}",
                         missing->text, suggestion(missing->text, given));
        }
        ECSD_TRY(passage_.role == Role::condition    ? add_test(root)
                 : passage_.is_update()              ? add_assignment(root)
                 : passage_.role == Role::aggregates ? add_aggregate(root)
                                                     : add_term(root));
    }
    return std::move(form_);
}

Result<void> Typer::add_assignment(const Syntax& syntax) {
    const Syntax& target = syntax.children[0];
    const Syntax& value = syntax.children[1];
    const Op how = value.joiner;
    if (!is_reference(target) || starts_like_a_number(target.text)) {
        return fault(target.span, "expected a field to assign to, such as Health.hp");
    }
    auto field = reference_of(target);
    ECSD_TRY(field);
    if (field->node.source != Source::field) {
        return fault(target.span,
                     "an update assigns only to the fields of structs, and {} is not one",
                     quoted(target.span));
    }
    const bool is_through = target.kind == Kind::through;
    if (is_through && how != Op::add && how != Op::subtract) {
        return fault(target.span, "only += and -= can write through a handle");
    }
    if (field->sort.kind != Sort::Kind::number) {
        if (how != Op::assign) {
            return mismatch(target, {});
        }
        ECSD_TRY(add_look(target, std::move(field->node)));
        ECSD_TRY(add_value(value, field->sort, true));
        add_node({.op = Op::assign, .type = field->sort.type(), .arity = 2}, syntax);
        return {};
    }

    Computation computation;
    const auto width = field->node.width;
    ECSD_TRY(add_number(target, computation, false));
    if (how != Op::assign && !is_through) {
        ECSD_TRY(add_number(target, computation, false));
    }
    ECSD_TRY(add_number(value, computation, width > 1 && how != Op::multiply && how != Op::divide));
    if (how != Op::assign) {
        ECSD_TRY(add_operator(how, 2, syntax.span, computation));
    }
    if (is_through) {
        last().op = how == Op::add ? Op::add_to : Op::subtract_from;
    } else if (last().width != 1 && last().width != width) {
        return fault(value.span, "{} is a vector of {}, and does not fit {}", quoted(value.span),
                     last().width, quoted(target.span));
    } else {
        ECSD_TRY(add_operator(Op::assign, 2, syntax.span, computation));
    }
    computation.settle(form_.expression);
    return {};
}

// Adds one value of any sort. A tag or a collection stands for whether the entity has it.
Result<Field> Typer::add_column(const Syntax& syntax) {
    if (const auto* component = whole_component(syntax);
        component != nullptr && !component->layout && component->kind != ComponentKind::text) {
        ECSD_TRY(add_test(syntax));
        return Field{.type = FieldType::boolean};
    }
    const auto sort = own_sort(syntax);
    ECSD_TRY(sort);
    ECSD_TRY(add_value(syntax, *sort));
    return Field{.type = column_type(last(), *sort), .enumeration = sort->enumeration};
}

Result<void> Typer::add_term(const Syntax& syntax) {
    auto column = add_column(syntax.children.front());
    ECSD_TRY(column);
    column->name = syntax.text.empty() ? passage_[syntax.span] : syntax.text;
    add_node({.op = passage_.role == Role::order ? syntax.joiner : Op::group,
              .type = last().type,
              .arity = 1,
              .detail = std::make_shared<const Detail>(std::move(*column))},
             syntax);
    return {};
}

Result<void> Typer::add_aggregate(const Syntax& term) {
    const Syntax& call = term.children.front();
    const auto found = call.kind == Kind::call ? function_of(call) : nullptr;
    ECSD_TRY(found);
    if (*found == nullptr || (*found)->family != Function::Family::aggregate) {
        return fault(call.span,
                     "expected count(), sum(x), min(x), max(x) or avg(x); any other value can only "
                     "be grouped by");
    }
    const Op op = (*found)->op;
    Result<Field> column = Field{};
    if (op == Op::count && !call.children.empty() && whole_component(call.children[0]) != nullptr) {
        ECSD_TRY(add_test(call.children[0]));
    } else if (op == Op::sum || op == Op::average) {
        ECSD_TRY(add_value(call.children[0], {}));
        const bool is_ulong = last().op == Op::read && last().stored == FieldType::uint64;
        column->type = op == Op::average || last().type != Type::integer ? FieldType::float64
                       : is_ulong                                        ? FieldType::uint64
                                                                         : FieldType::int64;
    } else if (!call.children.empty()) {
        column = add_column(call.children[0]);
        ECSD_TRY(column);
    }
    if (op == Op::count) {
        column = Field{.type = FieldType::uint32};
    }
    column->name = term.text.empty() ? passage_[term.span] : term.text;
    const bool is_extreme = op == Op::least || op == Op::greatest;
    add_node({.op = op,
              .type = is_extreme ? last().type : type_of(column->type),
              .arity = (*found)->arity,
              .detail = std::make_shared<const Detail>(std::move(*column))},
             term);
    return {};
}

}  // namespace ecsd::expressions
