#include <array>
#include <vector>

#include <fmt/format.h>

#include <ecsd/document_type.hpp>

#include "base/raw_bytes.hpp"
#include "fuzz/mutation/message_tree.hpp"
#include "fuzz/samples.hpp"
#include "support/model/model_components.hpp"
#include "types/description_codec.hpp"

namespace ecsd::fuzz {
namespace {

constexpr std::string_view everything = "selection: {others: true, names: true, ttls: true}";

std::string command(std::string_view type, std::string_view fields = {}) {
    return fmt::format("{{action_type: {}, action: {{{}}}}},", type, fields);
}

/// Each suits the sample world, and so may not suit what the one before has left.
std::string random_requests(Random& random, int count) {
    const auto& world = sample_world().model;
    std::string stream;
    for (int number = 1; number <= count; ++number) {
        const auto request = model::random_request(random, world, world.entities.size() + 1);
        stream += stream_of(model::encode(request, 1000 + number, random.one_in(4) ? 2 : SIZE_MAX));
    }
    return stream;
}

std::string watches(std::string_view resume = {}) {
    const auto watch = [&](int id, std::string_view fields) {
        return command("Watch", fmt::format("id: {}, {}, {}", id, fields, resume));
    };
    return request_of(
        watch(1, R"(target_type: Filter, target: {condition: "game.Health.hp != 5"}, window: 2,
                    selection: {components: [{id: 1, revision: 1}],
                                optional: [{id: 17, revision: 1}, {id: 12, revision: 1}]})") +
        watch(2,
              fmt::format("target_type: Filter, target: {{}}, last_values: true, {}", everything)) +
        watch(4, R"(target_type: HandleList, skip: true, interval_us: 1500,
                    target: {handles: [{slot: 0, generation: 1}, {slot: 2, generation: 1}]},
                    selection: {optional: [{id: 0, revision: 1}], names: true})"));
}

/// Each field that the feature `queries` adds.
std::string questions() {
    const Parameters parameters{{"x", 0.5},
                                {"names", std::array{"hero1", ""}},
                                {"ways", std::vector(2, std::array{1.0F, 2.0F})}};
    const model::Filter filter{.condition = "game.Health.hp > $x or not @name in $names",
                               .parameters = parameters};
    const model::Handles pair{{0, 1}, {1, 1}};
    const model::Request request{
        model::Query{filter, model::Selection{}, 1, 5, {"Label desc, Position.x"}, true},
        model::Aggregate{filter, {"Team.faction, Label"}, {"count(), sum(Position.z)"}, true},
        model::Update{pair, "Bounds.min += $ways * $x", {}, true, parameters}};
    const auto* watch = R"({action_type: Watch,
        action: {id: 7, target_type: Filter, target: {condition: "$who->Label != $who"}},
        parameters: [{name: "who", type: Int8, data: [7], as_typed: "0v1"}]})";
    return request_of(watch, R"(features: ["queries"])") + stream_of(model::encode(request, 3000));
}

std::vector<Component> migrated_components() {
    using enum FieldType;
    auto renamed =
        model::value("game.Place", {{"x", int16}, {.name = "up", .type = float32, .was = "z"}});
    renamed.was = "game.Position";
    auto sheet = model::document("game.Sheet");
    auto type = std::make_shared<DocumentType>(*sheet.document);
    type->tables[0].fields[3].field.type = float64;
    type->tables[0].fields.push_back({.field = {"extra", uint8}, .id = 5});
    sheet.document = type;
    return {renamed, sheet,
            model::value("game.Health",
                         {{"hp", int8},
                          {.name = "new", .type = uint8, .init = {std::byte{4}}},
                          {"max", float32}},
                         true),
            model::collection("game.Orders", CollectionKind::fixed_ring, {.type = int64}, 2)};
}

}  // namespace

std::string request_of(std::string_view commands, std::string_view more) {
    return frame_of("Request", fmt::format("{{number: 2000, commands: [{}], {}}}", commands, more));
}

std::string sample_migration() {
    FrameBuilder frame(std::pmr::new_delete_resource());
    auto& builder = frame.builder();
    std::vector<flatbuffers::Offset<wire::Component>> components;
    for (const Component& component : migrated_components()) {
        components.push_back(encode_description(builder, component));
    }
    const auto migrate = wire::CreateMigrateDirect(builder, &components, 0, true);
    const std::vector commands{
        wire::CreateCommand(builder, wire::Action::Migrate, migrate.Union())};
    return std::string(
        as_text(frame.finish(wire::CreateRequestDirect(builder, 1500, &commands)).bytes()));
}

Inputs sample_conversations() {
    Random random(1);
    const Rig rig(sample_world().files);
    const auto position = fmt::format("{{epoch: {}, sequence: {}}}", rig.service().epoch,
                                      number(rig.store().sequence()));
    const auto spawn = command("Spawn", "count: 2");
    const auto query = request_of(command("Query", fmt::format("filter: {{}}, {}", everything)));
    const auto alone = [](std::string_view type, std::string_view fields = {}) {
        return request_of(command(type, fields), R"(features: ["journal"])");
    };
    Inputs talks{
        watches() + sample_migration() + query,
        questions() + sample_migration(),
        sample_migration() + random_requests(random, 1),
        request_of(command(
            "Migrate",
            "undefine: {data: [70, 114, 111, 122, 101, 110], offsets: [0, 6]}, allow_loss: true")),
        request_of(command("Describe") + command("Hash") + command("Stats")) + query,
        request_of(command("ReadLog", "follow: true, tail: 2")) +
            request_of(command("WriteLog", R"(text: "hello")") + spawn, R"(note: "tick=1")"),
        alone("Mark", R"(label: "save", keep: true)") + alone("Snapshot") + alone("Backup") +
            alone("ReadBackup", "file: 1, offset: 8") + alone("Seek", R"(moment: "save")") +
            alone("Step", "count: -1") + request_of(command("Stats")),
        watches() + request_of(spawn) + hello("position: " + position) +
            request_of(spawn, "retry: true") + watches("resume: " + position),
        request_of(command("Spawn", "count: 1100, from_template: {id: 25, revision: 1}")) +
            request_of(
                command("Update",
                        R"(target_type: Filter, target: {}, assignments: "game.Health.hp += 1")")),
    };
    for (int i = 0; i < 4; ++i) {
        auto talk =
            watches() + random_requests(random, 2) + frame_of("Taken", "{id: 1, updates: 1}");
        talks.push_back(talk + random_requests(random, 2) +
                        request_of(command("Unwatch", "id: 2")));
    }
    for (int i = 0; i < 16; ++i) {
        talks.push_back(random_requests(random, 8));
    }
    // The first three have watches, questions and a migration, and the last three are random.
    const std::size_t count = talks.size();
    for (std::size_t i = 0; i < count; ++i) {
        if (i < 3 || i + 3 >= count) {
            talks.push_back(hello({}, i % 3 == 1 ? "viewer" : "player") + talks[i]);
        }
        talks[i].insert(0, hello());
    }
    return talks;
}

}  // namespace ecsd::fuzz
