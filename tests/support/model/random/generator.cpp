#include "support/model/random/generator.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/model/model_player.hpp"

namespace ecsd::model {

Spawn Generator::spawn(std::uint32_t count) {
    Spawn command{count, columns(count, false)};
    if (count < 8 && random.one_in(2)) {
        command.names = new_names(count);
    }
    if (const auto known = templates(); !known.empty() && random.one_in(3)) {
        command.from_template = blunder() ? Ref{0} : random.pick(known);
    }
    if (world.now_us && random.one_in(count < 8 ? 3 : 8)) {
        command.ttls_us = ttls(count);
    }
    spawned_ += count;
    return command;
}

Command Generator::other() {
    if (const auto id = ruled_id(); id && random.one_in(4)) {
        return about_rules(*id);
    }
    const bool skip = random.one_in(2);
    if (const auto which = any_collection(); which && random.one_in(3)) {
        return edit(*which);
    }
    if (world.now_us && random.one_in(20)) {
        const auto whom = random.one_in(8) ? target(skip) : list_target(skip);
        return SetTtl{whom, ttls(size_of(whom)), skip};
    }
    if (random.one_in(10)) {
        return update(skip);
    }
    switch (random.below(growing_ ? 16 : 20)) {
        case 0:
            return random.one_in(2) ? define() : define_templates();
        case 1:
            return random.one_in(2) ? Command{Hash{}} : Command{describe()};
        case 2:
        case 3:
        case 4:
        case 5:
            return set(skip);
        case 6:
            return Remove{target(skip), refs(3), skip};
        case 7:
        case 8:
            return rename(skip);
        case 9:
        case 10:
            return Get{target(skip), selection(skip ? 2 : random.below(2U)), skip};
        case 11:
        case 12:
            return query();
        case 13:
            return aggregate();
        case 14:
            return expectation();
        default:
            return despawn(skip);
    }
}

Handles Generator::handles(bool skip) {
    Handles list;
    for (int left = random.below(6); left > 0; --left) {
        if (skip ? random.one_in(4) : random.one_in(40)) {
            list.push_back(bad_entity());
        } else if (!list.empty() && random.one_in(5)) {
            list.push_back(random.pick(list));
        } else if (spawned_ > 0 && random.one_in(3)) {
            list.push_back(pending_entity(blunder() ? spawned_ : random.below(spawned_)));
        } else if (!world.entities.empty()) {
            list.push_back(live_entity());
        }
    }
    return list;
}

// Entities in neighbouring slots, which are often in neighbouring rows.
Handles Generator::stretch() {
    Handles list;
    auto left = random.below(world.entities.size() / 2 + 2);
    for (auto at = world.entities.find(live_entity()); at != world.entities.end() && left > 0;
         ++at, --left) {
        if (!random.one_in(300)) {
            list.push_back(at->first);
        }
    }
    if (random.one_in(4)) {
        std::ranges::reverse(list);
    }
    return list;
}

Target Generator::list_target(bool skip) {
    if (spawned_ > 0 && random.one_in(3)) {
        const auto first = random.below(spawned_);
        return SpawnRange{first, blunder() ? spawned_ + 1 : random.below(spawned_ - first + 1)};
    }
    if (!world.names.empty() && random.one_in(4)) {
        Names names(random.below(4U));
        std::ranges::generate(names,
                              [&] { return skip && random.one_in(3) ? any_name() : used_name(); });
        return names;
    }
    return handles(skip);
}

Target Generator::target(bool skip) {
    if (random.one_in(5)) {
        return filter();
    }
    return random.one_in(5) ? stretch() : list_target(skip);
}

std::size_t Generator::size_of(const Target& target) {
    if (const auto* range = std::get_if<SpawnRange>(&target)) {
        return range->count;
    }
    if (const auto* names = std::get_if<Names>(&target)) {
        return names->size();
    }
    const auto* list = std::get_if<Handles>(&target);
    return list != nullptr ? list->size() : 1;
}

std::vector<Column> Generator::columns(std::size_t count, bool must_be_uniform) {
    std::vector<Column> list(random.one_in(20) ? 0 : 1 + random.below(4U));
    std::ranges::generate(list, [&] { return column(ref(), count, must_be_uniform); });
    return list;
}

Names Generator::new_names(std::size_t count) {
    Names names(blunder() ? count + 1 : count);
    for (std::size_t i = 0; i < std::min<std::size_t>(names.size(), 6); ++i) {
        names[i] = blunder() ? "12v3" : any_name();
        if (random.one_in(4) || (world.names.contains(names[i]) && !random.one_in(8))) {
            names[i].clear();
        }
    }
    return names;
}

Selection Generator::selection(std::size_t most_required) {
    Selection result{refs(most_required), refs(3), random.one_in(2), random.one_in(2),
                     random.one_in(2)};
    for (int left = random.below(3); left > 0; --left) {
        const auto which = any_collection();
        const auto is_cut = [&](const auto& range) { return range.component.id == which->id; };
        if (which && std::ranges::none_of(result.ranges, is_cut)) {
            result.ranges.push_back(range(*which));
            if (!result.others) {
                result.optional.push_back(*which);
            }
        }
    }
    return result;
}

Numbers Generator::numbers(std::size_t count, const std::function<std::int64_t()>& draw) {
    Numbers list(blunder() ? count + 2 : random.one_in(3) ? 1 : count);
    std::ranges::generate(list, draw);
    return list;
}

// They fall on a tick, or a microsecond to either side of one.
Numbers Generator::ttls(std::size_t count) {
    auto list = numbers(count, [&]() -> std::int64_t {
        if (random.one_in(4)) {
            return random.pick(std::array<std::int64_t, 4>{-1, -1, 0, 86'400'000'000});
        }
        const auto ticks = 1 + random.below(random.one_in(2) ? 8 : 80);
        return ticks * tick.count() + random.below(3) - 1;
    });
    if (!list.empty() && blunder()) {
        list.back() = -2;
    }
    return list;
}

Describe Generator::describe() {
    Names names(random.below(3U));
    std::ranges::generate(names,
                          [&] { return blunder() ? "Missing" : random.pick(components).name; });
    return {names};
}

Set Generator::set(bool skip) {
    Set command{.target = target(skip), .skip = skip};
    command.columns =
        columns(size_of(command.target), std::holds_alternative<Filter>(command.target));
    const auto is_field = [](const Column& part) { return !part.field.empty(); };
    // Few targets all have a component, so a field without `skip` is mostly refused.
    command.skip |= std::ranges::any_of(command.columns, is_field) && !random.one_in(4);
    return command;
}

Update Generator::update(bool skip) {
    const auto whom =
        random.one_in(2) ? Target{random.one_in(3) ? Filter{} : filter()} : target(skip);
    Update command = update_of(whom, size_of(whom));
    // Few targets have all the components.
    command.skip = skip || !random.one_in(4);
    return command;
}

Rename Generator::rename(bool skip) {
    if (world.names.size() > 1 && random.one_in(3)) {
        const Names pair{used_name(), used_name()};
        return {pair, {pair[1], pair[0]}, skip};
    }
    const auto whom = blunder() ? Target{Filter{}} : list_target(skip);
    return {whom, new_names(size_of(whom)), skip};
}

Despawn Generator::despawn(bool skip) {
    if (!growing_ && random.one_in(12)) {
        return {Filter{}, skip};
    }
    return {growing_ && !random.one_in(8) ? Target{handles(skip)} : target(skip), skip};
}

Query Generator::query() {
    Query command{filter()};
    if (!random.one_in(3)) {
        command.selection = selection(1);
    }
    if (random.one_in(3)) {
        command.order = order();
    }
    command.explain = random.one_in(8);
    if (random.one_in(3)) {
        command.offset = random.below(world.entities.size() / 4 + 2);
    }
    if (random.one_in(3)) {
        command.limit = static_cast<std::int64_t>(random.below(world.entities.size() / 4 + 2));
    }
    return command;
}

Expect Generator::expected_values(const Row& row) {
    Expect command{Handles{random.one_in(6) ? live_entity() : row.entity}};
    if (random.one_in(3)) {
        command.names = Names{row.name};
    }
    for (const auto& [id, bytes] : row.values) {
        if (id >= components.size() || random.one_in(3)) {
            continue;
        }
        const Ref which{id, components[id].revision};
        Bytes& data = command.columns.emplace_back(uniform(which, bytes)).data;
        if (components[id].kind == ComponentKind::collection && random.one_in(2)) {
            const std::ptrdiff_t size = components[id].element.size();
            const auto first = random.below(std::ssize(data) / size + 1);
            command.ranges.push_back({which, first});
            data.erase(data.begin(), data.begin() + first * size);
        }
    }
    return command;
}

Command Generator::expectation() {
    if (const auto row = world.entities.find(live_entity());
        row != world.entities.end() && random.one_in(2)) {
        return expected_values(row->second);
    }
    if (random.one_in(2)) {
        return Expect{list_target(false), random.one_in(2) ? filter() : Filter{}};
    }
    return ExpectCount{filter(), random.below(2U), random.one_in(4) ? random.below(20) : -1};
}

Request random_request(test::Random& random, const World& world, std::size_t wanted_entities,
                       std::size_t id_bound) {
    const bool growing = world.entities.size() < wanted_entities;
    // The spawns come first, since a field may refer to a later one.
    std::vector<std::optional<std::uint32_t>> spawns(random.below(6U));
    std::uint32_t planned = 0;
    for (auto& count : spawns) {
        if (random.one_in(growing ? 4 : 12)) {
            const bool is_bulk = growing && random.one_in(6);
            count = static_cast<std::uint32_t>(random.below(is_bulk ? wanted_entities + 1 : 6));
            planned += *count;
        }
    }
    Generator generator({random, world, planned, id_bound}, growing);
    Request request;
    if (!generator.has_components()) {
        request.emplace_back(generator.first_define());
        request.emplace_back(generator.define_templates());
    }
    for (const auto count : spawns) {
        request.push_back(count ? Command{generator.spawn(*count)} : generator.other());
    }
    return request;
}

}  // namespace ecsd::model
