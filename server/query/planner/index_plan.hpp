#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/small_list.hpp>

#include "query/execution/batch.hpp"
#include "query/planner/patterns.hpp"

namespace ecsd::query {

/// An index, as an explanation names it. It lasts until the world next changes.
struct IndexName {
    std::string_view kind;
    std::string_view of;

    static IndexName ordered(const world::OrderedIndex& index) {
        return {index.rule().index_kind(), index.rule().path};
    }
    static IndexName spatial(const world::World& world, ComponentId component) {
        return {"spatial", world.catalog()[component].name};
    }
};

/// Null unless the node is about a field, a text or a collection that has one.
const world::OrderedIndex* ordered_index_for(const world::World& world, const Node& node);

/// Null if it would have to be built for a search that looks at far fewer `rows` without it.
const world::SpatialIndex* spatial_index_for(const world::World& world, ComponentId component,
                                             std::size_t rows);

/// The entities below a root, by the index of a handle field. Nothing if there are over `most`.
std::optional<std::vector<std::uint32_t>> slots_under(const Setting& setting,
                                                      const world::OrderedIndex& index, Entity root,
                                                      std::size_t most);

/// What a world's indexes can tell of the entities that pass some tests, as the world is now. An
/// index only rules entities out: those that it offers are still tested.
class IndexPlan {
public:
    /// The entries of one index that are within all the limits on its field.
    struct Range {
        const world::OrderedIndex* index;
        world::Ranks ranks;
        /// How many of the tests those entries are sure to pass.
        std::size_t tests;
    };

    /// The limits on the axes of one spatial index.
    struct Region {
        ComponentId component;
        world::Box box;
        /// From one of the limits on a distance, if there are any.
        Ball ball{};

        bool is_closed(std::size_t axis) const {
            return box.high.at(axis) - box.low.at(axis) < world::Box::infinity;
        }
        /// A half of the world, or a strip across it, is not worth building an index for.
        bool is_box() const {
            return int{is_closed(0)} + int{is_closed(1)} + int{is_closed(2)} >= 2;
        }
    };

    /// Without an index, `rows` would be looked at.
    IndexPlan(const Setting& setting, std::span<const Nodes> tests, std::size_t rows);

    /// How many rows can be looked up in the time that the best way to all matches takes.
    std::size_t cost() const noexcept { return cost_; }

    /// Set if an index is the best way.
    const std::optional<IndexName>& choice() const noexcept { return choice_; }
    /// What that index offers, in no order. Call it once.
    std::vector<std::uint32_t> take_slots();
    bool may_repeat() const noexcept {
        return !chosen_ranks_.empty() && chosen_index_->rule().kind == ComponentKind::collection;
    }

    std::span<const Range> ranges() const noexcept { return ranges_; }
    /// The first that is a box, or null.
    const Region* region() const noexcept {
        const auto* found = std::ranges::find_if(regions_, &Region::is_box);
        return found != regions_.end() ? found : nullptr;
    }

private:
    void consider(Nodes test);
    void consider_limit(const Limit& limit);
    void consider_interval(const Node& within);
    void consider_list(const Node& field, const expressions::ValueSet& list);
    void consider_contains(Nodes test);
    void consider_under(Nodes test);
    void narrow(const world::OrderedIndex& index, std::optional<world::Ranks> ranks);
    Region& narrow(ComponentId component, const world::Box& box);
    void consider_region(const Region& region);

    void offer(const world::OrderedIndex& index, std::vector<world::Ranks> ranks);
    void offer(IndexName name, std::vector<std::uint32_t> slots);

    const Setting& setting_;
    std::size_t rows_;
    std::size_t cost_;
    SmallList<Range, 2> ranges_;
    SmallList<Region, 1> regions_;

    std::optional<IndexName> choice_;
    /// The choice is either some entries of an index, or a list of slots.
    const world::OrderedIndex* chosen_index_ = nullptr;
    std::vector<world::Ranks> chosen_ranks_;
    std::vector<std::uint32_t> chosen_slots_;
};

}  // namespace ecsd::query
