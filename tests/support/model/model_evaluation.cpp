#include "support/model/model_evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

#include <flatbuffers/flatbuffers.h>

#include "types/field.hpp"

namespace ecsd::model {
namespace {

/// What decides the type of some arithmetic.
struct Ingredients {
    using Kind = Expression::Kind;
    using Wholeness = Expression::Wholeness;

    bool has_field = false;
    bool all_float32 = true;
    bool all_integers = true;
    bool divides = false;
    Wholeness least_whole = Wholeness::plain_digits;

    void add_field(Arithmetic type) {
        has_field = true;
        all_float32 &= type == Arithmetic::float32;
        all_integers &= type == Arithmetic::whole;
    }

    void add(const Expression& part) {
        if (part.looks_at_entity()) {
            const auto type = part.kind == Kind::size ? FieldType::uint32 : part.field.type;
            add_field(is_integer(type)             ? Arithmetic::whole
                      : type == FieldType::float32 ? Arithmetic::float32
                                                   : Arithmetic::float64);
        }
        const bool takes_a_root = part.kind == Kind::length || part.kind == Kind::distance ||
                                  part.kind == Kind::normalize || part.how == Operator::sqrt;
        least_whole = std::max(least_whole, takes_a_root ? Wholeness::fraction : part.wholeness);
        divides |= part.how == Operator::over;
        for (std::size_t i = part.kind == Kind::choice ? 1 : 0; i < part.operands.size(); ++i) {
            add(part.operands[i]);
        }
    }
};

Scalar constant_number(const Constant& given, Arithmetic arithmetic) {
    if (given.digits.empty() || arithmetic == Arithmetic::whole) {
        return rounded(given.value, arithmetic);
    }
    return arithmetic == Arithmetic::float32
               ? Scalar::of_real(std::strtof(given.digits.c_str(), nullptr))
               : Scalar::of_real(std::strtod(given.digits.c_str(), nullptr));
}

Scalar in_document(const Expression& look, const Bytes& document) {
    using flatbuffers::Table;
    const auto slot = flatbuffers::FieldIndexToOffset;
    const Table* table = document.empty() ? nullptr : flatbuffers::GetRoot<Table>(document.data());
    for (const auto id : std::span{look.path}.first(look.path.size() - 1)) {
        table = table != nullptr ? table->GetPointer<const Table*>(slot(id)) : nullptr;
        if (table == nullptr) {
            return {};
        }
    }
    const auto own = slot(look.path.back());
    if (table == nullptr || !table->CheckField(own)) {
        return look.unless_set;
    }
    if (look.kind == Expression::Kind::field) {
        return Scalar::load(look.field.type, table->GetAddressOf(own));
    }
    const auto* vector = table->GetPointer<const flatbuffers::String*>(own);
    return look.kind == Expression::Kind::size ? Scalar::of_whole(vector->size())
                                               : Scalar::of_text(vector->str());
}

Scalar in_component(const Expression& look, const Row& row, std::uint32_t part) {
    const auto found = row.values.find(look.component);
    if (found == row.values.end()) {
        return {};
    }
    const Bytes& bytes = found->second;
    if (!look.path.empty()) {
        return in_document(look, bytes);
    }
    if (look.kind == Expression::Kind::field) {
        return Scalar::load(look.field.type,
                            &bytes.at(look.field.offset + part * look.field.size()));
    }
    return look.kind == Expression::Kind::size ? Scalar::of_whole(bytes.size() / look.field.size())
                                               : Scalar::of_text({bytes.begin(), bytes.end()});
}

}  // namespace

Arithmetic arithmetic_of(std::initializer_list<const Expression*> numbers,
                         std::optional<Arithmetic> field) {
    Ingredients all;
    for (const Expression* number : numbers) {
        all.add(*number);
    }
    if (field && !all.has_field) {
        all.add_field(*field);
    }
    if (all.has_field && all.all_float32) {
        return Arithmetic::float32;
    }
    using enum Expression::Wholeness;
    const bool is_whole =
        all.least_whole == plain_digits || (all.least_whole == whole && !all.divides);
    return all.all_integers && is_whole ? Arithmetic::whole : Arithmetic::float64;
}

bool Evaluation::holds(const Expression& test) {
    const auto before = dead_ends.size();
    const bool result = decide(test);
    dead_ends.resize(before);
    return result;
}

Scalar Evaluation::value(const Expression& expression) {
    using Kind = Expression::Kind;
    if (expression.sort == Sort::number) {
        return number(expression, arithmetic_of({&expression}));
    }
    switch (expression.kind) {
        case Kind::constant:
            return constant(expression.constants.front(), expression.sort);
        case Kind::per_target:
            return constant(expression.constants.at(place_), expression.sort);
        case Kind::choice:
            return value(expression.operands[holds(expression.operands[0]) ? 1 : 2]);
        case Kind::nearest:
            return nearest(expression);
        default:
            return expression.kind <= Kind::ttl ? read(expression)
                                                : Scalar::of_whole(holds(expression) ? 1 : 0);
    }
}

Scalar Evaluation::number(const Expression& expression, Arithmetic arithmetic, std::uint32_t part) {
    using Kind = Expression::Kind;
    part = expression.width == 1 ? 0 : part;
    const auto& operands = expression.operands;
    const auto operand = [&](std::size_t i) { return number(operands[i], arithmetic, part); };
    switch (expression.kind) {
        case Kind::constant:
            return constant_number(expression.constants[part], arithmetic);
        case Kind::per_target:
            return constant_number(expression.constants.at(place_ * expression.width + part),
                                   arithmetic);
        case Kind::choice:
            return operand(holds(operands[0]) ? 1 : 2);
        case Kind::operation: {
            const Scalar left = operand(0);
            return operate(expression.how, arithmetic, left,
                           operands.size() > 1 ? operand(1) : left);
        }
        case Kind::clamp:
            return operate(Operator::min, arithmetic,
                           operate(Operator::max, arithmetic, operand(0), operand(1)), operand(2));
        case Kind::vector:
            return operand(part);
        default:
            return expression.looks_at_entity() ? rounded(read(expression, part), arithmetic)
                                                : geometry(expression, arithmetic, part);
    }
}

Scalar Evaluation::geometry(const Expression& call, Arithmetic arithmetic, std::uint32_t part) {
    using Kind = Expression::Kind;
    const Expression& vector = call.operands.front();
    Scalar sum;
    for (std::uint32_t i = 0; i < vector.width; ++i) {
        Scalar a = number(vector, arithmetic, i);
        Scalar b = call.operands.size() > 1 ? number(call.operands[1], arithmetic, i) : a;
        if (call.kind == Kind::distance) {
            a = b = operate(Operator::minus, arithmetic, a, b);
        }
        const Scalar product = operate(Operator::times, arithmetic, a, b);
        sum = i == 0 ? product : operate(Operator::plus, arithmetic, sum, product);
    }
    if (call.kind == Kind::dot || sum.is_absent()) {
        return sum;
    }
    const Scalar length = operate(Operator::sqrt, arithmetic, sum, sum);
    return call.kind != Kind::normalize || length.real == 0
               ? length
               : operate(Operator::over, arithmetic, number(vector, arithmetic, part), length);
}

// Null if its handle leads nowhere.
const Row* Evaluation::row_of(const Expression& look) {
    if (look.through.empty()) {
        return &row_;
    }
    const Scalar handle = value(look.through.front());
    if (handle.is_absent()) {
        return nullptr;
    }
    const auto found = world_.entities.find(handle.handle());
    if (found == world_.entities.end()) {
        dead_ends.push_back(handle.handle());
        return nullptr;
    }
    return &found->second;
}

Scalar Evaluation::read(const Expression& look, std::uint32_t part) {
    using Kind = Expression::Kind;
    if (look.kind == Kind::element) {
        return Scalar::load(look.field.type, element_ + look.field.offset);
    }
    const Row* row = row_of(look);
    if (row == nullptr) {
        return {};
    }
    Scalar found;
    if (look.reads_component()) {
        found = in_component(look, *row, part);
    } else if (look.kind == Kind::entity) {
        found = Scalar::of_handle(row->entity);
    } else if (look.kind == Kind::name && !row->name.empty()) {
        found = Scalar::of_text(row->name);
    } else if (look.kind == Kind::ttl && row->deadline != 0) {
        const auto left_us = std::max<std::int64_t>(0, row->deadline - world_.now_us.value());
        found = Scalar::of_real(static_cast<double>(left_us) / 1e6);
    }
    if (found.is_absent()) {
        dead_ends.push_back(row->entity);
    }
    return found;
}

Scalar Evaluation::constant(const Constant& given, Sort sort) const {
    if (!given.name.empty()) {
        return Scalar::of_handle(world_.names.at(given.name));
    }
    return sort == Sort::handle && is_pending(given.value.handle())
               ? Scalar::of_handle(planned_[given.value.handle().slot])
               : given.value;
}

bool Evaluation::decide(const Expression& test) {
    using Kind = Expression::Kind;
    const auto& operands = test.operands;
    const auto part_holds = [&](const Expression& part) { return decide(part); };
    switch (test.kind) {
        case Kind::has: {
            const Row* row = row_of(test);
            return row != nullptr && row->values.contains(test.component);
        }
        case Kind::contains:
            return contains(test);
        case Kind::one_of:
            return is_listed(test);
        case Kind::starts_with: {
            const Scalar text = value(operands[0]);
            const Scalar start = value(operands[1]);
            return !text.is_absent() && !start.is_absent() && text.text.starts_with(start.text);
        }
        case Kind::alive:
            return world_.entities.contains(value(operands[0]).handle());
        case Kind::under:
            return is_under(test);
        case Kind::all:
            return std::ranges::all_of(operands, part_holds);
        case Kind::any:
            return std::ranges::any_of(operands, part_holds);
        case Kind::negation:
            return !decide(operands[0]);
        default:
            return test.kind >= Kind::equal ? compare(test) : value(test).whole != 0;
    }
}

bool Evaluation::compare(const Expression& comparison) {
    using Kind = Expression::Kind;
    const auto side = [&](const Expression& own, const Expression& other) {
        if (own.sort != Sort::number) {
            return value(own);
        }
        Ingredients of_other;
        of_other.add(other);
        const auto field =
            of_other.has_field ? std::optional{arithmetic_of({&other})} : std::nullopt;
        return number(own, arithmetic_of({&own}, field));
    };
    const Scalar left = side(comparison.operands[0], comparison.operands[1]);
    const Scalar right = side(comparison.operands[1], comparison.operands[0]);
    switch (comparison.kind) {
        case Kind::equal:
            return std::is_eq(left <=> right);
        case Kind::not_equal:
            return !left.is_absent() && !right.is_absent() && std::is_neq(left <=> right);
        case Kind::less:
            return left < right;
        case Kind::at_most:
            return left <= right;
        case Kind::greater:
            return left > right;
        default:
            return left >= right;
    }
}

bool Evaluation::is_listed(const Expression& one_of) {
    const Expression& subject = one_of.operands.front();
    const Scalar wanted = value(subject);
    const bool is_real = wanted.kind == Scalar::Kind::real;
    const auto arithmetic = is_real ? arithmetic_of({&subject}) : Arithmetic::whole;
    return std::ranges::any_of(one_of.constants, [&](const Constant& given) {
        return std::is_eq(wanted <=> (is_real ? constant_number(given, arithmetic)
                                              : constant(given, subject.sort)));
    });
}

bool Evaluation::contains(const Expression& test) {
    const Row* row = row_of(test);
    if (row == nullptr || !row->values.contains(test.component)) {
        return false;
    }
    const Bytes& all = row->values.at(test.component);
    for (std::size_t at = 0; at < all.size(); at += test.field.size()) {
        element_ = &all[at];
        if (decide(test.operands.front())) {
            return true;
        }
    }
    return false;
}

bool Evaluation::is_under(const Expression& test) {
    const Entity root = value(test.operands[1]).handle();
    Entity at = row_.entity;
    // A longer way is a circle.
    for (std::size_t steps = 0; steps < world_.entities.size(); ++steps) {
        at = in_component(test.operands[0], world_.entities.at(at), 0).handle();
        if (!world_.entities.contains(at) || at == root) {
            return world_.entities.contains(at);
        }
    }
    return false;
}

Scalar Evaluation::nearest(const Expression& call) {
    const Expression& vector = call.operands[0];
    const auto arithmetic =
        vector.field.type == FieldType::float32 ? Arithmetic::float32 : Arithmetic::float64;
    const bool has_vector = !read(vector).is_absent();
    Scalar best = number(call.operands[1], arithmetic_of({&call.operands[1]}, arithmetic));
    if (!has_vector || best.is_absent()) {
        return {};
    }
    const Row& own = world_.entities.at(row_.entity);
    Entity found;
    for (const auto& [entity, other] : world_.entities) {
        if (entity == own.entity || !other.values.contains(vector.component)) {
            continue;
        }
        Scalar sum = Scalar::of_real(0);
        for (std::uint32_t i = 0; i < vector.width; ++i) {
            const Scalar gap = operate(Operator::minus, arithmetic,
                                       rounded(in_component(vector, own, i), arithmetic),
                                       rounded(in_component(vector, other, i), arithmetic));
            sum = operate(Operator::plus, arithmetic, sum,
                          operate(Operator::times, arithmetic, gap, gap));
        }
        const Scalar distance = operate(Operator::sqrt, arithmetic, sum, sum);
        if (std::isfinite(distance.real) && (found ? distance < best : distance <= best) &&
            (call.operands.size() < 3 ||
             Evaluation(world_, planned_, other).holds(call.operands[2]))) {
            best = distance;
            found = entity;
        }
    }
    return Scalar::of_handle(found);
}

}  // namespace ecsd::model
