#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "query/execution/batch.hpp"
#include "query/execution/dictionary.hpp"
#include "query/execution/totals.hpp"

namespace ecsd::query {

/// One key or aggregate, with a value for each group. It views the expressions and the world.
struct GroupColumn {
    /// Its name and type.
    const Field* field = nullptr;
    bool is_text = false;
    /// Zeros, or empty, where a value is absent.
    std::vector<std::byte> numbers{};
    std::vector<std::string_view> texts{};
    std::vector<std::uint8_t> present{};
};

/// Sorts rows into groups, and keeps the aggregates of each.
///
/// Each key has a dictionary that numbers its values. A further dictionary numbers each pair of a
/// group so far and the next key's number, so keys of any types and count take the same path.
class Grouping {
public:
    /// `keys` are `group` trees; with none there is one group. Both must outlive it.
    Grouping(Setting setting, Nodes keys, Nodes aggregates, std::uint64_t most_groups);

    std::size_t size() const noexcept;

    /// Takes the wanted rows. Throws `LimitExceeded` if they make too many groups.
    void add(const Batch& batch);

    /// The keys, then the aggregates, with the groups in the order of their keys. It refuses an
    /// integer that its column cannot hold.
    Result<std::vector<GroupColumn>> finish() const;

private:
    struct Level {
        /// Gives the key, without its `group`.
        Expression value;
        /// It reads handles as the `long`s that their bytes make, which is quicker than in their
        /// order.
        bool has_raw_handles = false;
        Dictionary values{};
        /// Unused in the first level, whose groups are its values.
        Dictionary pairs{};

        explicit Level(Nodes group);
        Key key_of(std::uint32_t number) const;
    };

    void number_groups(const Batch& batch, GroupNumbers& groups);
    /// The keys of each group in turn.
    std::vector<Key> all_keys() const;

    Setting setting_;
    std::uint64_t most_groups_;
    std::vector<Level> levels_;
    std::vector<Totals> totals_;
    std::vector<const Node*> roots_;
};

}  // namespace ecsd::query
