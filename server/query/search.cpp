#include "query/search.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "query/slot_order.hpp"

namespace ecsd::query {
namespace {

using world::Table;

/// Looking a row up from a sparse set costs about as much as sweeping this many.
constexpr std::size_t lookup_cost_in_rows = 4;

}  // namespace

Search::Search(const Filter& filter, world::Budget& work)
    : filter_(filter), setting_{filter.world_, work, filter.now_} {
    find_tables();
    scan_.tables = tables_.size();
    auto fewest_rows = rows_;
    for (const auto& [component, members] : filter.sparse_all_of_) {
        if (members->size() * lookup_cost_in_rows < fewest_rows) {
            scan_.sparse = members;
            fewest_rows = members->size() * lookup_cost_in_rows;
        }
    }
    if (!setting_.world.catalog().ruled().empty() && !filter.requires_undefined_) {
        plan_.emplace(setting_, filter.tests(), fewest_rows);
    }
}

void Search::find_tables() {
    const world::World& world = setting_.world;
    const SparseSet<world::Holder>* fewest = nullptr;
    filter_.all_of_.for_each([&](std::size_t bit) {
        const auto& holders = world.holders(static_cast<ComponentId>(bit));
        if (fewest == nullptr || holders.size() < fewest->size()) {
            fewest = &holders;
        }
    });

    const auto consider = [&](Table* table) {
        setting_.work.spend(1 + filter_.all_of_.words().size() + filter_.none_of_.words().size());
        if (filter_.matches_table(*table)) {
            tables_.push_back(table);
            rows_ += table->size();
        }
    };
    if (fewest != nullptr) {
        for (const world::Holder& holder : fewest->values()) {
            consider(holder.table);
        }
    } else {
        world.tables().for_each([&](std::uint32_t, const auto& table) { consider(table.get()); });
    }
}

std::vector<Entity> Search::entities_in_any_order(std::size_t expected) {
    const world::World& world = setting_.world;
    std::vector<Entity> entities;
    entities.reserve(expected);
    // Generations are read at the end, so that the cache misses of rows that lie apart overlap.
    const auto add = [&](const Batch& batch) {
        const auto first = entities.size();
        entities.resize(scan_.matched);
        const std::span added = std::span{entities}.subspan(first);
        const bool is_dense = 8 * added.size() > batch.count;
        for (std::uint32_t row = 0, done = 0; done < added.size(); ++row) {
            row = is_dense ? row : find_mark(batch.wanted, row, batch.count, 1);
            added[done].slot = batch.slots[row];
            done += batch.wants(row) ? 1 : 0;
        }
        return true;
    };
    if (plan_ && plan_->choice() && !plan_->may_repeat()) {
        visit_among(*plan_->choice(), plan_->take_slots(), add);
    } else {
        visit_all(add);
    }
    for (Entity& entity : entities) {
        entity = world.entities().handle_at(entity.slot);
    }
    if (filter_.hides_row_order_) {
        sort_by_slot(entities);
    }
    return entities;
}

void Search::visit_all(const Visit& visit) {
    forget_matches();
    scan_.index = plan_ ? plan_->choice() : std::nullopt;
    if (scan_.index) {
        auto slots = plan_->take_slots();
        put_in_order(slots);
        visit_slots(slots, visit);
        return;
    }
    if (scan_.sparse != nullptr) {
        visit_slots(scan_.sparse->slots(), visit);
        return;
    }
    std::ranges::sort(tables_, {}, &Table::serial);
    for (Table* table : tables_) {
        for (std::uint32_t row = 0; row < table->size(); row += batch_rows) {
            const auto count = std::min(batch_rows, table->size() - row);
            if (!visit_matches(Batch::of({table, row, count}), visit)) {
                return;
            }
        }
    }
}

// That in which they would be met without an index, so that a limit takes the same ones.
void Search::put_in_order(std::vector<std::uint32_t>& slots) const {
    if (slots.size() < 2) {
        return;
    }
    setting_.work.spend(slots.size() * lookup_cost_in_rows);
    struct Place {
        std::uint64_t table;
        std::uint64_t row_and_slot;

        auto operator<=>(const Place&) const = default;
    };
    std::vector<Place> places(slots.size());
    std::ranges::transform(slots, places.begin(), [&](std::uint32_t slot) {
        if (scan_.sparse != nullptr) {
            return Place{scan_.sparse->row_of(slot).value_or(0), slot};
        }
        const auto run = setting_.world.row_of(slot);
        return Place{run.table->serial, std::uint64_t{run.row} << 32U | slot};
    });
    std::ranges::sort(places);
    std::ranges::transform(places, slots.begin(), [](const Place& place) {
        return static_cast<std::uint32_t>(place.row_and_slot);
    });
    slots.erase(std::ranges::unique(slots).begin(), slots.end());
}

std::uint64_t Search::count(std::uint64_t most) {
    for (const auto& range : plan_ ? plan_->ranges() : std::span<const IndexPlan::Range>{}) {
        if (takes_all_in(*range.index)) {
            scan_.index = IndexName::ordered(*range.index);
            scan_.matched = range.ranks.size();
            return std::min(scan_.matched, most);
        }
    }
    visit_all([&](const Batch& /*batch*/) { return scan_.matched < most; });
    return std::min(scan_.matched, most);
}

bool Search::visit_among(IndexName index, std::span<const std::uint32_t> slots,
                         const Visit& visit) {
    scan_.index = index;
    return visit_slots(slots, visit);
}

bool Search::visit_slots(std::span<const std::uint32_t> slots, const Visit& visit) {
    for (std::size_t done = 0; done < slots.size(); done += batch_rows) {
        const auto count = std::min<std::size_t>(batch_rows, slots.size() - done);
        if (!visit_matches({static_cast<std::uint32_t>(count), &slots[done]}, visit)) {
            return false;
        }
    }
    return true;
}

bool Search::visit_matches(Batch batch, const Visit& visit) {
    const bool is_run = batch.run.table != nullptr;
    const bool tests_rows = !is_run || !filter_.tests_.empty() || !filter_.sparse_all_of_.empty() ||
                            !filter_.sparse_none_of_.empty();
    setting_.work.spend(tests_rows ? 0 : 1);
    Marks marks;
    const auto matched = tests_rows ? filter_.test(setting_, batch, marks) : batch.count;
    scan_.visited += batch.count;
    scan_.matched += matched;
    batch.wanted = matched < batch.count || !is_run ? marks.data() : nullptr;
    return matched == 0 || visit(batch);
}

std::optional<world::Ranks> Search::ranks_in(const world::OrderedIndex& index) const {
    for (const auto& range : plan_ ? plan_->ranges() : std::span<const IndexPlan::Range>{}) {
        if (range.index == &index) {
            return range.ranks;
        }
    }
    return std::nullopt;
}

bool Search::takes_all_in(const world::OrderedIndex& index) const {
    if (!plan_) {
        return false;
    }
    const auto range = std::ranges::find(plan_->ranges(), &index, &IndexPlan::Range::index);
    const world::World& world = setting_.world;
    const ComponentId component = index.component();
    const auto is_own = [&](const Filter::Sparse& set) { return set.component == component; };
    // Every table that could hold the component must match.
    const auto holds = [&](const Table* table) { return table->has(component); };
    const bool has_all_tables = world.sparse().find(component) != nullptr
                                    ? tables_.size() == world.tables().size()
                                    : std::cmp_equal(std::ranges::count_if(tables_, holds),
                                                     world.holders(component).size());
    return filter_.tests_.size() == (range != plan_->ranges().end() ? range->tests : 0) &&
           filter_.sparse_none_of_.empty() && std::ranges::all_of(filter_.sparse_all_of_, is_own) &&
           has_all_tables;
}

}  // namespace ecsd::query
