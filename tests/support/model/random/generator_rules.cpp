// The parts of Generator that put rules and indexes to work.

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "support/model/model_components.hpp"
#include "support/model/model_rules.hpp"
#include "support/model/random/composer.hpp"
#include "support/model/random/generator.hpp"

namespace ecsd::model {

Command Generator::about_rules(std::uint32_t id) {
    const Ref which{id, components[id].revision};
    const bool skip = random.one_in(2);
    switch (random.below(16)) {
        case 0:
            return change_of_rules(id);
        case 1:
            return Get{pointed_at(id), selection(blunder() ? 1 : 0), skip, true};
        case 2:
            return Despawn{random.one_in(4) ? Target{served_filter(id)} : pointed_at(id), skip};
        case 3:
            if (world.now_us) {
                Handles both = pointed_at(id);
                both.push_back(owner_of(id));
                return SetTtl{both, ttls(both.size()), true};
            }
            [[fallthrough]];
        case 4:
        case 5: {
            Composer composer(*this);
            composer.favour(id);
            const bool is_listed = random.one_in(2);
            Update command = composer.assignments(is_listed ? std::optional{2U} : std::nullopt);
            command.target =
                is_listed ? Target{Handles{owner_of(id), owner_of(id)}} : served_filter(id);
            command.skip = true;
            return command;
        }
        case 6:
        case 7:
        case 8:
        case 9: {
            const Handles whom = random.one_in(3) ? stretch() : handles(true);
            return Set{whom, {column(which, whom.size(), false)}, true};
        }
        case 10:
            if (auto keys = Composer(*this).neighbours(id); !keys.text.empty()) {
                return Aggregate{Filter{}, std::move(keys), Composer(*this).aggregates()};
            }
            [[fallthrough]];
        case 11:
        case 12:
            return Query{random.one_in(2) ? served_filter(id) : Filter{{which}},
                         Selection{},
                         random.below(3U),
                         random.below(6),
                         Composer(*this).served_order(id),
                         true};
        default:
            return Query{.filter = served_filter(id),
                         .selection = random.one_in(3) ? std::nullopt : std::optional{Selection{}},
                         .explain = true};
    }
}

Filter Generator::served_filter(std::uint32_t id) {
    Composer composer(*this);
    const auto test = std::make_shared<const Expression>(composer.served_test(id));
    return {{}, refs(random.one_in(8) ? 1 : 0), test->text, test, composer.parameters};
}

Handles Generator::pointed_at(std::uint32_t id) {
    Handles targets = random.one_in(4) ? handles(false) : Handles{};
    const auto holder = world.entities.find(owner_of(id));
    for (const FieldRule& rule : rules_in(components[id], id)) {
        const bool points = holder != world.entities.end() && !rule.policy.empty();
        for (const Entity target : points ? rule.handles_in(holder->second) : Handles{}) {
            targets.insert(targets.end(), target && targets.size() < 4 ? 1 : 0, target);
        }
    }
    return targets;
}

// Each starts from the sample, so that rules which were dropped come back.
Migrate Generator::change_of_rules(std::uint32_t id) {
    Component next = *std::ranges::find(ruled_samples(), components[id].name, &Component::name);
    if (next.layout) {
        next.layout = with_other_rules({.structure = next.layout}).structure;
    } else {
        next.element = with_other_rules(next.element);
    }
    if (random.one_in(4)) {
        next.attributes.clear();
    }
    return {std::move(next), !random.one_in(4), random.one_in(6)};
}

Field Generator::with_other_rules(Field field) {
    Attributes& attributes = field.attributes;
    if (field.structure) {
        std::vector<Field> fields;
        for (const Field& inner : field.structure->fields) {
            fields.push_back(with_other_rules(inner));
        }
        field.structure = make_struct(field.structure->name, std::move(fields));
    } else if (random.one_in(4)) {
        attributes.clear();
    } else if (random.one_in(2)) {
        if (attributes.contains("ecsd_relation")) {
            attributes["ecsd_relation"] =
                random.pick(std::array{"despawn", "remove", "clear", "refuse"});
        } else if (attributes.contains("ecsd_min")) {
            attributes["ecsd_min"] = random.pick(std::array{"0", "2"});
        } else if (attributes.contains("ecsd_unique")) {
            attributes["ecsd_index"] = "";
        }
    }
    return field;
}

}  // namespace ecsd::model
