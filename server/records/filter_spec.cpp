#include "records/filter_spec.hpp"

#include <algorithm>

#include "base/protocol_limits.hpp"
#include "types/field.hpp"

namespace ecsd::records {
namespace {

using Test = Condition::Kind;

/// Stands in the place of an operand's type.
constexpr std::uint8_t length_code = 255;
/// Each level of brackets may hold an `any` of `all`s of a `contains`.
constexpr std::size_t max_condition_depth = 4 * max_expression_depth;

void write_condition(ByteWriter& out, const Condition& condition) {
    out.put(condition.kind);
    switch (condition.kind) {
        case Test::has:
        case Test::contains:
            out.put(condition.left.component);
            break;
        case Test::within:
            write_operand(out, condition.left);
            out.put(condition.interval.low);
            out.put(condition.interval.high);
            out.put(std::uint8_t{condition.interval.outside});
            break;
        case Test::compare:
            write_operand(out, condition.left);
            out.put(condition.comparison);
            write_operand(out, condition.right);
            break;
        case Test::text:
            out.put(condition.left.component);
            out.put(condition.comparison);
            out.text(condition.text);
            break;
        case Test::all:
        case Test::any:
            out.count(condition.children.size());
            break;
        case Test::negation:
            break;
    }
    for (const auto& child : condition.children) {
        write_condition(out, child);
    }
}

Comparison read_comparison(ByteReader& in) {
    const auto comparison = in.get<Comparison>();
    switch (comparison) {
        case Comparison::equal:
        case Comparison::not_equal:
        case Comparison::less:
        case Comparison::less_equal:
        case Comparison::greater:
        case Comparison::greater_equal:
            return comparison;
    }
    in.fail();
    return Comparison::equal;
}

Condition read_condition(ByteReader& in, std::size_t depth) {
    Condition condition{.kind = in.get<Test>()};
    std::uint32_t children = 0;
    switch (condition.kind) {
        case Test::has:
        case Test::contains:
            condition.left.component = in.get<ComponentId>();
            children = condition.kind == Test::contains ? 1 : 0;
            break;
        case Test::within:
            condition.left = read_operand(in);
            condition.interval = {in.get<std::uint64_t>(), in.get<std::uint64_t>(), in.flag()};
            break;
        case Test::compare:
            condition.left = read_operand(in);
            condition.comparison = read_comparison(in);
            condition.right = read_operand(in);
            break;
        case Test::text:
            condition.left.component = in.get<ComponentId>();
            condition.comparison = read_comparison(in);
            condition.text = in.text();
            break;
        case Test::all:
        case Test::any:
            children = in.count(1);
            break;
        case Test::negation:
            children = 1;
            break;
        default:
            in.fail();
    }
    if (depth > max_condition_depth) {
        in.fail();
    }
    for (; children > 0 && in.ok(); --children) {
        condition.children.push_back(read_condition(in, depth + 1));
    }
    return condition;
}

bool is_of_kind(const Catalog& catalog, ComponentId id, ComponentKind kind) {
    return catalog.contains(id) && catalog[id].kind == kind;
}

bool lies_within(const Operand& operand, std::uint32_t bytes) {
    return !operand.is_length && is_primitive(operand.type) &&
           std::uint64_t{operand.offset} + Field{.type = operand.type}.element_size() <= bytes;
}

/// `collection` is set within a `contains`.
bool condition_fits(const Catalog& catalog, const Condition& condition,
                    const Component* collection) {
    const auto operand_fits = [&](const Operand& operand) {
        if (collection != nullptr) {
            return lies_within(operand, collection->element.size());
        }
        return operand.is_length ? is_of_kind(catalog, operand.component, ComponentKind::collection)
                                 : is_struct_field(catalog, operand);
    };
    const auto id = condition.left.component;
    switch (condition.kind) {
        case Test::has:
            return collection == nullptr && catalog.stores(id);
        case Test::within:
            return operand_fits(condition.left);
        case Test::compare:
            return operand_fits(condition.left) && operand_fits(condition.right);
        case Test::text:
            return collection == nullptr && is_of_kind(catalog, id, ComponentKind::text);
        case Test::contains:
            return collection == nullptr && is_of_kind(catalog, id, ComponentKind::collection) &&
                   condition_fits(catalog, condition.children.front(), &catalog[id]);
        case Test::all:
        case Test::any:
        case Test::negation:
            return std::ranges::all_of(condition.children, [&](const Condition& child) {
                return condition_fits(catalog, child, collection);
            });
    }
    return false;
}

}  // namespace

world::Filter FilterSpec::in(const world::World& world) const {
    world::Filter filter(world);
    for (const auto component : all_of) {
        filter.require(component);
    }
    for (const auto component : none_of) {
        filter.exclude(component);
    }
    if (condition) {
        filter.set_condition(*condition);
    }
    return filter;
}

void FilterSpec::write(ByteWriter& out) const {
    for (const auto* list : {&all_of, &none_of}) {
        out.count(list->size());
        for (const auto component : *list) {
            out.put(component);
        }
    }
    out.put(std::uint8_t{condition.has_value()});
    if (condition) {
        write_condition(out, *condition);
        out.text(text);
    }
}

FilterSpec FilterSpec::read(ByteReader& in) {
    FilterSpec spec;
    for (auto* list : {&spec.all_of, &spec.none_of}) {
        for (auto count = in.count(sizeof(ComponentId)); count > 0; --count) {
            list->push_back(in.get<ComponentId>());
        }
    }
    if (in.flag()) {
        spec.condition = read_condition(in, 0);
        spec.text = in.text();
    }
    return spec;
}

bool FilterSpec::fits(const Catalog& catalog) const {
    const auto is_stored = [&](ComponentId id) { return catalog.stores(id); };
    return std::ranges::all_of(all_of, is_stored) && std::ranges::all_of(none_of, is_stored) &&
           (!condition || condition_fits(catalog, *condition, nullptr));
}

void write_operand(ByteWriter& out, const Operand& operand) {
    out.put(operand.component);
    out.put(operand.offset);
    out.put(operand.is_length ? length_code : static_cast<std::uint8_t>(operand.type));
}

Operand read_operand(ByteReader& in) {
    Operand operand{in.get<ComponentId>(), in.get<std::uint32_t>()};
    const auto code = in.get<std::uint8_t>();
    operand.is_length = code == length_code;
    operand.type = operand.is_length ? FieldType::uint32 : FieldType{code};
    return operand;
}

bool is_struct_field(const Catalog& catalog, const Operand& operand) {
    return is_of_kind(catalog, operand.component, ComponentKind::value) &&
           lies_within(operand, catalog[operand.component].size());
}

}  // namespace ecsd::records
