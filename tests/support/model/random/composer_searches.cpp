// The parts of Composer that make `under`, `nearest`, and the forms that indexes serve.

#include <array>
#include <utility>

#include "support/model/random/composer.hpp"

namespace ecsd::model {
namespace {

/// The model measures from each entity to every other.
constexpr std::size_t most_entities_for_nearest = 150;

bool is_struct_field(const Expression& read) {
    return read.kind == Expression::Kind::field && read.path.empty();
}

bool is_vector_field(const Expression& read) {
    return is_struct_field(read) && read.width > 1;
}

bool is_single_value(const Expression& read) {
    return read.width == 1 && read.kind != Expression::Kind::size;
}

}  // namespace

std::optional<Expression> Composer::under(int depth) {
    const auto fits = [](const Expression& each) {
        return is_struct_field(each) && each.sort == Sort::handle;
    };
    const auto field = reach_ == Reach::anything && !inside_ ? read(fits, -1) : std::nullopt;
    if (!field) {
        return std::nullopt;
    }
    return call(Kind::under, Sort::truth, "under",
                {*field, random_.one_in(2) ? stored_constant(*field) : like(*field, depth - 1)});
}

std::optional<Expression> Composer::nearest(const std::optional<Expression>& vector, int depth) {
    // Ties go by slot, and a refusal does not say which slots its spawns had.
    if (!vector || inside_ || choose_.planned > 0 ||
        choose_.world.entities.size() > most_entities_for_nearest) {
        return std::nullopt;
    }
    std::vector operands{*vector, number(1, depth - 1, Lists::per_target)};
    if (random_.one_in(2)) {
        const auto targets = std::exchange(targets_, std::nullopt);
        operands.push_back(test(0));
        targets_ = targets;
    }
    auto result = call(Kind::nearest, Sort::handle, "nearest", std::move(operands));
    result.width = 1;
    result.field = {.type = FieldType::handle};
    return result;
}

Terms Composer::neighbours(std::uint32_t id) {
    auto found = nearest(own_read(id, is_vector_field), 1);
    return found ? listed({std::move(*found)}, "k") : Terms{};
}

std::optional<Expression> Composer::own_read(std::uint32_t id, const Fits& fits) {
    auto reads = reads_of(id);
    std::erase_if(reads, [&](const Expression& each) { return !fits(each); });
    if (reads.empty()) {
        return std::nullopt;
    }
    Expression look = random_.pick(reads);
    look.binding = primary;
    return look;
}

Expression Composer::limit(const Expression& subject, Kind kind, Expression bound) {
    static constexpr std::array signs{" == ", " != ", " < ", " <= ", " > ", " >= "};
    Expression node{kind, Sort::truth, {subject, std::move(bound)}};
    if (random_.one_in(6)) {
        std::swap(node.operands[0], node.operands[1]);
    }
    node.text = operand(node.operands[0], sum);
    node.text += signs.at(static_cast<std::size_t>(kind) - static_cast<std::size_t>(Kind::equal));
    node.text += operand(node.operands[1], sum);
    node.binding = compared;
    return node;
}

Expression Composer::both_of(Expression first, Expression second) {
    Expression node{Kind::all, Sort::truth, {std::move(first), std::move(second)}};
    node.text = operand(node.operands[0], both) + " and ";
    node.text += operand(node.operands[1], both);
    node.binding = both;
    return node;
}

Expression Composer::shared_value(const Expression& read) {
    if (read.width == 1 && !random_.one_in(4)) {
        return random_.one_in(3) ? written_constant(read) : stored_constant(read);
    }
    const Entity owner = choose_.owner_of(read.component);
    const Expression handle{.kind = Kind::constant,
                            .sort = Sort::handle,
                            .constants = {{Scalar::of_handle(owner)}},
                            .text = '$' + choose_.new_parameter_name()};
    parameters.emplace_back(handle.text.substr(1), owner);
    Expression look = read;
    look.text = handle.text + "->" + look.text;
    look.through = {handle};
    return look;
}

Expression Composer::distance_from_somewhere(const Expression& vector) {
    std::vector<Expression> parts(vector.width);
    for (Expression& part : parts) {
        part = written_constant({});
    }
    auto place = random_.one_in(2) ? shared_value(vector)
                                   : call(Kind::vector, Sort::number, "", std::move(parts));
    place.width = vector.width;
    auto result = call(Kind::distance, Sort::number, "distance", {vector, place});
    result.width = 1;
    return result;
}

Expression Composer::served_field_test(const Expression& read) {
    if (random_.one_in(5)) {
        return membership(read);
    }
    if (read.sort == Sort::handle) {
        return random_.one_in(2)
                   ? limit(read, Kind::equal, shared_value(read))
                   : call(Kind::under, Sort::truth, "under", {read, shared_value(read)});
    }
    if (read.sort == Sort::text && random_.one_in(3)) {
        return call(Kind::starts_with, Sort::truth, "starts_with", {read, shared_value(read)});
    }
    const auto kind = random_.pick(std::array{Kind::equal, Kind::equal, Kind::not_equal, Kind::less,
                                              Kind::at_most, Kind::greater, Kind::at_least});
    return limit(read, kind, shared_value(read));
}

Expression Composer::served_test(std::uint32_t id) {
    favour(id);
    const Component& component = choose_.components[id];
    Expression found{.kind = Kind::contains, .sort = Sort::truth, .component = id};
    if (component.kind == ComponentKind::collection) {
        const Expression element = reads_of_element(id).front();
        const Expression wanted = written_constant(element);
        found.field = component.element;
        found.text = component_name(id) + " contains " + wanted.text;
        found.binding = compared;
        found.operands = {{Kind::equal, Sort::truth, {element, wanted}}};
    } else if (const auto vector = own_read(id, is_vector_field); vector && random_.one_in(2)) {
        const auto distance = distance_from_somewhere(*vector);
        const auto kind = random_.one_in(2) ? Kind::less : Kind::at_most;
        found = limit(distance, kind, written_constant({}));
    } else if (vector && random_.one_in(2)) {
        const auto side = [&](std::uint32_t part) {
            const auto axis = own_read(id, [&](const Expression& each) {
                return each.width == 1 &&
                       each.field.offset == vector->field.offset + part * vector->field.size();
            });
            auto low = limit(*axis, Kind::at_least, shared_value(*axis));
            return both_of(std::move(low), limit(*axis, Kind::at_most, shared_value(*axis)));
        };
        auto first = side(0);
        found = both_of(std::move(first), side(vector->width - 1));
    } else {
        const Expression read = *own_read(id, is_single_value);
        found = served_field_test(read);
        if (random_.one_in(4)) {
            found = both_of(found, served_field_test(read));
        }
    }
    return random_.one_in(4) ? both_of(std::move(found), test(1)) : found;
}

Terms Composer::served_order(std::uint32_t id) {
    const auto vector = own_read(id, is_vector_field);
    const auto first = vector && random_.one_in(2) ? std::optional{distance_from_somewhere(*vector)}
                                                   : own_read(id, is_single_value);
    Terms terms = !first || random_.one_in(4) ? order() : Terms{};
    if (first) {
        const bool descends = random_.one_in(3);
        terms.text.insert(
            0, first->text + (descends ? " desc" : "") + (terms.text.empty() ? "" : ", "));
        terms.meaning.insert(terms.meaning.begin(), Term{*first, descends});
    }
    terms.parameters = parameters;
    return terms;
}

}  // namespace ecsd::model
