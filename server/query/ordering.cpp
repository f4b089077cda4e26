#include "query/ordering.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "query/execution/evaluator.hpp"
#include "query/planner/needs.hpp"

namespace ecsd::query {
namespace {

std::int64_t start_as_number(std::string_view text) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < sizeof bits; ++i) {
        bits = bits << 8U | (i < text.size() ? static_cast<unsigned char>(text[i]) : 0U);
    }
    return static_cast<std::int64_t>(bits) ^ INT64_MIN;
}

/// An `int64` for each key, in the same order, though different keys may get the same.
Values prefixes_of(const Values& keys, Direction direction, std::size_t count) {
    if (keys.lane == Lane::int64 && keys.present == nullptr) {
        return {.lane = Lane::int64, .data = keys.data, .step = keys.step};
    }
    Values prefixes = Values::make(Lane::int64, count);
    for (std::size_t i = 0; i < count; ++i) {
        std::int64_t prefix = direction == Direction::ascending ? INT64_MAX : INT64_MIN;
        if (keys.has(i)) {
            prefix = keys.lane == Lane::text ? start_as_number(keys.at<std::string_view>(i))
                                             : static_cast<std::int64_t>(std::clamp<Int128>(
                                                   keys.integer_at(i), INT64_MIN, INT64_MAX));
        }
        store(prefixes.own_part(0) + i * sizeof prefix, prefix);
    }
    return prefixes;
}

}  // namespace

Ordering::Ordering(Setting setting, Nodes terms, std::uint64_t most)
    : setting_(std::move(setting)), most_(most) {
    for (const Nodes tree : expressions::trees_of(terms)) {
        const Node& root = tree.back();
        terms_.push_back(
            {tree.first(tree.size() - 1),
             {root.type == Type::text,
              root.op == Op::ascending ? Direction::ascending : Direction::descending}});
    }
}

Values Ordering::keys_for(const Term& term, const Batch& batch) const {
    setting_.work.spend(batch.count * cost_of(term.value));
    return as_keys(evaluate(setting_, term.value, batch), term.order.direction, batch.count);
}

void Ordering::add(const Batch& batch) {
    if (most_ == 0) {
        return;
    }
    SmallList<Values, 4> columns;
    columns.push_back(keys_for(terms_.front(), batch));
    const Direction direction = terms_.front().order.direction;
    const std::int64_t flip = direction == Direction::ascending ? 0 : -1;
    const Values prefixes = prefixes_of(columns.front(), direction, batch.count);

    Marks near;
    const std::int64_t bar = (bar_ ? bar_->prefix : INT64_MAX) ^ flip;
    comparison_kernel(best_instructions(), Lane::int64,
                      flip == 0 ? Comparison::less_equal : Comparison::greater_equal)(
        {reinterpret_cast<std::byte*>(near.data()), prefixes.data,
         reinterpret_cast<const std::byte*>(&bar), 1, prefixes.step, 0, batch.count});
    keep_marks(near.data(), batch.wanted, batch.count);

    Batch nearby = batch;
    nearby.wanted = near.data();
    for (auto row = find_mark(near.data(), 0, batch.count, 1); row < batch.count;
         row = find_mark(near.data(), row + 1, batch.count, 1)) {
        while (columns.size() < terms_.size()) {
            columns.push_back(keys_for(terms_[columns.size()], nearby));
        }
        const Candidate candidate{prefixes.at<std::int64_t>(row) ^ flip, batch.slots[row],
                                  static_cast<std::uint32_t>(candidates_.size())};
        for (const Values& column : columns) {
            keys_.push_back(Key::at(column, row));
        }
        if (!bar_ || comes_before(candidate, *bar_)) {
            candidates_.push_back(candidate);
        } else {
            keys_.resize(keys_.size() - terms_.size());
        }
    }
    if (candidates_.size() / 2 >= most_) {
        drop_excess();
    }
}

bool Ordering::comes_before(const Candidate& left, const Candidate& right) const {
    setting_.work.spend(1);
    if (left.prefix != right.prefix) {
        return left.prefix < right.prefix;
    }
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        const auto order = terms_[i].order(keys_[left.index * terms_.size() + i],
                                           keys_[right.index * terms_.size() + i], setting_.work);
        if (std::is_neq(order)) {
            return std::is_lt(order);
        }
    }
    return left.slot < right.slot;
}

void Ordering::drop_excess() {
    const auto last = candidates_.begin() + static_cast<std::ptrdiff_t>(most_ - 1);
    std::nth_element(
        candidates_.begin(), last, candidates_.end(),
        [this](const auto& left, const auto& right) { return comes_before(left, right); });
    candidates_.resize(most_);
    std::vector<Key> kept;
    kept.reserve(keys_.size());
    for (std::uint32_t index = 0; Candidate& candidate : candidates_) {
        const Key* first = &keys_[std::exchange(candidate.index, index++) * terms_.size()];
        kept.insert(kept.end(), first, first + terms_.size());
    }
    keys_ = std::move(kept);
    bar_ = candidates_.back();
}

std::vector<Entity> Ordering::finish(std::uint64_t offset) {
    if (candidates_.size() > most_) {
        drop_excess();
    }
    const auto in_order = [this](const auto& left, const auto& right) {
        return comes_before(left, right);
    };
    if (offset > 0) {
        const auto page = candidates_.begin() + static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(
                                                    offset, candidates_.size()));
        std::nth_element(candidates_.begin(), page, candidates_.end(), in_order);
        candidates_.erase(candidates_.begin(), page);
    }
    std::ranges::sort(candidates_, in_order);
    std::vector<Entity> entities;
    entities.reserve(candidates_.size());
    for (const Candidate& candidate : candidates_) {
        entities.push_back(setting_.world.entities().handle_at(candidate.slot));
    }
    return entities;
}

}  // namespace ecsd::query
