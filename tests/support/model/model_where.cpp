#include "support/model/model_where.hpp"

#include <algorithm>
#include <optional>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

std::optional<long double> read(const Where::Leaf& leaf, const Values& values) {
    const auto found = values.find(leaf.component);
    if (found == values.end()) {
        return std::nullopt;
    }
    if (leaf.is_length) {
        const std::size_t length = found->second.size() / leaf.field.size();
        return static_cast<long double>(length);
    }
    const auto* bytes = &found->second.at(leaf.field.offset);
    if (leaf.field.type == FieldType::handle) {
        return number_of(load<Entity>(bytes));
    }
    return visit_number(leaf.field.type,
                        [&]<class T>(T) { return static_cast<long double>(load<T>(bytes)); });
}

bool related(std::optional<long double> left, Where::Relation relation,
             std::optional<long double> right) {
    if (!left || !right) {
        return false;
    }
    switch (relation) {
        case Where::Relation::equal:
            return *left == *right;
        case Where::Relation::not_equal:
            return *left != *right;
        case Where::Relation::less:
            return *left < *right;
        case Where::Relation::at_most:
            return *left <= *right;
        case Where::Relation::greater:
            return *left > *right;
        case Where::Relation::at_least:
            break;
    }
    return *left >= *right;
}

bool holds_for_an_element(const Where& where, const Bytes& all, const EntitiesByName& names) {
    const auto size = where.left.field.size();
    for (auto at = all.begin(); at != all.end(); at += size) {
        if (holds(where.children.front(), {{where.left.component, {at, at + size}}}, names)) {
            return true;
        }
    }
    return false;
}

}  // namespace

long double number_of(Entity entity) {
    return static_cast<long double>(std::uint64_t{entity.slot} << 32U | entity.generation);
}

bool names_resolve(const Where& where, const EntitiesByName& names) {
    return (where.name.empty() || names.contains(where.name)) &&
           std::ranges::all_of(where.children,
                               [&](const Where& child) { return names_resolve(child, names); });
}

bool holds(const Where& where, const Values& values, const EntitiesByName& names) {
    const auto child_holds = [&](const Where& child) { return holds(child, values, names); };
    switch (where.kind) {
        case Where::Kind::has:
            return values.contains(where.left.component);
        case Where::Kind::constant:
            return related(read(where.left, values), where.relation,
                           where.name.empty() ? where.number : number_of(names.at(where.name)));
        case Where::Kind::fields:
            return related(read(where.left, values), where.relation, read(where.right, values));
        case Where::Kind::text:
            return values.contains(where.left.component) &&
                   (values.at(where.left.component) == where.text) ==
                       (where.relation == Where::Relation::equal);
        case Where::Kind::contains:
            return values.contains(where.left.component) &&
                   holds_for_an_element(where, values.at(where.left.component), names);
        case Where::Kind::all:
            return std::ranges::all_of(where.children, child_holds);
        case Where::Kind::any:
            return std::ranges::any_of(where.children, child_holds);
        case Where::Kind::negation:
            break;
    }
    return !child_holds(where.children.front());
}

}  // namespace ecsd::model
