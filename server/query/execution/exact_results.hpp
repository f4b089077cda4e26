#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <ecsd/entity.hpp>

#include "query/kernels/kernels.hpp"
#include "query/vocabulary.hpp"
#include "types/field.hpp"
#include "types/rules.hpp"
#include "world/world.hpp"

// An update's results before they are cut to fit their fields, which is how bounds judge them.
namespace ecsd::query {

/// A result that is out of its field's bounds, and that the field cannot hold as it is. So what is
/// stored may not show it.
struct CutResult {
    const Rule* rule;
    Entity entity;
    Exact exact;
};

inline std::uint32_t number_size(FieldType type) {
    return visit_number(type, [](auto number) { return std::uint32_t{sizeof number}; });
}

constexpr Lane widest_lane(Type type) {
    return type == Type::integer   ? Lane::int128
           : type == Type::float32 ? Lane::float32
                                   : Lane::float64;
}

/// Null unless this number of a field is an integer with bounds.
inline const Rule* integer_bounds(const world::World& world, const Node& field, std::size_t part) {
    if (!is_integer(field.stored)) {
        return nullptr;
    }
    const auto offset = field.offset + part * number_size(field.stored);
    const Rule* rule =
        world.catalog().rules(field.component).at(static_cast<std::uint32_t>(offset));
    return rule != nullptr && rule->is_bounded() ? rule : nullptr;
}

inline bool is_cut(const Rule& rule, Exact exact) {
    return !rule.allows(exact) && visit_number(rule.field.type, [&]<class T>(T) {
        return exact != std::trunc(exact) || exact < std::numeric_limits<T>::lowest() ||
               exact > std::numeric_limits<T>::max();
    });
}

}  // namespace ecsd::query
