#include "query/drafted_update.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>

#include <ecsd/bit_set.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "base/protocol_limits.hpp"
#include "query/execution/evaluator.hpp"
#include "query/planner/needs.hpp"
#include "world/scattered_rows.hpp"

namespace ecsd::query {
namespace {

/// This many bytes of a struct are copied in the time that a test takes for a row.
constexpr std::size_t copied_bytes_per_step = 64;
constexpr std::size_t most_compared_in_pairs = 16;

bool has_repeats(std::span<const Entity> entities) {
    if (std::ranges::adjacent_find(entities, std::greater_equal{}, &Entity::slot) ==
        entities.end()) {
        return false;
    }
    // The set below takes a bit for each slot up to the highest.
    if (entities.size() <= most_compared_in_pairs) {
        return std::ranges::any_of(entities, [&](Entity entity) {
            return std::ranges::count(entities, entity.slot, &Entity::slot) > 1;
        });
    }
    BitSet seen;
    return std::ranges::any_of(entities, [&](Entity entity) {
        const bool is_repeat = seen.test(entity.slot);
        seen.set(entity.slot);
        return is_repeat;
    });
}

/// The longest start of a list in which no entity repeats.
std::span<const Entity> start_without_repeats(std::span<const Entity> entities) {
    FlatHashSet<std::uint32_t> seen;
    while (seen.size() < std::min<std::size_t>(entities.size(), batch_rows) &&
           seen.insert(entities[seen.size()].slot)) {
    }
    return entities.first(seen.size());
}

/// An `add_to` has its field through a handle.
const Node& field_of(Nodes assignment) {
    const Node& value = assignment[assignment.size() - 2];
    return assignment[assignment.size() - 2 - value.size];
}

void store_values(const Values& values, const Node& field, const Draft& draft, std::size_t count) {
    std::byte* const first = draft.cells + field.offset;
    if (field.type == Type::handle) {
        for (std::size_t i = 0; i < count; ++i) {
            store(first + i * draft.cell_bytes,
                  expressions::handle_from(values.at<std::int64_t>(i)));
        }
    } else if (field.type == Type::truth) {
        for (std::size_t i = 0; i < count; ++i) {
            first[i * draft.cell_bytes] = values.at<std::byte>(i);
        }
    } else {
        const Kernel kernel = store_kernel(best_instructions(), values.lane, field.stored);
        const std::size_t bytes = number_size(field.stored);
        for (std::size_t part = 0; part < field.width; ++part) {
            kernel({first + part * bytes, values.part(part), nullptr, draft.cell_bytes, values.step,
                    0, count});
        }
    }
}

}  // namespace

DraftedUpdate::DraftedUpdate(const Setting& setting, Nodes assignments,
                             std::span<const Entity> targets, bool finds_causes)
    : setting_(setting),
      assignments_(expressions::trees_of(assignments)),
      finds_causes_(finds_causes) {
    const bool repeats = has_repeats(targets);
    for (const Nodes assignment : assignments_) {
        const bool is_own = assignment.back().op == Op::assign;
        const Node& field = field_of(assignment);
        revision_for(is_own ? own_ : others_, field, repeats || !is_own).cover(field);
    }
    auto cost = cost_of(assignments);
    for (Revision& revision : own_) {
        revision.reserve(targets.size());
        cost += 1 + revision.cell_bytes() / copied_bytes_per_step;
    }
    Slots room;
    for (std::size_t done = 0; done < targets.size();) {
        const auto rest = targets.subspan(done);
        Batch batch =
            Batch::first_of(setting.world, repeats ? start_without_repeats(rest) : rest, room);
        batch.first_place = done;
        setting.work.spend(batch.count * cost);
        draft(batch, rest.first(batch.count));
        done += batch.count;
    }
}

Revision& DraftedUpdate::revision_for(std::vector<Revision>& revisions, const Node& field,
                                      bool may_repeat) {
    const auto found = std::ranges::find(revisions, field.component, &Revision::component);
    return found != revisions.end()
               ? *found
               : revisions.emplace_back(
                     field.component, setting_.world.shape(field.component).cell_bytes, may_repeat);
}

void DraftedUpdate::draft(Batch batch, std::span<const Entity> entities) {
    SmallList<std::unique_ptr<std::byte[]>, 4> copies;
    SmallList<Draft, 4> drafts;
    Cells stored;
    for (const Revision& revision : own_) {
        const std::size_t bytes = revision.cell_bytes();
        std::byte* const cells =
            copies.emplace_back(std::make_unique_for_overwrite<std::byte[]>(batch.count * bytes))
                .get();
        find_cells(setting_.world, batch, revision.component(), stored);
        world::with_known_size(bytes, [&](auto size) {
            for (std::size_t i = 0; i < batch.count; ++i) {
                std::memcpy(cells + i * size, stored[i], size);
            }
        });
        revision.catch_up(entities, cells);
        drafts.push_back({revision.component(), cells, bytes, batch.first_place});
    }

    Marks good;
    std::memset(good.data(), 1, batch.count);
    batch_causes_.resize(finds_causes_ ? batch.count : 0);
    batch.drafts = drafts;
    batch.wanted = good.data();
    for (std::uint32_t i = 0; i < assignments_.size(); ++i) {
        if (assignments_[i].back().op == Op::assign) {
            assign(assignments_[i], batch, good);
        } else {
            note_transfers(i, batch, good);
        }
    }

    for (std::size_t index = 0; index < own_.size(); ++index) {
        find_cells(setting_.world, batch, drafts[index].component, stored);
        own_[index].put(entities, drafts[index].cells, stored.data());
    }
    for (const auto& [row, cut] : std::exchange(batch_cuts_, {})) {
        cut_result_ = cut_result_ || good[row] == 0 ? cut_result_ : cut;
    }
    for (std::uint32_t i = 0; i < batch.count; ++i) {
        if (good[i] == 0) {
            passed_over_.push_back(static_cast<std::uint32_t>(batch.first_place + i));
        }
        if (good[i] == 0 && finds_causes_) {
            causes_.push_back(batch_causes_[i]);
        }
    }
}

Values DraftedUpdate::value_or_unmark(Nodes tree, const Batch& batch, Marks& good) {
    Values values = evaluate(setting_, tree, batch);
    for (std::uint32_t i = 0; finds_causes_ && i < batch.count; ++i) {
        if (good[i] != 0 && !values.has(i)) {
            batch_causes_[i] = Absence::of(setting_, tree, batch.only(i));
        }
    }
    keep_marks(good.data(), values.present, batch.count);
    return values;
}

void DraftedUpdate::assign(Nodes assignment, const Batch& batch, Marks& good) {
    const Node& field = assignment.front();
    const Values values = value_or_unmark(expressions::operands_of(assignment)[1], batch, good);
    store_values(values, field,
                 *std::ranges::find(batch.drafts, field.component, &Draft::component), batch.count);
    note_cut_results(values, field, batch);
}

void DraftedUpdate::note_cut_results(const Values& values, const Node& field, const Batch& batch) {
    for (std::size_t part = 0; part < field.width; ++part) {
        const Rule* rule = integer_bounds(setting_.world, field, part);
        for (std::uint32_t row = 0; rule != nullptr && row < batch.count; ++row) {
            const Exact exact = exact_in(values.lane, values.part(part) + row * values.step);
            if (batch.wants(row) && is_cut(*rule, exact)) {
                batch_cuts_.push_back(
                    {row, {rule, setting_.world.entities().handle_at(batch.slots[row]), exact}});
            }
        }
    }
}

void DraftedUpdate::note_transfers(std::uint32_t assignment, const Batch& batch, Marks& good) {
    const auto operands = expressions::operands_of(assignments_[assignment]);
    const Nodes field = operands[0];
    value_or_unmark(field, batch, good);
    const Values handles = evaluate(setting_, field.first(field.size() - 1), batch);
    const Values amounts = converted(value_or_unmark(operands[1], batch, good),
                                     widest_lane(field.back().type), batch.count);
    for (std::uint32_t i = 0; i < batch.count; ++i) {
        if (good[i] == 0) {
            continue;
        }
        transfers_.push_back({batch.slots[i], static_cast<std::uint32_t>(batch.first_place + i),
                              assignment, expressions::handle_from(handles.at<std::int64_t>(i)),
                              amounts_.size()});
        for (std::size_t part = 0; part < amounts.width; ++part) {
            std::memcpy(amounts_.emplace_back().data(), amounts.part(part) + i * amounts.step,
                        bytes_of(amounts.lane));
        }
    }
}

void DraftedUpdate::transfer(const Transfer& transfer, std::vector<std::byte>& cell) {
    const Nodes assignment = assignments_[transfer.assignment];
    const Node& field = field_of(assignment);
    Revision& revision = revision_for(others_, field, true);
    setting_.work.spend(field.width + revision.cell_bytes() / copied_bytes_per_step);
    const std::byte* const stored = setting_.world.cell(transfer.target.slot, field.component);
    cell.assign(stored, stored + revision.cell_bytes());
    revision.catch_up({&transfer.target, 1}, cell.data());

    const auto set = best_instructions();
    const Lane lane = widest_lane(field.type);
    const Op op = assignment.back().op == Op::add_to ? Op::add : Op::subtract;
    const std::size_t step = number_size(field.stored);
    std::array<Bits, max_vector_width> room;
    auto* const sums = reinterpret_cast<std::byte*>(room.data());
    const auto* const amounts = reinterpret_cast<const std::byte*>(&amounts_[transfer.amount]);
    std::byte* const numbers = cell.data() + field.offset;
    constexpr auto lane_step = sizeof(Bits);
    load_kernel(set, lane, field.stored)({sums, numbers, nullptr, lane_step, step, 0, field.width});
    operator_kernel(set, lane,
                    op)({sums, sums, amounts, lane_step, lane_step, lane_step, field.width});
    for (std::size_t part = 0; part < field.width && !cut_result_; ++part) {
        const Exact exact = exact_in(lane, sums + part * lane_step);
        if (const Rule* rule = integer_bounds(setting_.world, field, part);
            rule != nullptr && is_cut(*rule, exact)) {
            cut_result_ = {rule, transfer.target, exact};
        }
    }
    store_kernel(set, lane,
                 field.stored)({numbers, sums, nullptr, step, lane_step, 0, field.width});
    revision.put({&transfer.target, 1}, cell.data(), &stored);
}

void DraftedUpdate::store(const Store& store) {
    const auto store_all = [&](const std::vector<Revision>& revisions) {
        for (const Revision& revision : revisions) {
            if (!revision.entities().empty()) {
                store(revision.entities(), revision.values());
            }
        }
    };
    store_all(own_);
    const auto comes_first = [&](const Transfer& left, const Transfer& right) {
        setting_.work.spend(1);
        return std::tie(left.source_slot, left.place, left.assignment) <
               std::tie(right.source_slot, right.place, right.assignment);
    };
    if (!std::ranges::is_sorted(transfers_, comes_first)) {
        std::ranges::sort(transfers_, comes_first);
    }
    std::vector<std::byte> cell;
    for (const Transfer& next : transfers_) {
        if (!std::ranges::binary_search(passed_over_, next.place)) {
            transfer(next, cell);
        }
    }
    store_all(others_);
}

}  // namespace ecsd::query
