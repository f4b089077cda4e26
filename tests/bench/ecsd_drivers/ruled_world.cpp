#include "bench/ecsd_drivers/ruled_world.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace bench {

RuledWorld::RuledWorld(const Cores& cores, RuledKind kind, Rule rule, std::size_t size,
                       Durability durability)
    : kind_(std::move(kind)),
      component_(kind_.component(rule == Rule::kept ? kind_.rule : ecsd::Attributes{})),
      selection_{.components = {component_.name}},
      server_(cores, durability),
      numbers_(size) {
    server_.client().define({component_}).value();
    owners_ = server_.client().spawn(size / 50 + 1).value();
}

Seconds RuledWorld::spawn() {
    const auto values = draw_anew(consecutive(0, numbers_.size()));
    return time_of(
        [&] { entities_ = server_.client().spawn(numbers_.size(), as_column(values)).value(); });
}

Seconds RuledWorld::set(Indexes indexes) {
    const auto values = draw_anew(indexes);
    const auto targets = elements_at(entities_, indexes);
    return time_of([&] { server_.client().set(targets, as_column(values)).value(); });
}

Seconds RuledWorld::increment() {
    for (auto& number : numbers_) {
        ++number;
    }
    return time_of([&] { server_.client().update(ecsd::Filter{}, kind_.increment).value(); });
}

std::vector<std::uint32_t> RuledWorld::pick(std::size_t count) {
    return pick_below(numbers_.size(), count, random_);
}

Seconds RuledWorld::find_by_value(Indexes indexes) {
    Seconds time{};
    for (const auto index : indexes) {
        const ecsd::Filter filter{.where = kind_.where,
                                  .params = {kind_.parameter(draw_of(index))}};
        ecsd::RawRows rows;
        time += time_of([&] { rows = server_.client().query_raw(filter, selection_).value(); });
        check_has(rows, index);
    }
    return time;
}

Seconds RuledWorld::get_by_handle(Indexes indexes) {
    Seconds time{};
    for (const auto index : indexes) {
        const ecsd::Entity entity = entities_[index];
        ecsd::RawRows rows;
        time += time_of([&] { rows = server_.client().get_raw(entity, selection_).value(); });
        check_has(rows, index);
    }
    return time;
}

void RuledWorld::check() {
    const auto rows = server_.client().get_raw(entities_, selection_).value();
    std::uint32_t index = 0;
    for (const auto& chunk : rows.chunks) {
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            check_value(chunk.columns[0][row], index++);
        }
    }
    check_answer(index == entities_.size(), "ecsd");
    find_by_value(pick(3));
}

Draw RuledWorld::draw_of(std::uint32_t index) const {
    return {numbers_[index], owners_[numbers_[index] % owners_.size()]};
}

RuledWorld::Values RuledWorld::draw_anew(Indexes indexes) {
    Values values;
    for (const auto index : indexes) {
        numbers_[index] = random_.below(kind_.range);
        const auto value = kind_.bytes(draw_of(index));
        const auto bytes = std::as_bytes(std::span{value});
        values.bytes.insert(values.bytes.end(), bytes.begin(), bytes.end());
        values.offsets.push_back(static_cast<std::uint32_t>(values.bytes.size()));
    }
    return values;
}

ecsd::Column RuledWorld::as_column(const Values& values) const {
    return component_.is_variable()
               ? ecsd::Column::each(component_.name, values.bytes, values.offsets)
               : ecsd::Column::each(component_.name, values.bytes);
}

void RuledWorld::check_has(const ecsd::RawRows& rows, std::uint32_t index) const {
    for (const auto& chunk : rows.chunks) {
        const auto found = std::ranges::find(chunk.entities, entities_[index]);
        if (found != chunk.entities.end()) {
            check_value(chunk.columns[0][found - chunk.entities.begin()], index);
            return;
        }
    }
    check_answer(false, "ecsd");
}

void RuledWorld::check_value(std::span<const std::byte> value, std::uint32_t index) const {
    const auto expected = kind_.bytes(draw_of(index));
    check_answer(std::ranges::equal(value, std::as_bytes(std::span{expected})), "ecsd");
}

}  // namespace bench
