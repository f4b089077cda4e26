// The parts of Composer that make numbers and vectors.

#include <algorithm>
#include <array>
#include <utility>

#include "support/model/random/composer.hpp"

namespace ecsd::model {

Expression Composer::number(std::uint32_t width, int depth, Lists lists) {
    if (depth <= 0 || random_.one_in(5)) {
        return plain_number(width, depth, lists);
    }
    if (reach_ == Reach::plain_arithmetic || !random_.one_in(3)) {
        return operation(width, depth, lists);
    }
    if (random_.one_in(2)) {
        auto first = number(width, depth - 1, lists);
        const bool is_spread = width > 1 && random_.one_in(4);
        return choice(std::move(first),
                      number(is_spread ? 1 : width, depth - 1, is_spread ? Lists::unclear : lists),
                      depth);
    }
    return width == 1 ? geometry(depth)
                      : call(Kind::normalize, Sort::number, "normalize",
                             {number(width, depth - 1, Lists::vector)});
}

// A read or a constant, or else a vector that is made of those.
Expression Composer::plain_number(std::uint32_t width, int depth, Lists lists) {
    const auto fits = [&](const Expression& each) {
        return each.sort == Sort::number && each.width == width;
    };
    const bool wants_read = !random_.one_in(3) || (width > 1 && reach_ == Reach::plain_arithmetic);
    if (auto found = wants_read ? read(fits, depth) : std::nullopt) {
        return std::move(*found);
    }
    if (width == 1) {
        return constant_like({}, lists);
    }
    Expression vector;
    if (targets_ && random_.one_in(2)) {
        vector = parameter_like({}, *targets_ * width);
        vector.kind = Kind::per_target;
        parameters.back().width = width;
    } else if (lists == Lists::vector && random_.one_in(2)) {
        vector = parameter_like({}, width);
    } else {
        std::vector<Expression> parts(width);
        std::ranges::generate(parts, [&] { return number(1, depth - 1, Lists::per_target); });
        vector = call(Kind::vector, Sort::number, "", std::move(parts));
    }
    vector.width = width;
    return vector;
}

Expression Composer::operation(std::uint32_t width, int depth, Lists lists) {
    const auto same = [&] { return number(width, depth - 1, lists); };
    const auto spread = [&] {
        return width == 1 || random_.one_in(2) ? same() : number(1, depth - 1, Lists::unclear);
    };
    if (random_.one_in(12)) {
        return call(Kind::clamp, Sort::number, "clamp", {same(), spread(), spread()});
    }
    const auto how = static_cast<Operator>(random_.below(random_.one_in(2) ? 4 : 12));
    if (how >= Operator::negative) {
        return operated(how, {same()});
    }
    if (how == Operator::plus || how == Operator::minus) {
        return operated(how, {same(), same()});
    }
    if (width == 1 || how >= Operator::min) {
        return operated(how, {same(), spread()});
    }
    if (random_.one_in(2)) {
        return operated(how, {same(), number(1, depth - 1, Lists::per_target)});
    }
    lists = Lists::unclear;
    return operated(how, {spread(), same()});
}

Expression Composer::operated(Operator how, std::vector<Expression> operands) {
    static constexpr std::array names{"+", "-",   "*",     "/",    "min",   "MAX",
                                      "-", "abs", "floor", "ceil", "Round", "sqrt"};
    const char* name = names.at(static_cast<std::size_t>(how));
    auto result = call(Kind::operation, Sort::number, name, std::move(operands));
    result.how = how;
    if (how == Operator::negative) {
        result.binding = factor;
        result.text = name + operand(result.operands[0], factor);
    } else if (how <= Operator::over) {
        result.binding = how <= Operator::minus ? sum : product;
        result.text = operand(result.operands[0], result.binding);
        result.text += random_.one_in(2) ? " " : "";
        result.text += name;
        result.text += random_.pick(std::array{"", " ", " ", "\n"});
        result.text += operand(result.operands[1], result.binding + 1);
    }
    return result;
}

Expression Composer::geometry(int depth) {
    const auto width = 2 + random_.below(3U);
    const auto vector = [&] { return number(width, depth - 1, Lists::vector); };
    auto result = random_.one_in(3) ? call(Kind::length, Sort::number, "length", {vector()})
                  : random_.one_in(2)
                      ? call(Kind::dot, Sort::number, "dot", {vector(), vector()})
                      : call(Kind::distance, Sort::number, "distance", {vector(), vector()});
    result.width = 1;
    return result;
}

}  // namespace ecsd::model
