#pragma once

#include <cstdint>

#include <ecsd/small_list.hpp>

#include "query/vocabulary.hpp"

namespace ecsd::query {

/// How to find the entities that meet a condition. The condition is cut apart at each outer `and`.
/// What the parts say about components picks whole archetypes, and the rest are tested row by row.
struct FilterPlan {
    /// One tree of the condition.
    struct Test {
        std::uint32_t begin;
        std::uint32_t size;
        std::uint64_t cost;

        Nodes in(Nodes condition) const { return condition.subspan(begin, size); }
    };

    ComponentList required;
    ComponentList excluded;
    /// The cheapest first, so that the others look at fewer rows.
    SmallList<Test, 4> tests;

    static FilterPlan of(Nodes condition);
};

}  // namespace ecsd::query
