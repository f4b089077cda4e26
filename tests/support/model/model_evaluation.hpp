#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "support/model/model_expression.hpp"
#include "support/model/model_world.hpp"

namespace ecsd::model {

/// The type in which some numbers are computed together. `field` counts as one more of their
/// fields, if they have none.
Arithmetic arithmetic_of(std::initializer_list<const Expression*> numbers,
                         std::optional<Arithmetic> field = {});

/// Computes expressions for one entity.
class Evaluation {
public:
    /// `row` may be a copy that an update is changing. `place` is its place among the targets.
    Evaluation(const World& world, std::span<const Entity> planned, const Row& row,
               std::size_t place = 0)
        : world_(world), planned_(planned), row_(row), place_(place) {}

    bool holds(const Expression& test);
    /// Of any sort, but not a vector.
    Scalar value(const Expression& expression);
    /// One number of a vector. A single number stands for each.
    Scalar number(const Expression& expression, Arithmetic arithmetic, std::uint32_t part = 0);

    /// For each read that has made a value absent: the entity in which it found nothing.
    Handles dead_ends;

private:
    const Row* row_of(const Expression& look);
    Scalar read(const Expression& look, std::uint32_t part = 0);
    Scalar constant(const Constant& given, Sort sort) const;
    Scalar geometry(const Expression& call, Arithmetic arithmetic, std::uint32_t part);
    bool decide(const Expression& test);
    bool compare(const Expression& comparison);
    bool is_listed(const Expression& one_of);
    bool contains(const Expression& test);
    bool is_under(const Expression& test);
    Scalar nearest(const Expression& call);

    const World& world_;
    std::span<const Entity> planned_;
    const Row& row_;
    std::size_t place_;
    /// The one that `contains` is testing.
    const std::uint8_t* element_ = nullptr;
};

}  // namespace ecsd::model
