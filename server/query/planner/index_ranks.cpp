#include "query/planner/index_ranks.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "expressions/typing/intervals.hpp"

namespace ecsd::query {

using world::IndexKey;
using world::OrderedIndex;
using world::Ranks;

std::optional<Node> as_interval(const Node& field, Comparison comparison, Exact bound) {
    Node within = field;
    within.op = Op::within;
    within.stored = is_float(field.stored) ? FieldType::float64 : field.stored;
    if (std::isnan(bound) || (is_float(field.stored) && bound != static_cast<double>(bound))) {
        return std::nullopt;
    }
    expressions::set_interval(within, comparison, bound);
    return within;
}

std::optional<Ranks> ranks_within(const OrderedIndex& index, const Node& within) {
    const auto key_of = [&](const std::uint64_t& bits) {
        return IndexKey::of(within.stored, reinterpret_cast<const std::byte*>(&bits));
    };
    const auto low = key_of(within.bits[0]);
    const auto high = key_of(within.bits[1]);
    if (within.comparison == Comparison::not_equal || !low || !high) {
        return std::nullopt;
    }
    if (*low >= *high) {
        return *low == *high ? index.find(*low) : Ranks{};
    }
    return Ranks{index.lower_bound(*low), index.upper_bound(*high)};
}

std::optional<Ranks> ranks_compared(const OrderedIndex& index, Comparison comparison,
                                    Entity handle) {
    return comparison == Comparison::equal && handle
               ? std::optional{index.find(IndexKey::of(handle))}
               : std::nullopt;
}

std::optional<Ranks> ranks_compared(const OrderedIndex& index, Comparison comparison,
                                    std::string_view text) {
    const auto key = IndexKey::of(index.rule(), text);
    if (!key || (comparison != Comparison::equal && !index.rule().is_ordered)) {
        return std::nullopt;
    }
    const Ranks equal = index.find(*key);
    switch (comparison) {
        case Comparison::equal:
            return equal;
        case Comparison::less:
            return Ranks{0, equal.begin};
        case Comparison::less_equal:
            return Ranks{0, equal.end};
        case Comparison::greater:
            return Ranks{equal.end, index.size()};
        case Comparison::greater_equal:
            return Ranks{equal.begin, index.size()};
        case Comparison::not_equal:
            break;
    }
    return std::nullopt;
}

std::optional<Ranks> ranks_starting_with(const OrderedIndex& index, std::string_view prefix) {
    if (!index.rule().is_ordered) {
        return std::nullopt;
    }
    // No byte of UTF-8 is as great.
    const std::string beyond = std::string(prefix) + '\xFF';
    return Ranks{index.lower_bound(*IndexKey::of(index.rule(), prefix)),
                 index.lower_bound(*IndexKey::of(index.rule(), beyond))};
}

}  // namespace ecsd::query
