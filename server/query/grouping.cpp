#include "query/grouping.hpp"

#include <algorithm>
#include <compare>
#include <numeric>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "query/execution/evaluator.hpp"
#include "query/planner/needs.hpp"
#include "types/field.hpp"

namespace ecsd::query {
namespace {

/// Finding a row's group takes about as long as this many tests.
constexpr std::uint64_t lookup_cost = 4;

Error too_large(const Field& column) {
    return failure(ErrorCode::limit_exceeded,
                   "{} is too large for a {}; to compute it roughly, in double, divide by 1.0",
                   in_quotes(column.name),
                   schema_name(is_integer(column.type) ? column.type : FieldType::int64));
}

/// `key_of(group)` gives each value.
template <class KeyOf>
Result<GroupColumn> column_of(const Node& root, std::span<const std::uint32_t> groups,
                              KeyOf key_of) {
    GroupColumn column{&root.get<Field>(), root.type == Type::text};
    const std::size_t bytes = column.field->element_size();
    column.numbers.resize(column.is_text ? 0 : groups.size() * bytes);
    for (std::size_t i = 0; i < groups.size(); ++i) {
        const Key key = key_of(groups[i]);
        column.present.push_back(key.is_present ? 1 : 0);
        if (column.is_text) {
            column.texts.push_back(key.is_present ? key.text() : std::string_view{});
        } else if (key.is_present &&
                   !store_key(key, column.field->type, &column.numbers[i * bytes])) {
            return too_large(*column.field);
        }
    }
    return column;
}

}  // namespace

Grouping::Level::Level(Nodes group) : value(group.begin(), group.end() - 1) {
    if (Node& root = value.back(); root.op == Op::read && root.type == Type::handle) {
        root.type = Type::integer;
        root.stored = FieldType::int64;
        has_raw_handles = true;
    }
}

Key Grouping::Level::key_of(std::uint32_t number) const {
    Key key = values.key_of(number);
    if (has_raw_handles) {
        const auto entity = load<Entity>(key.bits.data());
        key.bits = expressions::bits_of(Int128{expressions::handle_number(entity)});
    }
    return key;
}

Grouping::Grouping(Setting setting, Nodes keys, Nodes aggregates, std::uint64_t most_groups)
    : setting_(std::move(setting)), most_groups_(most_groups) {
    for (const Nodes tree : expressions::trees_of(keys)) {
        levels_.emplace_back(tree);
        roots_.push_back(&tree.back());
    }
    for (const Nodes tree : expressions::trees_of(aggregates)) {
        totals_.emplace_back(tree).make_room(size());
        roots_.push_back(&tree.back());
    }
}

std::size_t Grouping::size() const noexcept {
    if (levels_.empty()) {
        return 1;
    }
    return (levels_.size() == 1 ? levels_.back().values : levels_.back().pairs).size();
}

void Grouping::number_groups(const Batch& batch, GroupNumbers& groups) {
    GroupNumbers numbers;
    for (Level& level : levels_) {
        const bool is_first = &level == levels_.data();
        const Nodes value = level.value;
        setting_.work.spend(batch.count * (cost_of(value) + lookup_cost));
        level.values.number(
            as_keys(evaluate(setting_, value, batch), Direction::ascending, batch.count), batch,
            setting_.work, is_first ? groups : numbers);
        if (is_first) {
            continue;
        }
        const Values pairs = Values::make(Lane::int64, batch.count);
        for (std::size_t i = 0; i < batch.count; ++i) {
            store(pairs.own_part(0) + i * pairs.step, std::uint64_t{groups[i]} << 32U | numbers[i]);
        }
        level.pairs.number(pairs, batch, setting_.work, groups);
    }
}

void Grouping::add(const Batch& batch) {
    GroupNumbers groups;
    number_groups(batch, groups);
    if (size() > most_groups_) {
        throw world::LimitExceeded(
            fmt::format("there are more than {} groups (--max-groups)", most_groups_));
    }
    for (Totals& totals : totals_) {
        totals.make_room(size());
        totals.add(setting_, batch, levels_.empty() ? nullptr : &groups);
    }
}

std::vector<Key> Grouping::all_keys() const {
    std::vector<Key> keys(size() * levels_.size());
    for (std::uint32_t group = 1; !levels_.empty() && group <= size(); ++group) {
        Key* const own = &keys[(group - 1) * levels_.size()];
        std::uint32_t number = group;
        for (auto level = levels_.size() - 1; level > 0; --level) {
            const auto pair = levels_[level].pairs.key_of(number).bits[0];
            own[level] = levels_[level].key_of(static_cast<std::uint32_t>(pair));
            number = static_cast<std::uint32_t>(pair >> 32U);
        }
        own[0] = levels_[0].key_of(number);
    }
    return keys;
}

Result<std::vector<GroupColumn>> Grouping::finish() const {
    const std::size_t key_count = levels_.size();
    setting_.work.spend(size() * roots_.size());
    const auto keys = all_keys();
    const auto key_of = [&](std::uint32_t group, std::size_t level) -> const Key& {
        return keys[(group - 1) * key_count + level];
    };
    std::vector<std::uint32_t> groups(size());
    std::iota(groups.begin(), groups.end(), 1);
    std::ranges::sort(groups, [&](std::uint32_t left, std::uint32_t right) {
        setting_.work.spend(1);
        auto order = std::strong_ordering::equal;
        for (std::size_t level = 0; level < key_count && std::is_eq(order); ++level) {
            order = KeyOrder{roots_[level]->type == Type::text}(
                key_of(left, level), key_of(right, level), setting_.work);
        }
        return std::is_lt(order);
    });

    std::vector<GroupColumn> columns;
    for (std::size_t i = 0; i < roots_.size(); ++i) {
        if (i >= key_count && totals_[i - key_count].has_overflowed()) {
            return too_large(roots_[i]->get<Field>());
        }
        auto column = column_of(*roots_[i], groups, [&](std::uint32_t group) {
            return i < key_count ? key_of(group, i) : totals_[i - key_count].result(group);
        });
        ECSD_TRY(column);
        columns.push_back(std::move(*column));
    }
    return columns;
}

}  // namespace ecsd::query
