#include "query/first_in_order.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "query/execution/evaluator.hpp"
#include "query/ordering.hpp"

namespace ecsd::query {
namespace {

using world::Ranks;

/// Each way gives nothing once it has cost as much as sorting all the matches would.
using Page = std::optional<std::vector<Entity>>;

struct Wish {
    Nodes terms;
    std::uint64_t offset;
    std::uint64_t end;
};

/// Hands out the entries of an index piece by piece, by their keys in either direction and then by
/// their slots. Within a piece they may be in any order.
class IndexWalk {
public:
    IndexWalk(const world::OrderedIndex& index, Ranks ranks, Direction direction)
        : index_(index), rest_(ranks), ascends_(direction == Direction::ascending) {}

    bool is_done() const { return rest_.size() + tied_.size() == 0; }

    /// Whether the next entry has the key of the last one.
    bool is_within_tie() const { return tied_.size() > 0; }

    /// Passes over up to this many entries, but no part of a tie. Returns how many.
    std::size_t skip(std::size_t count) { return count > 0 ? take_whole_ties(count).size() : 0; }

    /// At least one entry, and at most `count`.
    Ranks next(std::size_t count) {
        if (tied_.size() == 0) {
            if (const Ranks whole = take_whole_ties(count); whole.size() > 0) {
                return whole;
            }
            tied_ = tie_at(0);
            take(tied_.size());
        }
        const Ranks piece{tied_.begin, std::min(tied_.end, tied_.begin + count)};
        tied_.begin = piece.end;
        return piece;
    }

private:
    /// The entries with the key of the one that is this far ahead.
    Ranks tie_at(std::size_t ahead) const {
        return index_.find(index_.key_at(ascends_ ? rest_.begin + ahead : rest_.end - 1 - ahead));
    }

    Ranks take_whole_ties(std::size_t most) {
        if (most >= rest_.size()) {
            return take(rest_.size());
        }
        const Ranks beyond = tie_at(most);
        return take(ascends_ ? beyond.begin - rest_.begin : rest_.end - beyond.end);
    }

    Ranks take(std::size_t count) {
        if (ascends_) {
            rest_.begin += count;
            return {rest_.begin - count, rest_.begin};
        }
        rest_.end -= count;
        return {rest_.end, rest_.end + count};
    }

    const world::OrderedIndex& index_;
    Ranks rest_;
    /// What is left of a tie that was too long for one piece.
    Ranks tied_;
    bool ascends_;
};

Page by_ordered_index(Search& search, const world::OrderedIndex& index, Direction direction,
                      Wish wish) {
    const auto confined = search.ranks_in(index);
    IndexWalk walk(index, confined.value_or(Ranks{0, index.size()}), direction);
    if (search.takes_all_in(index)) {
        const auto skipped = walk.skip(wish.offset);
        wish.offset -= skipped;
        wish.end -= skipped;
    }
    const bool ties_go_by_slot = wish.terms.back().size == wish.terms.size();
    Ordering ordering(search.setting(), wish.terms, wish.end);
    std::vector<std::uint32_t> slots;
    const auto is_complete = [&] {
        return search.scan().matched >= wish.end && (ties_go_by_slot || !walk.is_within_tie());
    };
    while (!is_complete() && !walk.is_done()) {
        // What is missing at first, and then twice as many each time.
        const auto visited = search.scan().visited;
        const auto count = std::max(wish.end - std::min(wish.end, search.scan().matched),
                                    visited - std::min(visited, wish.end) + 1);
        if (count > search.cost() - std::min<std::uint64_t>(search.cost(), visited)) {
            return std::nullopt;
        }
        slots.clear();
        index.for_each(walk.next(count), [&](std::uint32_t slot) { slots.push_back(slot); });
        search.visit_among(IndexName::ordered(index), slots, [&](const Batch& batch) {
            ordering.add(batch);
            return true;
        });
    }
    // Those whose key is NaN or absent have no entry, and would come next.
    return is_complete() || confined ? Page{ordering.finish(wish.offset)} : std::nullopt;
}

std::vector<Entity> sorted_among(Search& search, IndexName index,
                                 std::span<const std::uint32_t> slots, const Wish& wish) {
    Ordering ordering(search.setting(), wish.terms, wish.end);
    search.visit_among(index, slots, [&](const Batch& batch) {
        ordering.add(batch);
        return true;
    });
    return ordering.finish(wish.offset);
}

// Any matches that are enough to fill the page show how far away its last can be.
Page by_spatial_index(Search& search, const Reach& reach, Nodes distance, const Wish& wish) {
    const Setting& setting = search.setting();
    const auto* index = spatial_index_for(setting.world, reach.component(), search.rows());
    const auto name = IndexName::spatial(setting.world, reach.component());
    for (auto count = wish.end; index != nullptr && count <= search.cost(); count *= 4) {
        const auto last = sorted_among(search, name, index->find_around(reach.centre(), count),
                                       {wish.terms, wish.end - 1, wish.end});
        if (last.empty()) {
            continue;
        }
        const Values radius =
            evaluate(setting, distance, {.count = 1, .slots = &last.front().slot});
        const auto most = static_cast<double>(exact_in(radius.lane, radius.data));
        std::vector<std::uint32_t> slots;
        if (radius.has(0) && std::isfinite(most) &&
            index->find(reach.box(most), search.cost(), slots)) {
            search.forget_matches();
            return sorted_among(search, name, slots, wish);
        }
    }
    return std::nullopt;
}

Page by_index(Search& search, const Wish& wish) {
    if (wish.end == 0 || wish.end - wish.offset > search.cost()) {
        return std::nullopt;
    }
    const Nodes term = expressions::trees_of(wish.terms).front();
    const Nodes key = term.first(term.size() - 1);
    const bool ascends = term.back().op == Op::ascending;
    if (const Node* field = lone_field(key)) {
        const auto* index = ordered_index_for(search.setting().world, *field);
        return index != nullptr && index->rule().keeps_order()
                   ? by_ordered_index(search, *index,
                                      ascends ? Direction::ascending : Direction::descending, wish)
                   : std::nullopt;
    }
    const auto reach = ascends ? Reach::of(search.setting(), key) : std::nullopt;
    return reach ? by_spatial_index(search, *reach, key, wish) : std::nullopt;
}

}  // namespace

std::vector<Entity> first_in_order(Search& search, Nodes terms, std::uint64_t offset,
                                   std::uint64_t end) {
    if (auto page = search.cost() > 0 ? by_index(search, {terms, offset, end}) : std::nullopt) {
        return std::move(*page);
    }
    Ordering ordering(search.setting(), terms, end);
    search.visit_all([&](const Batch& batch) {
        ordering.add(batch);
        return true;
    });
    return ordering.finish(offset);
}

}  // namespace ecsd::query
