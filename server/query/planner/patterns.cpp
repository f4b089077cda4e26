#include "query/planner/patterns.hpp"

#include <algorithm>
#include <cmath>

#include "query/execution/evaluator.hpp"
#include "query/planner/needs.hpp"

namespace ecsd::query {
namespace {

/// One of the entity's own numbers. `read` is null for any other.
struct OwnNumber {
    const Node* read;
    std::uint32_t offset;
};

/// The numbers of a vector such as `Position` or `(Position.x, Position.z)`.
SmallList<OwnNumber, 4> own_numbers(Nodes vector) {
    SmallList<OwnNumber, 4> numbers;
    if (vector.back().op == Op::vector) {
        for (const Nodes part : expressions::operands_of(vector)) {
            numbers.push_back({lone_field(part), part.back().offset});
        }
    } else if (const Node* read = lone_field(vector)) {
        for (std::uint32_t part = 0; part < read->width; ++part) {
            numbers.push_back({read, read->offset + part * Field{.type = read->stored}.size()});
        }
    }
    return numbers;
}

}  // namespace

bool is_same_for_all(Nodes tree) {
    return std::ranges::none_of(tree, [](const Node& node) {
        return node.op == Op::per_target || node.op == Op::under || node.op == Op::candidates ||
               (node.looks_at_entity() && node.arity == 0);
    });
}

Values shared_value(const Setting& setting, Nodes tree) {
    setting.work.spend(cost_of(tree));
    return evaluate(setting, tree, {.count = 1});
}

const Node* lone_field(Nodes tree) {
    const Node& node = tree.back();
    return tree.size() == 1 && node.op == Op::read &&
                   (node.source == Source::field || node.source == Source::text)
               ? &node
               : nullptr;
}

std::optional<Limit> Limit::of(Nodes test) {
    if (test.back().op != Op::compare) {
        return std::nullopt;
    }
    const auto sides = expressions::operands_of(test);
    if (is_same_for_all(sides[1])) {
        return Limit{sides[0], test.back().comparison, sides[1]};
    }
    if (is_same_for_all(sides[0])) {
        return Limit{sides[1], expressions::mirrored(test.back().comparison), sides[0]};
    }
    return std::nullopt;
}

std::optional<Reach> Reach::of(const Setting& setting, Nodes tree) {
    if (tree.size() < 2 || tree.back().op != Op::length ||
        tree[tree.size() - 2].op != Op::subtract) {
        return std::nullopt;
    }
    const auto sides = expressions::operands_of(tree.first(tree.size() - 1));
    const std::size_t own = is_same_for_all(sides[0]) ? 1 : 0;
    const auto numbers = own_numbers(sides[own]);
    const Catalog& catalog = setting.world.catalog();
    const auto* first = std::ranges::find_if(numbers, [&](const OwnNumber& number) {
        return number.read != nullptr && catalog.contains(number.read->component) &&
               !catalog.rules(number.read->component).axes.empty();
    });
    if (first == numbers.end() || !is_same_for_all(sides[1 - own])) {
        return std::nullopt;
    }

    Reach reach;
    reach.component_ = first->read->component;
    const auto& axes = catalog.rules(reach.component_).axes;
    const Values place = shared_value(setting, sides[1 - own]);
    reach.is_absent_ = !place.has(0);
    for (std::size_t part = 0; part < numbers.size(); ++part) {
        const auto& [read, offset] = numbers[part];
        const auto axis = std::ranges::find(axes, offset, &Field::offset);
        const auto at =
            reach.is_absent_ ? 0 : static_cast<double>(exact_in(place.lane, place.part(part)));
        if (read != nullptr && read->component == reach.component_ && axis != axes.end() &&
            std::isfinite(at)) {
            reach.centre_.at(axis - axes.begin()) = at;
        }
    }
    const auto is_given = [](const std::optional<double>& at) { return at.has_value(); };
    return std::ranges::count_if(reach.centre_, is_given) >= 2 ? std::optional{reach}
                                                               : std::nullopt;
}

world::Coordinates Reach::centre() const noexcept {
    return {centre_[0].value_or(0), centre_[1].value_or(0), centre_[2].value_or(0)};
}

Ball Reach::ball(double distance) const noexcept {
    return {centre_, world::padded(distance)};
}

world::Box Reach::box(double distance) const noexcept {
    const double radius = ball(distance).radius;
    const bool is_empty = is_absent_ || !(distance >= 0);
    world::Box box;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
        if (const auto at = centre_.at(axis)) {
            box.low.at(axis) = is_empty ? 1 : *at - radius;
            box.high.at(axis) = is_empty ? 0 : *at + radius;
        }
    }
    return box;
}

}  // namespace ecsd::query
