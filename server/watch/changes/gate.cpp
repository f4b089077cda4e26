#include "watch/changes/gate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <string_view>

#include "query/planner/index_ranks.hpp"
#include "query/planner/patterns.hpp"

namespace ecsd::watch {
namespace {

using query::Comparison;
using query::Node;
using query::Nodes;
using query::Op;
using world::IndexKey;

double number_at(const Probe::Part& part, const std::byte* cell) {
    return static_cast<double>(load_exact(part.type, cell + part.offset));
}

/// The squares at the edges reach to infinity. NaN is in one of them.
std::int32_t square_of(double place, int scale) {
    const double steps = std::floor(std::ldexp(place, -scale));
    return steps < INT32_MAX ? static_cast<std::int32_t>(std::max<double>(steps, INT32_MIN))
                             : INT32_MAX;
}

std::uint64_t square_key(std::int64_t first, std::int64_t second) {
    return static_cast<std::uint64_t>(first) << 32U | static_cast<std::uint32_t>(second);
}

std::uint64_t text_key(std::string_view text) {
    return std::hash<std::string_view>{}(text);
}

// The squares are at least as wide as the box, so it touches at most four.
Gate of_region(const query::IndexPlan::Region& region, const Catalog& catalog) {
    Gate gate{{Probe::Kind::square, region.component}};
    const auto& axes = catalog.rules(region.component).axes;
    double widest = 1.0 / 1024;
    for (std::size_t axis = 0, taken = 0; taken < 2; ++axis) {
        if (region.is_closed(axis)) {
            gate.probe.parts.at(taken) = {axes[axis].type, axes[axis].offset};
            gate.ball.centre.at(taken) = region.ball.centre.at(axis);
            gate.box.low.at(taken) = region.box.low.at(axis);
            gate.box.high.at(taken++) = region.box.high.at(axis);
            widest = std::max(widest, region.box.high.at(axis) - region.box.low.at(axis));
        }
    }
    gate.ball.radius = region.ball.radius;
    const int scale = gate.probe.scale = std::ilogb(widest) + 1;
    const auto& [low, high] = gate.box;
    if (low[0] > high[0] || low[1] > high[1]) {
        return gate;
    }
    for (std::int64_t x = square_of(low[0], scale); x <= square_of(high[0], scale); ++x) {
        for (std::int64_t y = square_of(low[1], scale); y <= square_of(high[1], scale); ++y) {
            gate.keys.push_back(square_key(x, y));
        }
    }
    return gate;
}

Gate for_field(const Node& field) {
    return {{field.source == query::Source::text ? Probe::Kind::text : Probe::Kind::field,
             field.component,
             {{{field.stored, field.offset}}}}};
}

/// For a `within`. False unless it asks for one value that has a key, or for none.
bool add_key(Gate& gate, const Node& within) {
    const auto key_of = [&](const std::uint64_t& bits) {
        return IndexKey::of(within.stored, reinterpret_cast<const std::byte*>(&bits));
    };
    const auto low = key_of(within.bits[0]);
    const auto high = key_of(within.bits[1]);
    if (within.comparison != Comparison::equal || !low || !high || *low < *high) {
        return false;
    }
    if (*low == *high) {
        gate.keys.push_back(low->bits);
    }
    return true;
}

/// For one value that the field is to equal. False if that has no key.
bool add_key(Gate& gate, const Node& field, const query::Values& value) {
    if (!value.has(0)) {
        return true;
    }
    if (field.type == query::Type::text) {
        gate.keys.push_back(text_key(value.at<std::string_view>(0)));
        return true;
    }
    if (field.type == query::Type::handle) {
        const auto handle = expressions::handle_from(value.at<std::int64_t>(0));
        gate.keys.push_back(IndexKey::of(handle).bits);
        return static_cast<bool>(handle);
    }
    const auto within =
        expressions::is_number(field.type)
            ? query::as_interval(field, Comparison::equal, query::exact_in(value.lane, value.data))
            : std::nullopt;
    return within && add_key(gate, *within);
}

std::optional<Gate> of_list(const Node& field, const expressions::ValueSet& list) {
    if (list.numbers.size() + list.texts.size() > Gate::most_keys) {
        return std::nullopt;
    }
    Gate gate = for_field(field);
    for (const std::string& text : list.texts) {
        gate.keys.push_back(text_key(text));
    }
    for (const query::Bits& bits : list.numbers) {
        if (!add_key(gate, field, query::Values::of_constants(field.type, &bits, 1, 1, true))) {
            return std::nullopt;
        }
    }
    return gate;
}

std::optional<Gate> of_under(const query::Setting& setting, Nodes test) {
    const Nodes top = test.first(test.size() - 1);
    const auto* index = query::is_same_for_all(top)
                            ? query::ordered_index_for(setting.world, test.back())
                            : nullptr;
    if (index == nullptr) {
        return std::nullopt;
    }
    const query::Values value = query::shared_value(setting, top);
    const Entity root =
        value.has(0) ? expressions::handle_from(value.at<std::int64_t>(0)) : Entity{};
    const auto below = query::slots_under(setting, *index, root, Gate::most_keys - 1);
    if (!below) {
        return std::nullopt;
    }
    Gate gate = for_field(test.back());
    gate.family.push_back(root);
    for (const auto slot : *below) {
        gate.family.push_back(setting.world.entities().handle_at(slot));
    }
    for (const Entity member : gate.family) {
        gate.keys.push_back(IndexKey::of(member).bits);
    }
    return gate;
}

std::optional<Gate> of_test(const query::Setting& setting, Nodes test) {
    const Node& root = test.back();
    if (root.op == Op::under) {
        return of_under(setting, test);
    }
    if (root.op == Op::within && root.arity == 0 && root.source == query::Source::field) {
        Gate gate = for_field(root);
        return add_key(gate, root) ? std::optional{std::move(gate)} : std::nullopt;
    }
    if (const Node* field =
            root.op == Op::one_of ? query::lone_field(test.first(test.size() - 1)) : nullptr) {
        return of_list(*field, root.get<expressions::ValueSet>());
    }
    const auto limit = query::Limit::of(test);
    if (const Node* field = limit && limit->comparison == Comparison::equal
                                ? query::lone_field(limit->subject)
                                : nullptr) {
        Gate gate = for_field(*field);
        if (add_key(gate, *field, query::shared_value(setting, limit->bound))) {
            return gate;
        }
    }
    return std::nullopt;
}

/// Roughly, how many values the field has. Lower lets fewer entities through.
int coarseness(const Probe& probe) {
    const FieldType type = probe.parts[0].type;
    return type == FieldType::handle || probe.kind == Probe::Kind::text
               ? 0
               : 9 - static_cast<int>(Field{.type = type}.size());
}

}  // namespace

std::optional<std::uint64_t> Probe::key_of(const world::World& world,
                                           std::uint32_t slot) const noexcept {
    const std::byte* cell =
        world.catalog().contains(component) ? world.cell(slot, component) : nullptr;
    if (cell == nullptr) {
        return std::nullopt;
    }
    switch (kind) {
        case Kind::text:
            return text_key(world.text_in(cell, component));
        case Kind::square:
            return square_key(square_of(number_at(parts[0], cell), scale),
                              square_of(number_at(parts[1], cell), scale));
        case Kind::field:
            break;
    }
    const auto key = IndexKey::of(parts[0].type, cell + parts[0].offset);
    return key ? std::optional{key->bits} : std::nullopt;
}

std::optional<Gate> Gate::of(const query::Filter& filter, const query::Search& search) {
    std::optional<Gate> best;
    if (const auto* region = search.region()) {
        best = of_region(*region, search.setting().world.catalog());
    } else {
        for (const Nodes test : filter.tests()) {
            if (auto gate = of_test(search.setting(), test);
                gate && (!best || coarseness(gate->probe) < coarseness(best->probe))) {
                best = std::move(gate);
            }
        }
    }
    if (best) {
        std::ranges::sort(best->keys);
        best->keys.erase(std::ranges::unique(best->keys).begin(), best->keys.end());
    }
    return best;
}

bool Gate::lets_through(const world::World& world, std::uint32_t slot) const noexcept {
    if (probe.kind != Probe::Kind::square) {
        return true;
    }
    std::array<double, 2> gaps{};
    for (std::size_t part = 0; part < gaps.size(); ++part) {
        const double place = number_at(probe.parts.at(part), world.cell(slot, probe.component));
        if (std::isnan(place) || place < box.low.at(part) || place > box.high.at(part)) {
            return false;
        }
        gaps.at(part) = place - ball.centre.at(part).value_or(place);
    }
    return std::hypot(gaps[0], gaps[1]) <= ball.radius;
}

}  // namespace ecsd::watch
