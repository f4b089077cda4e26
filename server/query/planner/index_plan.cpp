#include "query/planner/index_plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <ecsd/flat_hash_set.hpp>

#include "query/planner/index_ranks.hpp"

namespace ecsd::query {
namespace {

using world::OrderedIndex;
using world::Ranks;

/// Looking up a row that an index offers costs about as much as sweeping this many.
constexpr std::size_t indexed_row_cost = 32;
/// So few rows take no time either way. The index is used, so that a small world explains a query
/// as a large one would.
constexpr std::size_t few_rows = 256;

Entity handle_in(const Values& handles) {
    return expressions::handle_from(handles.at<std::int64_t>(0));
}

}  // namespace

const OrderedIndex* ordered_index_for(const world::World& world, const Node& node) {
    const Rule* rule = world.catalog().contains(node.component)
                           ? world.catalog().rules(node.component).at(node.offset)
                           : nullptr;
    return rule != nullptr && rule->is_indexed() ? &world.indexes().ordered(node.component, *rule)
                                                 : nullptr;
}

const world::SpatialIndex* spatial_index_for(const world::World& world, ComponentId component,
                                             std::size_t rows) {
    return world.indexes().built_spatial(component) != nullptr || 4 * rows >= world.count(component)
               ? &world.indexes().spatial(component)
               : nullptr;
}

std::optional<std::vector<std::uint32_t>> slots_under(const Setting& setting,
                                                      const OrderedIndex& index, Entity root,
                                                      std::size_t most) {
    std::vector<std::uint32_t> below;
    FlatHashSet<std::uint32_t> seen;
    Entity parent = root;
    for (std::size_t next = 0; parent; ++next) {
        const auto children = index.find(world::IndexKey::of(parent));
        setting.work.spend(1);
        if (below.size() + children.size() > most) {
            return std::nullopt;
        }
        index.for_each(children, [&](std::uint32_t slot) {
            below.insert(below.end(), seen.insert(slot) ? 1 : 0, slot);
        });
        parent = next < below.size() ? setting.world.entities().handle_at(below[next]) : Entity{};
    }
    return below;
}

IndexPlan::IndexPlan(const Setting& setting, std::span<const Nodes> tests, std::size_t rows)
    : setting_(setting),
      rows_(rows),
      cost_(std::max(rows / indexed_row_cost, std::min(rows, few_rows))) {
    for (const Nodes test : tests) {
        consider(test);
    }
    for (const Range& range : ranges_) {
        offer(*range.index, {range.ranks});
    }
    // These have to find their entities to count them, so they come when the bar is lowest.
    for (const Nodes test : tests) {
        consider_under(test);
    }
    for (const Region& region : regions_) {
        consider_region(region);
    }
}

std::vector<std::uint32_t> IndexPlan::take_slots() {
    chosen_slots_.reserve(cost_);
    for (const Ranks ranks : chosen_ranks_) {
        chosen_index_->for_each(ranks, [&](std::uint32_t slot) { chosen_slots_.push_back(slot); });
    }
    return std::move(chosen_slots_);
}

void IndexPlan::consider(Nodes test) {
    const Node& root = test.back();
    const auto operands = expressions::operands_of(test);
    const Node* field = operands.empty() ? nullptr : lone_field(operands.front());
    if (root.op == Op::within && root.arity == 0 && root.source == Source::field) {
        consider_interval(root);
    } else if (const auto limit = Limit::of(test)) {
        consider_limit(*limit);
    } else if (root.op == Op::one_of && field != nullptr) {
        consider_list(*field, root.get<expressions::ValueSet>());
    } else if (root.op == Op::any_element) {
        consider_contains(test);
    } else if (root.op == Op::starts_with && field != nullptr && is_same_for_all(operands[1])) {
        if (const auto* index = ordered_index_for(setting_.world, *field)) {
            const Values prefix = shared_value(setting_, operands[1]);
            narrow(*index, prefix.has(0)
                               ? ranks_starting_with(*index, prefix.at<std::string_view>(0))
                               : Ranks{});
        }
    }
}

void IndexPlan::consider_limit(const Limit& limit) {
    const auto& [subject, comparison, bound] = limit;
    const Catalog& catalog = setting_.world.catalog();
    if (const Node* field = lone_field(subject)) {
        if (!catalog.contains(field->component) || catalog.rules(field->component).empty() ||
            field->type == Type::truth) {
            return;
        }
        const auto* index = ordered_index_for(setting_.world, *field);
        const Values value = shared_value(setting_, bound);
        if (value.has(0) && expressions::is_number(field->type)) {
            if (const auto within =
                    as_interval(*field, comparison, exact_in(value.lane, value.data))) {
                consider_interval(*within);
            }
        } else if (index != nullptr) {
            narrow(*index, !value.has(0) ? Ranks{}
                           : field->type == Type::handle
                               ? ranks_compared(*index, comparison, handle_in(value))
                               : ranks_compared(*index, comparison, value.at<std::string_view>(0)));
        }
    } else if (comparison == Comparison::less || comparison == Comparison::less_equal) {
        if (const auto reach = Reach::of(setting_, subject)) {
            const Values radius = shared_value(setting_, bound);
            const double most =
                radius.has(0) ? static_cast<double>(exact_in(radius.lane, radius.data)) : -1;
            narrow(reach->component(), reach->box(most)).ball = reach->ball(most);
        }
    }
}

void IndexPlan::consider_interval(const Node& within) {
    if (const auto* index = ordered_index_for(setting_.world, within)) {
        narrow(*index, ranks_within(*index, within));
    }
    const Catalog& catalog = setting_.world.catalog();
    if (!catalog.contains(within.component) || within.comparison == Comparison::not_equal) {
        return;
    }
    const auto& axes = catalog.rules(within.component).axes;
    if (const auto axis = std::ranges::find(axes, within.offset, &Field::offset);
        axis != axes.end()) {
        const auto side = [&](const std::uint64_t& bits) {
            return static_cast<double>(
                load_exact(within.stored, reinterpret_cast<const std::byte*>(&bits)));
        };
        world::Box box;
        box.low.at(axis - axes.begin()) = side(within.bits[0]);
        box.high.at(axis - axes.begin()) = side(within.bits[1]);
        narrow(within.component, box);
    }
}

void IndexPlan::consider_list(const Node& field, const expressions::ValueSet& list) {
    const auto* index = ordered_index_for(setting_.world, field);
    if (index == nullptr || list.numbers.size() + list.texts.size() > cost_) {
        return;
    }
    setting_.work.spend((list.numbers.size() + list.texts.size()) * indexed_row_cost);
    std::vector<Ranks> found;
    const auto add = [&](std::optional<Ranks> ranks) {
        found.push_back(ranks.value_or(Ranks{0, cost_ + 1}));
    };
    for (const std::string& text : list.texts) {
        add(ranks_compared(*index, Comparison::equal, text));
    }
    for (const Bits& bits : list.numbers) {
        const Values value = Values::of_constants(field.type, &bits, 1, 1, true);
        if (field.type == Type::handle) {
            add(ranks_compared(*index, Comparison::equal, handle_in(value)));
        } else {
            const auto within =
                as_interval(field, Comparison::equal, exact_in(value.lane, value.data));
            add(within ? ranks_within(*index, *within) : std::nullopt);
        }
    }
    offer(*index, std::move(found));
}

// A collection may hold a handle twice, so its entries are never counted as a range.
void IndexPlan::consider_contains(Nodes test) {
    const auto operands = expressions::operands_of(test);
    const Node& elements = operands[0].back();
    const auto* index = elements.arity == 0 ? ordered_index_for(setting_.world, elements) : nullptr;
    if (index == nullptr) {
        return;
    }
    std::optional<Ranks> ranks;
    if (operands[1].size() == 1) {
        ranks = ranks_within(*index, operands[1].back());
    } else if (const auto limit = Limit::of(operands[1])) {
        const Values value = shared_value(setting_, limit->bound);
        ranks =
            value.has(0) ? ranks_compared(*index, limit->comparison, handle_in(value)) : Ranks{};
    }
    if (ranks) {
        offer(*index, {*ranks});
    }
}

void IndexPlan::consider_under(Nodes test) {
    const Nodes root = test.first(test.size() - 1);
    const auto* index = test.back().op == Op::under && is_same_for_all(root)
                            ? ordered_index_for(setting_.world, test.back())
                            : nullptr;
    if (index == nullptr) {
        return;
    }
    const Values top = shared_value(setting_, root);
    if (auto below = slots_under(setting_, *index, top.has(0) ? handle_in(top) : Entity{}, cost_)) {
        offer(IndexName::ordered(*index), std::move(*below));
    }
}

void IndexPlan::narrow(const OrderedIndex& index, std::optional<Ranks> ranks) {
    if (!ranks) {
        return;
    }
    if (auto* range = std::ranges::find(ranges_, &index, &Range::index); range != ranges_.end()) {
        *range = {&index, range->ranks.within(*ranks), range->tests + 1};
    } else {
        ranges_.push_back({&index, *ranks, 1});
    }
}

IndexPlan::Region& IndexPlan::narrow(ComponentId component, const world::Box& box) {
    auto* const found = std::ranges::find(regions_, component, &Region::component);
    Region& region = found != regions_.end() ? *found : regions_.emplace_back(Region{component});
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
        region.box.low.at(axis) = std::max(region.box.low.at(axis), box.low.at(axis));
        region.box.high.at(axis) = std::min(region.box.high.at(axis), box.high.at(axis));
    }
    return region;
}

void IndexPlan::consider_region(const Region& region) {
    const auto* index =
        region.is_box() ? spatial_index_for(setting_.world, region.component, rows_) : nullptr;
    std::vector<std::uint32_t> slots;
    slots.reserve(few_rows / 2);
    if (index != nullptr && index->find(region.box, cost_, slots)) {
        offer(IndexName::spatial(setting_.world, region.component), std::move(slots));
    }
}

void IndexPlan::offer(const OrderedIndex& index, std::vector<Ranks> ranks) {
    std::size_t count = 0;
    for (const Ranks some : ranks) {
        count += some.size();
    }
    if (count <= cost_) {
        cost_ = count;
        choice_ = IndexName::ordered(index);
        chosen_index_ = &index;
        chosen_ranks_ = std::move(ranks);
        chosen_slots_.clear();
    }
}

void IndexPlan::offer(IndexName name, std::vector<std::uint32_t> slots) {
    cost_ = slots.size();
    choice_ = name;
    chosen_ranks_.clear();
    chosen_slots_ = std::move(slots);
}

}  // namespace ecsd::query
