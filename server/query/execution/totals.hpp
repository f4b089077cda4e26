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
    void make_room(std::size_t count);

    /// Without `groups`, the wanted rows all belong to group 1.
    void add(const Setting& setting, const Batch& batch, const GroupNumbers* groups);

    /// In the form of a key of the aggregate's own type.
    Key result(std::uint32_t group) const;

    /// Whether an integer was too large to be added safely, which spoils the results.
    bool has_overflowed() const noexcept { return has_overflowed_; }

private:
    bool is_extreme() const { return root_.op == Op::least || root_.op == Op::greatest; }
    Direction direction() const {
        return root_.op == Op::least ? Direction::ascending : Direction::descending;
    }

    template <class T>
    T total_of(std::uint32_t group) const {
        return load<T>(Bits{low_[group], high_[group]}.data());
    }
    template <class T>
    void set_total(std::uint32_t group, const T& total) {
        const Bits bits = expressions::bits_of(total);
        low_[group] = bits[0];
        high_[group] = bits[1];
    }

    bool add_to_one_group(const Values& values, const std::uint8_t* marks, std::size_t count);
    void add_integers(const Values& values, const std::uint32_t* groups, std::size_t count);
    void add_floats(const Values& values, const std::uint32_t* groups, std::size_t count);
    void add_extremes(const Values& keys, const std::uint32_t* groups, std::size_t count,
                      world::Budget& work);

    const Node& root_;
    Nodes argument_;
    // By group. Group 0 takes the rows that do not count, so that the loops need no branch.
    /// A sum does not keep these.
    std::vector<std::uint32_t> counts_;
    /// The halves of an integer's sum, a `FloatSum` or an extreme key. They lie apart because most
    /// sums touch only the first, and more groups then fit the cache.
    std::vector<std::uint64_t> low_;
    std::vector<std::uint64_t> high_;
    bool has_overflowed_ = false;
};

}  // namespace ecsd::query
