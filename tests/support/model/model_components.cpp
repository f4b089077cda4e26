#include "model_components.hpp"

#include <memory>
#include <utility>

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

}  // namespace

Component tag(std::string name, bool sparse) {
    return {.name = std::move(name), .kind = ComponentKind::tag, .sparse = sparse};
}

Component value(const std::string& name, std::vector<Field> fields, bool sparse) {
    return {name, ComponentKind::value, sparse, make_struct(name, std::move(fields))};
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
