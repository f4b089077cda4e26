#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "query/execution/batch.hpp"
#include "query/execution/dictionary.hpp"
#include "query/execution/keys.hpp"

namespace ecsd::query {

/// One aggregate, for every group.
class Totals {
public:
    /// The tree must outlive it.
    explicit Totals(Nodes aggregate)
        : root_(aggregate.back()), argument_(aggregate.first(aggregate.size() - 1)) {}

    /// Groups are numbered from 1 to `count`.
    void make_room(std::size_t count) { totals_.resize(count + 1); }

    /// Without `groups`, the wanted rows all belong to group 1.
    void add(const Setting& setting, const Batch& batch, const GroupNumbers* groups);

    /// In the form of a key of the aggregate's own type.
    Key result(std::uint32_t group) const;

    /// Whether an integer was too large to be added safely, which spoils the results.
    bool has_overflowed() const noexcept { return has_overflowed_; }

private:
    struct Total {
        /// An integer's sum; or a float's, and what its roundings have lost; or an extreme key.
        Bits bits{};
        std::uint64_t count = 0;
    };

    bool add_at_once(const Values& values, const std::uint8_t* marks, std::size_t count);
    void add_integers(const Values& values, const std::uint32_t* groups, std::size_t count);
    void add_floats(const Values& values, const std::uint32_t* groups, std::size_t count);
    void add_extremes(Values values, const std::uint32_t* groups, std::size_t count,
                      world::Budget& work);

    const Node& root_;
    Nodes argument_;
    /// The first takes the rows that do not count, so that the loops need no branch.
    std::vector<Total> totals_;
    bool has_overflowed_ = false;
};

}  // namespace ecsd::query
