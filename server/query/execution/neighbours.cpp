#include "query/execution/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "base/raw_bytes.hpp"
#include "query/execution/evaluator.hpp"
#include "query/planner/filter_plan.hpp"
#include "query/planner/needs.hpp"
#include "world/indexes/vicinity.hpp"

namespace ecsd::query {
namespace {

using world::coordinates_of;

/// Testing one candidate alone costs as much as testing this many in a batch and putting them in a
/// tree.
constexpr std::size_t lone_test_cost = 16;
/// A search looks at this many points in the time that a test takes for a row.
constexpr std::size_t looks_per_step = 4;
/// The bits of a larger one would not stay in the cache.
constexpr std::size_t most_points_in_vicinity = 16'000;

/// Searches in one of two ways. The world's spatial index serves at once, but each candidate that
/// it offers must be tested alone, and in a crowd most may fail. So when that has cost as much as
/// testing all of them in batches, it does that, and goes on with a tree of those that passed.
class Neighbours {
public:
    Neighbours(const Setting& setting, const Node& vector, Nodes test, std::size_t first_batch)
        : setting_{setting.world, setting.work, setting.now}, vector_(vector), test_(test) {
        for (std::uint32_t part = 0; part < std::min<std::size_t>(vector.width, max_axes); ++part) {
            own_axes_.push_back({.type = vector.stored, .offset = offset_of(part)});
        }
        const world::World& world = setting.world;
        find_holders();
        const auto& axes = world.catalog().rules(vector.component).axes;
        const bool has_index = !axes.empty() && axes.front().offset >= vector.offset &&
                               axes.back().offset < offset_of(vector.width);
        // Building the index pays only if it saves the next request from building a tree.
        const bool is_worth_it = world.indexes().built_spatial(vector.component) != nullptr ||
                                 (2 * rows_ > world.count(vector.component) &&
                                  first_batch * lone_test_cost < batch_rows);
        if (has_index && is_worth_it) {
            index_ = &world.indexes().spatial(vector.component);
            lone_tests_left_ = rows_ / lone_test_cost + lone_test_cost;
        }
    }

    /// Null if there is none.
    Entity nearest_to(std::uint32_t slot, const std::byte* cell, double radius) {
        if (vicinity_ && vicinity_->rules_out(coordinates_of(own_axes_, cell), radius)) {
            charge(0);
            return {};
        }
        // Nothing is within any radius of a place that is not finite, and nothing is at infinity.
        if (distance(cell, cell) != 0) {
            return {};
        }
        const world::Nearest start{std::min(radius, std::numeric_limits<double>::max()),
                                   world::Nearest::nobody, slot};
        world::Nearest best = start;
        if (lone_tests_left_ > 0) {
            const auto measure = [this, cell](std::uint32_t other, double /*along_axes*/) {
                return passes_alone(other) ? distance(cell, other) : NAN;
            };
            charge(index_->find_nearest(coordinates_of(index_->axes(), cell), measure, best));
        }
        if (lone_tests_left_ == 0) {
            const auto measure = [this, cell](std::uint32_t other, double along_axes) {
                return vector_.width <= max_axes ? along_axes : distance(cell, other);
            };
            best = start;
            charge(own_tree().find_nearest(coordinates_of(own_axes_, cell), measure, best));
            if (best.slot == world::Nearest::nobody && !vicinity_) {
                note_miss(radius);
            }
        }
        return best.slot != world::Nearest::nobody ? setting_.world.entities().handle_at(best.slot)
                                                   : Entity{};
    }

private:
    std::uint32_t offset_of(std::uint32_t part) const {
        return vector_.offset + part * Field{.type = vector_.stored}.size();
    }

    /// Leaves out the tables that lack something which the test needs.
    void find_holders() {
        const world::World& world = setting_.world;
        const auto required = FilterPlan::of(test_).required;
        for (const world::Holder& holder : world.holders(vector_.component).values()) {
            setting_.work.spend(1 + required.size());
            if (std::ranges::all_of(required, [&](ComponentId component) {
                    return world.sparse().find(component) != nullptr ||
                           holder.table->has(component);
                })) {
                tables_.push_back(holder.table);
                rows_ += holder.table->size();
            }
        }
        if (const auto* members = world.sparse().find(vector_.component)) {
            rows_ = members->size();
        }
    }

    void charge(std::size_t looks) const { setting_.work.spend(1 + looks / looks_per_step); }

    bool passes_alone(std::uint32_t slot) {
        if (lone_tests_left_ == 0) {
            return false;
        }
        --lone_tests_left_;
        setting_.work.spend(far_look_cost * cost_of(test_));
        std::uint8_t passes = 0;
        mark(setting_, test_, {.count = 1, .slots = &slot}, &passes);
        return passes != 0;
    }

