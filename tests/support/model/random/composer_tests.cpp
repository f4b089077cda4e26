// The parts of Composer that make what is true or false.

#include <array>
#include <utility>

#include "support/model/random/composer.hpp"

namespace ecsd::model {
namespace {

/// A field cannot be compared with it.
bool is_lone_nan(const Expression& side) {
    return side.kind == Expression::Kind::constant && side.constants.front().value.is_nan();
}

}  // namespace

Expression Composer::test(int depth) {
    if (depth <= 0 || random_.one_in(2)) {
        return simple_test(depth);
    }
    if (random_.one_in(10)) {
        auto first = test(depth - 1);
        return choice(std::move(first), test(depth - 1), depth);
    }
    Expression node{random_.pick(std::array{Kind::all, Kind::any, Kind::negation}), Sort::truth};
    if (node.kind == Kind::negation) {
        node.binding = negated;
        node.text = random_.pick(std::array{"not ", "NOT ", "!"});
        node.text += operand(node.operands.emplace_back(test(depth - 1)), negated);
        return node;
    }
    node.binding = node.kind == Kind::all ? both : either;
    for (int left = 2 + random_.below(2); left > 0; --left) {
        node.text += operand(node.operands.emplace_back(test(depth - 1)), node.binding);
        if (left > 1) {
            node.text += random_.pick(node.kind == Kind::all ? std::array{" and ", " And ", "&&"}
                                                             : std::array{" or ", " OR ", "||"});
        }
    }
    return node;
}

Expression Composer::simple_test(int depth) {
    const auto of_sort = [&](Sort sort) {
        return read([&](const Expression& each) { return each.sort == sort; }, depth);
    };
    std::optional<Expression> found;
    switch (random_.below(14)) {
        case 0:
        case 1:
            return presence(choose_.component_id(), depth);
        case 2:
        case 3:
            return membership(subject(depth));
        case 4:
        case 5:
            found = inside_ ? std::nullopt : element_test(depth);
            break;
        case 6:
            found = random_.one_in(8) ? constant_like({.sort = Sort::truth}) : of_sort(Sort::truth);
            break;
        case 7:
            if (const auto text = of_sort(Sort::text)) {
                found = call(Kind::starts_with, Sort::truth, "starts_with",
                             {*text, like(*text, depth - 1)});
            }
            break;
        case 8:
            if (reach_ == Reach::anything) {
                const Expression handle{.sort = Sort::handle, .field = {.type = FieldType::handle}};
                found = call(Kind::alive, Sort::truth, "alive", {like(handle, depth)});
            }
            break;
        case 9:
            found = under(depth);
            break;
        default:
            break;
    }
    return found ? std::move(*found) : comparison(depth);
}

Expression Composer::comparison(int depth) {
    static constexpr std::array signs{" == ", " != ", " < ", "<=", ">", " >= ", "=", "<>"};
    Expression left = subject(depth);
    while (is_lone_nan(left)) {
        left = subject(depth);
    }
    Expression right = random_.one_in(2) ? constant_like(left) : like(left, depth);
    if (is_lone_nan(right)) {
        right = left;
    }
    if (random_.one_in(4)) {
        std::swap(left, right);
    }
    // A refusal does not say which handles its spawns had, so the model cannot order those.
    const bool has_order = left.sort != Sort::handle || choose_.planned == 0;
    const auto sign = random_.below(has_order ? signs.size() : 2);
    Expression node{static_cast<Kind>(static_cast<std::size_t>(Kind::equal) + sign % 6),
                    Sort::truth};
    node.text = operand(left, sum) + signs.at(sign);
    node.text += operand(right, sum);
    node.binding = compared;
    node.operands = {std::move(left), std::move(right)};
    return node;
}

Expression Composer::membership(Expression subject) {
    Expression node{Kind::one_of, Sort::truth, {std::move(subject)}};
    const Expression& wanted = node.operands.front();
    std::string list;
    const int count = random_.below(4);
    for (int i = 0; i < count; ++i) {
        const auto length = random_.one_in(3) ? std::nullopt : std::optional{random_.below(6UL)};
        const auto item = random_.one_in(3)   ? stored_constant(wanted)
                          : random_.one_in(2) ? written_constant(wanted)
                                              : parameter_like(wanted, length);
        node.constants.insert(node.constants.end(), item.constants.begin(), item.constants.end());
        list += (i > 0 ? ", " : "") + item.text;
    }
    const bool is_bare = count == 1 && list.front() == '$';
    node.text = operand(wanted, sum) + " in " + (is_bare ? list : '(' + list + ')');
    node.binding = compared;
    return node;
}

std::optional<Expression> Composer::element_test(int depth) {
    std::uint32_t id = choose_.component_id();
    for (int tries = 0; choose_.components[id].kind != ComponentKind::collection; ++tries) {
        if (tries == 10) {
            return std::nullopt;
        }
        id = choose_.component_id();
    }
    Expression node = presence(id, depth);
    node.kind = Kind::contains;
    node.field = choose_.components[id].element;
    node.binding = compared;
    const auto targets = std::exchange(targets_, std::nullopt);
    if (node.field.structure && random_.one_in(2)) {
        inside_ = id;
        node.text += " contains (" + node.operands.emplace_back(test(depth - 1)).text + ')';
        inside_.reset();
    } else {
        const auto elements = reads_of_element(id);
        const Expression& element = random_.pick(elements);
        // Any `contains` within the value would be refused.
        auto wanted = like(element, 0);
        wanted = is_lone_nan(wanted) ? written_constant(element) : wanted;
        node.text += node.field.structure ? ".items." + element.text
                     : random_.one_in(2)  ? ".items"
                                          : "";
        node.text += " contains " + operand(wanted, sum);
        node.operands = {{Kind::equal, Sort::truth, {element, wanted}}};
    }
    targets_ = targets;
    return node;
}

Expression Composer::presence(std::uint32_t id, int depth) {
    Expression has{.kind = Kind::has, .sort = Sort::truth, .component = id, .binding = primary};
    has.text = component_name(id);
    return perhaps_elsewhere(std::move(has), depth);
}

}  // namespace ecsd::model
