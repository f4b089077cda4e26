#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/block_pool.hpp"
#include "query/filter.hpp"
#include "support/catch.hpp"
#include "support/model/model_components.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::world {

/// A world with a component of each kind. Those with values hold one `std::uint64_t`.
struct TestWorld {
    static constexpr ComponentId number{0};
    static constexpr ComponentId mark{1};
    static constexpr ComponentId sparse_number{2};
    static constexpr ComponentId sparse_mark{3};

    explicit TestWorld(std::size_t max_idle_bytes = 0) : memory(max_idle_bytes) {
        const std::vector<Field> fields{{"n", FieldType::uint64}};
        commit([&](Transaction& transaction) {
            transaction.define(model::value("Number", fields)).value();
            transaction.define(model::tag("Mark")).value();
            transaction.define(model::value("SparseNumber", fields, true)).value();
            transaction.define(model::tag("SparseMark", true)).value();
        });
    }

    template <class Change>
    void commit(Change change) {
        Transaction transaction(world, limits);
        change(transaction);
        transaction.commit();
    }

    std::vector<Entity> next_handles(std::size_t count) const {
        std::vector<Entity> handles(count);
        world.entities().peek(handles);
        return handles;
    }

    std::vector<Entity> spawn(std::size_t count, const std::vector<Values>& values) {
        auto handles = next_handles(count);
        commit([&](Transaction& transaction) { transaction.spawn(handles, values); });
        return handles;
    }

    void despawn(std::span<const Entity> entities) {
        commit([&](Transaction& transaction) { transaction.despawn(entities); });
    }

    std::size_t count_with(ComponentId component) const {
        query::Filter filter(world);
        filter.require(component);
        auto work = Budget::unlimited();
        std::size_t count = 0;
        filter.for_each_run(work, [&](const Run& run) {
            count += run.count;
            return true;
        });
        return count;
    }

    BlockPool memory;
    Limits limits;
    World world{&memory};
};

/// One number for each entity or, if there is only one, for all. They are not copied.
inline Values numbers(ComponentId component, std::span<const std::uint64_t> values) {
    return {component, 0, sizeof(std::uint64_t), values.size() == 1, std::as_bytes(values)};
}

inline Values marks(ComponentId component) {
    return {.component = component, .uniform = true};
}

}  // namespace ecsd::world