    world::PointTree& own_tree() {
        if (tree_) {
            return *tree_;
        }
        std::vector<world::CellRun> runs;
        if (setting_.world.sparse().find(vector_.component) != nullptr) {
            setting_.world.for_each_cells(vector_.component, [&](const world::CellRun& cells) {
                add_passing({static_cast<std::uint32_t>(cells.slots.size()), cells.slots.data()},
                            cells, runs);
            });
        }
        for (world::Table* table : tables_) {
            const auto* column = world::ColumnFinder(setting_.world, vector_.component).in(*table);
            for (std::uint32_t row = 0; row < table->size(); row += batch_rows) {
                const auto batch =
                    Batch::of({table, row, std::min(batch_rows, table->size() - row)});
                add_passing(batch,
                            {{batch.slots, batch.count}, column->at(row), column->value_bytes()},
                            runs);
            }
        }
        tree_ = world::PointTree::of(own_axes_, runs, setting_.world.memory());
        return *tree_;
    }

    /// Where many seek a few, most find nobody. A search costs more than a point of a vicinity, so
    /// that is made once there have been as many such searches as there are points.
    void note_miss(double radius) {
        if (std::isnan(radius) || radius < 0 || radius > world::Vicinity::largest_radius) {
            return;
        }
        widest_miss_ = std::max(widest_miss_, radius);
        if (++misses_ <= tree_->size() || tree_->size() > most_points_in_vicinity) {
            return;
        }
        std::vector<std::uint32_t> slots;
        tree_->find({}, SIZE_MAX, slots);
        setting_.work.spend(slots.size() * far_look_cost);
        std::vector<world::Coordinates> points(slots.size());
        std::ranges::transform(slots, points.begin(), [&](std::uint32_t slot) {
            return coordinates_of(own_axes_, setting_.world.cell(slot, vector_.component));
        });
        vicinity_.emplace(points, widest_miss_);
    }

    void add_passing(const Batch& batch, const world::CellRun& cells,
                     std::vector<world::CellRun>& runs) const {
        setting_.work.spend(batch.count * (far_look_cost + cost_of(test_)));
        Marks marks;
        mark(setting_, test_, batch, marks.data());
        for (auto begin = find_mark(marks.data(), 0, batch.count, 1); begin < batch.count;) {
            const auto end = find_mark(marks.data(), begin, batch.count, 0);
            runs.push_back({cells.slots.subspan(begin, end - begin),
                            cells.first + begin * cells.cell_bytes, cells.cell_bytes});
            begin = find_mark(marks.data(), end, batch.count, 1);
        }
    }

    double distance(const std::byte* from, std::uint32_t other) const {
        setting_.work.spend(far_look_cost);
        return distance(from, setting_.world.cell(other, vector_.component));
    }

    /// With the bits that `distance` in an expression gives.
    double distance(const std::byte* from, const std::byte* to) const {
        return visit_number(vector_.stored, [&]<class Stored>(Stored) -> double {
            using T = std::conditional_t<std::is_same_v<Stored, float>, float, double>;
            T sum = 0;
            for (std::size_t at = vector_.offset, left = vector_.width; left > 0;
                 --left, at += sizeof(Stored)) {
                const T gap =
                    static_cast<T>(load<Stored>(from + at)) - static_cast<T>(load<Stored>(to + at));
                sum += gap * gap;
            }
            return std::sqrt(sum);
        });
    }

    Setting setting_;
    const Node& vector_;
    Nodes test_;
    std::vector<world::Table*> tables_;
    /// Those that may pass.
    std::size_t rows_ = 0;

    const world::SpatialIndex* index_ = nullptr;
    std::size_t lone_tests_left_ = 0;

    std::vector<Field> own_axes_;
    std::unique_ptr<world::PointTree> tree_;

    std::size_t misses_ = 0;
    double widest_miss_ = 0;
    std::optional<world::Vicinity> vicinity_;
};

}  // namespace

Values nearest(const Setting& setting, const Node& candidates, Nodes test, const Values& radii,
               const Batch& batch) {
    Cells cells;
    find_cells(setting.world, batch, candidates.component, cells);
    Values handles = Values::make(Lane::int64, batch.count);
    std::uint8_t* const present = handles.make_presence(batch.count);
    for (std::size_t i = 0; i < batch.count; ++i) {
        present[i] = cells[i] != nullptr && radii.has(i) ? 1 : 0;
        Entity found;
        if (present[i] != 0) {
            const auto radius = exact_in(radii.lane, radii.data + i * radii.step);
            found = setting.memo_for<Neighbours>(candidates, setting, candidates, test, batch.count)
                        .nearest_to(batch.slots[i], cells[i], static_cast<double>(radius));
        }
        store(handles.own_part(0) + i * sizeof(std::int64_t), expressions::handle_number(found));
    }
    return handles;
}

}  // namespace ecsd::query
