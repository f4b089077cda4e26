#include "support/model/model_components.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include <ecsd/document_type.hpp>

namespace ecsd::model {
namespace {

void add_parts(const Field& field, std::vector<Field>& parts) {
    parts.push_back(field);
    for (std::uint32_t i = 0; i < field.length; ++i) {
        Field element = field;
        element.name += "[" + std::to_string(i) + "]";
        element.offset += i * field.element_size();
        element.length = 0;
        add_parts(element, parts);
    }
    if (field.length == 0 && field.structure) {
        for (Field inner : field.structure->fields) {
            inner.name = field.name + "." + inner.name;
            inner.offset += field.offset;
            add_parts(inner, parts);
        }
    }
}

std::vector<Component> make_samples() {
    using enum FieldType;
    const auto faction = std::make_shared<const EnumType>(
        EnumType{"game.Faction", int16, false, {{"Wild", -2}, {"Town", 1}, {"Raiders", 7}}});
    const auto senses = std::make_shared<const EnumType>(
        EnumType{"game.Senses", uint8, true, {{"Sight", 1}, {"Smell", 2}, {"Touch", 16}}});
    const auto point = make_struct("game.Point", {{"x", float32}, {"y", float32}});
    const auto item = make_struct("game.Item", {{"worn", boolean}, {"maker", handle}});
    return {
        value("game.Position", {{"x", float32}, {"y", float32}, {"z", float64}}),
        value("game.Health", {{"hp", int32}, {"max", uint16}}),
        tag("game.Enemy"),
        value("game.Burning", {{"turns", uint8}, {"source", handle}}, true),
        tag("game.Selected", true),
        value("game.Team", {{.name = "faction", .type = int16, .enumeration = faction},
                            {"leader", boolean},
                            {.name = "senses", .type = uint8, .enumeration = senses}}),
        value("game.Bounds", {{.name = "min", .type = structure, .structure = point},
                              {.name = "max", .type = structure, .structure = point}}),
        value("game.Gear", {{.name = "resist", .type = int8, .length = 3},
                            {.name = "items", .type = structure, .length = 2, .structure = item}}),
        value("game.Purse", {{"debt", int64}, {"gold", uint64}, {"keys", uint32}}, true),
        value("other.Health", {{"hp", uint8}}),
        tag("Frozen"),
    };
}

std::vector<Component> make_ruled_samples() {
    using enum FieldType;
    using enum CollectionKind;
    const auto field = [](const char* name, FieldType type, Attributes attributes) {
        return Field{.name = name, .type = type, .attributes = std::move(attributes)};
    };
    const auto link = [&](const char* name, const char* policy) {
        return field(name, handle, {{"ecsd_relation", policy}});
    };
    const auto text = [](const char* name, const char* attribute, bool sparse) {
        Component component = text_component(name, sparse);
        component.element.attributes[attribute] = "";
        return component;
    };
    const auto spatial = [](Component component, const char* axes) {
        component.attributes["ecsd_spatial"] = axes;
        return component;
    };
    const Attributes ordered{{"ecsd_index", ""}};
    Field mount = link("mount", "remove");
    mount.attributes["ecsd_unique"] = "";
    Field rank = field("rank", int8, ordered);
    rank.enumeration = std::make_shared<const EnumType>(
        EnumType{"rule.Rank", int8, false, {{"Exile", -1}, {"Novice", 0}, {"Elder", 3}}});
    Field charges = field("charges", int8, {{"ecsd_min", "-2"}, {"ecsd_max", "127"}});
    charges.length = 2;
    const auto cell = make_struct("rule.Cell", {{"x", int16}, {"y", int16}});
    const auto tie =
        make_struct("rule.Tie", {link("to", "despawn"), field("pull", float64, ordered)});

    std::vector samples{
        value("rule.Inside", {link("parent", "despawn")}),
        value("rule.Member", {link("guild", "refuse"), rank, link("sponsor", "remove")}),
        value("rule.Riding", {mount, field("pace", float32, ordered), link("goal", "clear")}, true),
        value("rule.Aim", {link("target", "clear"), field("shots", uint8, {{"ecsd_min", "1"}})}),
        value("rule.Account",
              {field("id", uint64, {{"ecsd_unique", ""}}), field("xp", int64, ordered)}),
        value("rule.Wallet", {field("gold", uint32, {{"ecsd_min", "0"}, {"ecsd_max", "100"}}),
                              field("debt", int16, {{"ecsd_min", "-2"}, {"ecsd_index", ""}}),
                              field("share", float32, {{"ecsd_max", "5"}}), charges}),
        spatial(value("rule.Place", {{"x", float32}, {"y", float32}, {"z", float32}}), "x,z"),
        spatial(value("rule.Camp",
                      {{.name = "at", .type = structure, .structure = cell},
                       {.name = "tie", .type = structure, .structure = tie}},
                      true),
                "at.x,at.y"),
        text("rule.Email", "ecsd_unique", false),
        text("rule.Title", "ecsd_index", true),
        collection("rule.Pals", list, link("", "remove")),
        collection("rule.Seen", fixed_ring, link("", "clear"), 4, true),
        collection("rule.Parts", queue, link("", "despawn"), 0, true),
        collection("rule.Pins", array_ring, link("", "refuse"), 2),
    };
    for (Component& sample : samples) {
        if (sample.name == "rule.Wallet" || sample.name == "rule.Place") {
            sample.attributes["ecsd_sampled"] = sample.name == "rule.Place" ? "0.01s" : "0.02s";
        }
        sample.known_attributes = {"ecsd_index",   "ecsd_max",     "ecsd_min",   "ecsd_relation",
                                   "ecsd_sampled", "ecsd_spatial", "ecsd_unique"};
    }
    return samples;
}

bool same_field(const Field& a, const Field& b) {
    return a.name == b.name && a.type == b.type && a.offset == b.offset && a.size() == b.size() &&
           a.attributes == b.attributes &&
           (!a.structure ||
            std::ranges::equal(a.structure->fields, b.structure->fields, same_field));
}

std::vector<Component> make_variable_samples() {
    using enum FieldType;
    using enum CollectionKind;
    const auto& team = sample_components().at(5).layout->fields;
    const Field faction{.type = int16, .enumeration = team.at(0).enumeration};
    const Field point{.type = structure,
                      .structure = sample_components().at(6).layout->fields.at(0).structure};
    const Field stack{
        .type = structure,
        .structure = make_struct(
            "game.Stack", {{"id", uint8},
                           {"count", int64},
                           {"maker", handle},
                           {"worn", boolean},
                           {.name = "side", .type = int16, .enumeration = faction.enumeration}})};
    return {
        text_component("game.Label"),
        collection("game.Orders", queue, {.type = int32}),
        collection("game.Trail", fixed_ring, point, 4),
        collection("game.Bag", fixed_list, stack, 3),
        collection("game.Friends", list, {.type = handle}),
        collection("game.Pulse", array_ring, {.type = uint8}, 3),
        document("game.Sheet"),
        text_component("game.Note", true),
        collection("game.Mail", queue, stack, 0, true),
        collection("game.Hits", fixed_ring, {.type = boolean}, 3, true),
        collection("game.Allies", fixed_list, faction, 5, true),
        collection("game.Prices", list, {.type = float64}, 0, true),
        collection("game.Loot", array_ring, stack, 2, true),
        document("game.Memo", true),
    };
}

}  // namespace

Component tag(std::string name, bool sparse) {
    return {.name = std::move(name), .kind = ComponentKind::tag, .sparse = sparse};
}

Component value(const std::string& name, std::vector<Field> fields, bool sparse) {
    return {name, ComponentKind::value, sparse, make_struct(name, std::move(fields))};
}

Component text_component(std::string name, bool sparse) {
    return {.name = std::move(name),
            .kind = ComponentKind::text,
            .sparse = sparse,
            .element = {"text", FieldType::uint8}};
}

Component collection(std::string name, CollectionKind kind, Field element, std::uint32_t capacity,
                     bool sparse) {
    element.name = "items";
    return {.name = std::move(name),
            .kind = ComponentKind::collection,
            .sparse = sparse,
            .element = std::move(element),
            .collection = kind,
            .capacity = capacity};
}

Component document(const std::string& name, bool sparse) {
    const TableType table{
        name,
        {{.field = {"level", FieldType::int16}, .default_value = {std::byte{3}, std::byte{0}}},
         {.field = {"title"}, .kind = TableField::Kind::string, .id = 1},
         {.field = {"owner", FieldType::handle}, .id = 2},
         {.field = {"scores", FieldType::int32}, .id = 3, .vector = true},
         {.field = {"next"}, .kind = TableField::Kind::table, .id = 4}}};
    return {.name = name,
            .kind = ComponentKind::document,
            .sparse = sparse,
            .document = std::make_shared<const DocumentType>(DocumentType{{table}})};
}

Component entity_template(std::string name, Recipe recipe) {
    return {.name = std::move(name),
            .kind = ComponentKind::entity_template,
            .recipe = std::make_shared<const Recipe>(std::move(recipe))};
}

const std::vector<Component>& variable_samples() {
    static const auto samples = make_variable_samples();
    return samples;
}

const std::vector<Component>& ruled_samples() {
    static const auto samples = make_ruled_samples();
    return samples;
}

bool same_definition(const Component& left, const Component& right) {
    return left.kind == right.kind && left.sparse == right.sparse &&
           left.collection == right.collection && left.capacity == right.capacity &&
           left.attributes == right.attributes && same_field(left.element, right.element) &&
           (!left.layout ||
            std::ranges::equal(left.layout->fields, right.layout->fields, same_field)) &&
           (!left.recipe || *left.recipe == *right.recipe);
}

const std::vector<Component>& sample_components() {
    static const auto samples = make_samples();
    return samples;
}

std::vector<Field> parts_of(const Component& component) {
    std::vector<Field> parts;
    if (component.layout) {
        for (const auto& field : component.layout->fields) {
            add_parts(field, parts);
        }
    }
    return parts;
}

std::vector<Field> leaves_of(Field field) {
    field.offset = 0;
    std::vector<Field> parts;
    add_parts(field, parts);
    std::erase_if(parts, [](const Field& part) { return !is_leaf(part) || part.size() == 0; });
    return parts;
}

}  // namespace ecsd::model
