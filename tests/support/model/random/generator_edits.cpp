#include <algorithm>
#include <array>

#include "support/model/random/generator.hpp"

namespace ecsd::model {

std::optional<Ref> Generator::any_collection() {
    Refs all;
    for (std::uint32_t id = 0; id < components.size(); ++id) {
        if (components[id].kind == ComponentKind::collection) {
            all.emplace_back(id, components[id].revision);
        }
    }
    return all.empty() ? std::nullopt : std::optional{random.pick(all)};
}

Target Generator::holders(Ref which, bool skip) {
    if (random.one_in(6)) {
        return skip ? target(skip) : Filter{{which}};
    }
    Handles all;
    for (auto at = world.entities.find(live_entity());
         at != world.entities.end() && all.size() < 12; ++at) {
        const auto found = at->second.values.find(which.id);
        if (found != at->second.values.end() && (!found->second.empty() || random.one_in(4))) {
            all.push_back(at->first);
        }
    }
    if (skip && random.one_in(4)) {
        return all;
    }
    Handles list;
    for (int left = all.empty() ? 0 : 1 + random.below(skip ? 6 : 2); left > 0; --left) {
        list.push_back(!skip || !random.one_in(4) ? random.pick(all)
                       : random.one_in(2)         ? live_entity()
                                                  : bad_entity());
    }
    return list;
}

std::int64_t Generator::any_index() {
    if (random.one_in(20)) {
        return random.one_in(2) ? INT64_MIN : INT64_MAX;
    }
    const std::int64_t place = random.below(random.pick(std::array{1, 2, 4, 12}));
    return random.one_in(2) ? place : -1 - place;
}

ElementRange Generator::range(Ref which) {
    return {
        which, any_index(),
        blunder() ? -2 : random.pick(std::array<std::int64_t, 7>{-1, -1, 0, 1, 2, 5, INT64_MAX})};
}

Push Generator::push(Ref which) {
    Push command{.skip = random.one_in(2)};
    command.target = random.one_in(2) ? holders(which, command.skip) : target(command.skip);
    const auto count = size_of(command.target);
    const bool is_filter = std::holds_alternative<Filter>(command.target);
    command.column = random.one_in(2) ? column(which, count, is_filter)
                                      : element_column(which, count, is_filter);
    if (!blunder()) {
        command.column.capacities.clear();
    }
    if (random.one_in(3)) {
        command.keep = blunder() ? -2 : random.below(7);
    }
    return command;
}

// A random struct is seldom in a collection, so most values are taken from the targets.
EraseValue Generator::erase_value(Ref which, const Target& whom, bool skip) {
    auto elements = element_column(which, size_of(whom), std::holds_alternative<Filter>(whom));
    const std::size_t size = component_of(which).element.size();
    const auto* list = std::get_if<Handles>(&whom);
    for (std::size_t i = 0; list != nullptr && i < list->size(); ++i) {
        const auto row = world.entities.find((*list)[i]);
        if (row == world.entities.end() || !row->second.values.contains(which.id)) {
            continue;
        }
        const Bytes& held = row->second.values.at(which.id);
        if (held.size() >= size && !random.one_in(8)) {
            std::copy_n(&held[random.below(held.size() / size) * size], size,
                        &elements.data[elements.uniform ? 0 : i * size]);
        }
    }
    return {whom, elements, skip};
}

Command Generator::edit(Ref which) {
    if (random.one_in(3)) {
        return push(which);
    }
    const bool skip = !random.one_in(4);
    const auto whom = holders(which, skip);
    const auto count = size_of(whom);
    const auto indexes = [&] { return numbers(count, [&] { return any_index(); }); };
    switch (random.below(6)) {
        case 0:
            return Pop{whom, blunder() ? Ref{0} : which, random.one_in(2) ? 1 : random.below(4U),
                       random.one_in(2), skip};
        case 1:
            return Trim{whom, which,
                        numbers(count, [&] { return blunder() ? -2 : random.below(6); }), skip};
        case 2:
            return SetAt{whom, element_column(which, count, std::holds_alternative<Filter>(whom)),
                         indexes(), skip};
        case 3:
            return EraseAt{whom, which, indexes(), skip};
        case 4:
            return Insert{whom, element_column(which, count, std::holds_alternative<Filter>(whom)),
                          indexes(), skip};
        default:
            return erase_value(which, whom, skip);
    }
}

}  // namespace ecsd::model
