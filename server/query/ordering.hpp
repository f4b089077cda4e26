#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <ecsd/small_list.hpp>

#include "query/execution/batch.hpp"
#include "query/execution/keys.hpp"

namespace ecsd::query {

/// Finds the first entities in an order, and keeps only about twice as many on the way. Once it has
/// enough, one comparison of the first key rules out nearly every other row. Ties go by slot.
class Ordering {
public:
    /// `terms` are `ascending` and `descending` trees, and must outlive it.
    Ordering(Setting setting, Nodes terms, std::uint64_t most);

    /// Takes the wanted rows.
    void add(const Batch& batch);

    /// Leaves out the first `offset`, and does not sort those.
    std::vector<Entity> finish(std::uint64_t offset);

private:
    struct Term {
        Nodes value;
        KeyOrder order;
    };

    struct Candidate {
        /// From the first key. Where two differ they decide, and the lower comes first.
        std::int64_t prefix;
        std::uint32_t slot;
        /// Its keys are in `keys_`, from `index * terms_.size()`.
        std::uint32_t index;
    };

    Values keys_for(const Term& term, const Batch& batch) const;
    bool comes_before(const Candidate& left, const Candidate& right) const;
    void drop_excess();

    Setting setting_;
    SmallList<Term, 4> terms_;
    std::uint64_t most_;
    std::vector<Candidate> candidates_;
    std::vector<Key> keys_;
    /// Once `most_` have been found: the last of them.
    std::optional<Candidate> bar_;
};

}  // namespace ecsd::query
