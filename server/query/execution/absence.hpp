#pragma once

#include <ecsd/entity.hpp>

#include "query/execution/batch.hpp"
#include "query/vocabulary.hpp"

namespace ecsd::query {

/// Why a value is absent.
struct Absence {
    /// The read that found nothing.
    const Node* node = nullptr;
    /// The entity that it looked at, which may be null or stale.
    Entity entity;

    /// `row` is a batch of one, for which the tree's value is absent.
    static Absence of(const Setting& setting, Nodes tree, const Batch& row);
};

}  // namespace ecsd::query
