#include <algorithm>
#include <array>

#include "base/raw_bytes.hpp"
#include "fuzz/mutation/message_tree.hpp"
#include "fuzz/samples.hpp"
#include "notation/remote_names.hpp"
#include "notation/value_operand.hpp"
#include "schema_file/schema_reader.hpp"
#include "support/model/model_components.hpp"
#include "support/model/model_rules.hpp"
#include "support/model/random/choices.hpp"

namespace ecsd::fuzz {
namespace {

constexpr std::size_t sample_entities = 16;

const std::array rich_values{
    R"(Tree={"name":"oak","level":9,"mode":"Write Top","maybe":0.5,"colour":"Red",
        "wide":{"ends":[{"x":1},{"y":-2}],"on":true},"thing_type":"Word","thing":"hi",
        "things_type":["Spot","NONE","Tree"],"things":[{"x":2},null,{"name":"twig"}],
        "item":{"id":"7","name":"axe"},"children":[{"name":"ash"}],"words":["a",""],
        "points":[{"x":"NaN"}],"colours":["Blue"],"longs":[-1],"inner":{"weight":2}})",
    R"(Links={"owner":"1v1","others":["2v1",null],"next":{"next":{}}})",
    R"(Wide={"ends":[{"x":1.5,"y":3},{}],"mode":"Read","on":true})",
    R"(Blob={"data":[0,0,1]})",
};

void play_and_check(Rig& rig, model::Player& player, const std::vector<Frame>& request) {
    std::vector<Frame> reply;
    for (const auto& frame : split_frames(rig.exchange(stream_of(request)))) {
        reply.push_back(verified_frame(frame).value());
    }
    if (const auto problem = player.check(reply); !problem.empty()) {
        broken_invariant(problem.c_str());
    }
}

void add_rich_entity(Rig& rig) {
    model::Define define;
    for (auto& declared :
         cli::read_schema(ECSD_SOURCE_DIR "/tests/schema/schema_file/schemas/rich.fbs").value()) {
        define.components.push_back(std::move(declared.component));
    }
    invariant(!rig.run({define}).error, "the rich components are defined");

    model::Spawn spawn{.count = 2, .ttls_us = {3000, -1}};
    ValueReader reader;
    for (const char* text : rich_values) {
        const auto [component, bytes, capacity] =
            cli::parse_value_operand(text, rig.store().world().catalog(), reader, {}).value().value;
        spawn.columns.push_back(
            model::uniform(static_cast<std::uint32_t>(component->id), model::utf8(as_text(bytes))));
    }
    invariant(!rig.run({spawn}).error, "the rich values are stored");
}

/// Entities that have most components, with something in each.
model::Request populous_request(const model::World& world) {
    Random random(1);
    model::Choices choices(random, world, 0);
    model::Spawn spawn{4};
    for (std::uint32_t id = 0; id < world.components.size(); ++id) {
        if (!world.components[id].recipe) {
            spawn.columns.push_back(choices.column(id, spawn.count, false));
        }
    }
    return {spawn};
}

/// Two entities with every component that has rules. The second points at the first.
model::Request linked_request(const model::World& world) {
    model::Spawn spawn{2};
    for (const Component& sample : model::ruled_samples()) {
        const auto id = static_cast<std::uint32_t>(world.component(sample.name)->id);
        std::vector values(2, model::Bytes(sample.layout ? sample.size() : sample.element.size()));
        for (const model::FieldRule& rule : model::rules_in(sample, id)) {
            if (!rule.policy.empty()) {
                store(&values[1][rule.field.offset], pending_entity(0));
            } else if (rule.is_unique || rule.min > 0) {
                values[0][rule.field.offset] = 'a';
                values[1][rule.field.offset] = 'b';
            }
        }
        auto& column = spawn.columns.emplace_back(model::column_of(id, values));
        column.offsets.resize(sample.layout ? 0 : column.offsets.size());
    }
    return {spawn};
}

SampleWorld make_sample_world() {
    Rig rig({});
    rig.exchange(hello());
    model::Player player(3, sample_entities);
    model::Define define{model::sample_components()};
    std::ranges::copy(model::variable_samples(), std::back_inserter(define.components));
    define.components.push_back(model::entity_template(
        "kit.Scout", {.members = {{"health", "game.Health", {{"max", {std::byte{9}, {}}}}},
                                  {"pulse", "game.Pulse", {{.capacity = 5}}}}}));
    play_and_check(rig, player, player.play({define}));
    play_and_check(rig, player, player.play(populous_request(player.world())));
    invariant(!player.reply().error, "the samples have every component");
    play_and_check(rig, player, player.play({model::Define{model::ruled_samples()}}));
    play_and_check(rig, player, player.play(linked_request(player.world())));
    invariant(!player.reply().error, "the samples have every rule");
    while (player.world().entities.size() < sample_entities) {
        play_and_check(rig, player, player.next());
    }
    add_rich_entity(rig);
    rig.exchange(request_of("{action_type: Snapshot, action: {}}"));
    rig.stop_and_check();

    SampleWorld sample{.files = rig.files(),
                       .model = player.world(),
                       .rich_values = {rich_values.begin(), rich_values.end()}};
    for (const Component* component : rig.store().world().catalog().all()) {
        sample.descriptions.push_back(*component);
    }
    sample.catalog = cli::catalog_of(sample.descriptions).value();
    return sample;
}

}  // namespace

const SampleWorld& sample_world() {
    static const SampleWorld sample = make_sample_world();
    return sample;
}

void play_requests(Rig& rig, model::Player& player, int count) {
    for (; count > 0; --count) {
        rig.tick();
        player.set_time(rig.store().clock().now());
        play_and_check(rig, player, player.next());
    }
}

}  // namespace ecsd::fuzz
