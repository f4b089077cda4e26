#include "simulation/workload.hpp"

#include <array>

#include <fmt/format.h>

#include "support/model/model_components.hpp"
#include "support/model/model_player.hpp"
#include "support/watch_model/random_watch.hpp"

namespace ecsd::test::simulation {
namespace {

constexpr std::size_t wanted_entities = 24;

/// All that the model's generator chooses from. It is defined at once, and only its rules are
/// migrated, since a request may run long after it was made, and its expressions must still mean
/// the same.
const std::vector<Component>& fixed_components() {
    static const auto all = [] {
        auto components = model::sample_components();
        const auto& variable = model::variable_samples();
        components.insert(components.end(), variable.begin(), variable.end());
        const auto& ruled = model::ruled_samples();
        components.insert(components.end(), ruled.begin(), ruled.end());
        for (int i = 0; i < 6; ++i) {
            components.push_back(model::entity_template(fmt::format("kit.T{}", i), {}));
        }
        return components;
    }();
    return all;
}

/// The component that migrates, back and forth.
Component score(bool has_bonus) {
    std::vector<Field> fields{{"points", FieldType::int32}};
    if (has_bonus) {
        fields.push_back({"bonus", FieldType::uint16});
    }
    Component component = model::value("sim.Score", fields, has_bonus);
    component.attributes["ecsd_sampled"] = "0.01s";
    return component;
}

/// No entity has this component. To select it makes a small world's reply long.
model::Ref wide_ref() {
    return static_cast<std::uint32_t>(fixed_components().size() + 2);
}

model::Define whole_schema() {
    model::Define define{fixed_components()};
    // The generator's wrong references reach one id further.
    define.components.push_back(model::tag("sim.Spare"));
    define.components.push_back(score(false));
    const Field filler{.name = "filler", .type = FieldType::uint64, .length = 8000};
    define.components.push_back(model::value("sim.Wide", {filler}));
    return define;
}

model::Command long_query() {
    model::Query query{.selection = model::Selection{}, .limit = 14};
    query.selection->optional = {0, 1, 2, 3, wide_ref()};
    query.selection->ttls = true;
    return query;
}

model::Command set_score(model::Choices& choose) {
    const Component& current = *choose.world.component("sim.Score");
    const Field whole{.type = FieldType::structure, .structure = current.layout};
    const model::Ref ref{static_cast<std::uint32_t>(current.id), current.revision};
    model::Set set{model::Handles{choose.live_entity(), choose.live_entity()}, {}, true};
    set.columns.push_back(model::uniform(ref, choose.values(whole, 1)));
    return set;
}

/// Random requests alone would seldom write a sampled value twice.
model::Command movement(model::Choices& choose) {
    const Component& place = *choose.world.component("rule.Place");
    const Field whole{.type = FieldType::structure, .structure = place.layout};
    const model::Ref ref{static_cast<std::uint32_t>(place.id), place.revision};
    return model::Set{model::Filter{.none_of = {choose.ref()}},
                      {model::uniform(ref, choose.values(whole, 1))}};
}

/// Stores a sampled value in a component that is journaled.
model::Command copy_of_place(const model::World& world) {
    const auto x_of = [&](const char* name) {
        const Component& component = *world.component(name);
        return model::Expression{.component = static_cast<std::uint32_t>(component.id),
                                 .field = component.layout->fields.front()};
    };
    return model::Update{model::Filter{},
                         "game.Position.x = rule.Place.x",
                         {{x_of("game.Position"), x_of("rule.Place")}}};
}

/// Names slot after slot, which the server checks a block at a time. Each handle has its slot's
/// own generation, so only oddness tells those of free slots from the live ones.
model::Command sweep_of_slots(Random& random, const model::World& world) {
    model::Handles handles;
    const auto note = [&](std::uint32_t slot, std::uint32_t generation) {
        while (handles.size() <= slot) {
            handles.push_back({static_cast<std::uint32_t>(handles.size()), 0});
        }
        handles[slot].generation = generation;
    };
    for (const Entity entity : world.gone) {
        note(entity.slot, entity.generation + 1);
    }
    for (const auto& [entity, row] : world.entities) {
        note(entity.slot, entity.generation);
    }
    return model::Get{std::move(handles), {}, random.one_in(2)};
}

watching::Command history_command(Random& random, Key key) {
    if (random.one_in(2)) {
        return watching::Snapshot{};
    }
    if (random.one_in(3)) {
        return watching::Backup{};
    }
    return watching::Mark{fmt::format("m{}.{}", key.first, key.second), random.one_in(3)};
}

Errand other_errand(model::Choices& choose, Key key) {
    auto& random = choose.random;
    Errand errand{.is_doomed = random.one_in(6)};
    switch (random.below(10)) {
        case 0:
            errand.other = watching::Migrate{{score(random.one_in(2))}};
            break;
        case 1:
            errand.other = watching::Stats{};
            break;
        case 2:
            errand.other = watching::ReadLog{random.one_in(2)};
            break;
        case 3:
            errand.other = watching::WriteLog{choose.any_name()};
            break;
        case 4:
        case 5:
        case 6:
            return {.other = history_command(random, key)};
        default:
            errand.other = watching::random_watch(choose, static_cast<std::uint32_t>(key.second));
    }
    return errand;
}

}  // namespace

Errand random_errand(Random& random, const model::World& world, Key key) {
    if (world.components.empty()) {
        return {{whole_schema()}};
    }
    const auto id_bound = fixed_components().size();
    if (!random.one_in(3)) {
        const auto wanted = random.one_in(8) ? 0 : wanted_entities;
        return {.commands = model::random_request(random, world, wanted, id_bound),
                .journals_all = random.one_in(5)};
    }
    model::Choices choose(random, world, 0, id_bound);
    switch (random.below(24)) {
        case 0:
            return {{long_query()}};
        case 1:
            return {audit()};
        case 2:
            return {{model::Define{{model::tag(fmt::format("sim.Tag{}", random.below(4)))}}}};
        case 3:
        case 4:
            return {{set_score(choose)}};
        case 5:
        case 6:
        case 7:
            return {{model::Spawn{1 + random.below(8U)}}};
        case 8:
            return {{sweep_of_slots(random, world)}};
        case 9:
        case 10:
        case 11:
            return {.commands = {movement(choose)}, .journals_all = random.one_in(5)};
        case 12:
        case 13:
        case 14:
            return {{movement(choose), copy_of_place(world), movement(choose)}};
        default:
            return other_errand(choose, key);
    }
}

model::Request audit() {
    model::Request request{model::Describe{}, model::Hash{}};
    request.emplace_back(
        model::Query{.selection = model::Selection{.others = true, .names = true, .ttls = true}});
    return request;
}

bool asks_for_long_reply(const Errand& errand) {
    const auto* query =
        errand.commands.size() == 1 ? std::get_if<model::Query>(errand.commands.data()) : nullptr;
    return query != nullptr && query->selection && !query->selection->optional.empty() &&
           query->selection->optional.back().id == wide_ref().id;
}

// The field that both layouts have comes first, so to convert a value is to resize it.
model::Reply migrate(model::World& world, const watching::Migrate& migration) {
    Component next = migration.components.at(0);
    const Component old = *world.component(next.name);
    if (!model::same_definition(old, next)) {
        const auto id = static_cast<std::uint32_t>(world.components.size());
        for (auto& [entity, row] : world.entities) {
            if (auto value = row.values.extract(static_cast<std::uint32_t>(old.id))) {
                value.mapped().resize(next.size());
                row.values[id] = value.mapped();
            }
        }
        next.id = ComponentId{id};
        next.revision = old.revision + 1;
        next.short_name = old.short_name;
        world.components.at(static_cast<std::size_t>(old.id)) = {};
        world.components.push_back(next);
        ++world.sequence;
    }
    return {.sequence = world.sequence};
}

std::vector<Frame> encode(const Errand& errand, std::uint64_t number, bool retry, Random& random) {
    if (!errand.other) {
        const auto per_frame = random.pick(std::array<std::size_t, 4>{1, 2, SIZE_MAX, SIZE_MAX});
        return model::encode(errand.commands, number, per_frame, retry, !errand.journals_all);
    }
    watching::Request request{*errand.other};
    if (errand.is_doomed) {
        request.emplace_back(model::Get{model::Handles{Entity{}}});
    }
    std::vector<Frame> frames;
    frames.push_back(watching::encode_request(request, number, retry));
    return frames;
}

void count_commands(Trace& trace, const Errand& errand) {
    const auto frame = errand.other ? watching::encode_request({*errand.other})
                                    : std::move(model::encode(errand.commands, 0).front());
    for (const auto* command : *frame.message().body_as_Request()->commands()) {
        trace.count(wire::EnumNameAction(command->action_type()));
    }
}

}  // namespace ecsd::test::simulation
