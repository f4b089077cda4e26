// The parts of Typer that write `under` and `nearest`.

#include <utility>

#include "expressions/typing/typer.hpp"

namespace ecsd::expressions {

// The first argument of either.
Result<Reference> Typer::own_field(const Syntax& call) const {
    const Syntax& field = call.children.front();
    if (collection_ != nullptr) {
        return fault(call.span, R"({} cannot stand after "contains")", call.text);
    }
    if (field.kind != Kind::word) {
        return fault(field.span, "{} starts from a field of the entity itself, and {} is not one",
                     call.text, quoted(field.span));
    }
    return reference_of(field);
}

Result<void> Typer::add_under(const Syntax& call) {
    auto field = own_field(call);
    ECSD_TRY(field);
    Node& node = field->node;
    if (node.source != Source::field || field->sort.kind != Sort::Kind::handle) {
        return fault(call.children[0].span,
                     "under follows a handle field of a struct, as in under(Inside.parent, $bag)");
    }
    ECSD_TRY(add_value(call.children[1], {Sort::Kind::handle}));
    node.op = Op::under;
    node.type = Type::truth;
    node.arity = 1;
    add_node(std::move(node), call);
    return {};
}

Result<void> Typer::add_nearest(const Syntax& call) {
    auto vector = own_field(call);
    ECSD_TRY(vector);
    Node& node = vector->node;
    if (node.source != Source::field || node.width < 2) {
        return fault(call.children[0].span,
                     "nearest measures between structs of numbers, as in nearest(Position, 30)");
    }
    // As the other side of a comparison with the distance would be.
    Computation radius;
    ECSD_TRY(add_single_number(call.children[1], radius));
    if (!radius.has_field()) {
        radius.note_field(node.type == Type::float32 ? Type::float32 : Type::float64);
    }
    radius.settle(form_.expression);
    node.op = Op::candidates;
    node.arity = 1;
    add_node(std::move(node), call.children[0]);

    const auto body = form_.expression.size();
    const bool was_about_candidate = std::exchange(is_about_candidate_, true);
    if (call.children.size() > 2) {
        ECSD_TRY(add_test(call.children[2]));
    } else {
        add_node({.op = Op::constant, .bits = {1}}, call);
    }
    is_about_candidate_ = was_about_candidate;
    form_.expression[body - 1].bits[0] = form_.expression.size() - body;
    add_node({.op = Op::nearest, .type = Type::handle, .arity = 2}, call);
    return {};
}

}  // namespace ecsd::expressions
