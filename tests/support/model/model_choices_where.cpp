#include <array>
#include <cstdlib>

#include "field.hpp"
#include "model_choices.hpp"
#include "model_components.hpp"

namespace ecsd::model {
namespace {

using Kind = Where::Kind;

// Both are in the order of `Where::Relation`.
constexpr std::array relations{" == ", " != ", " < ", "<=", ">", " >= "};
constexpr std::array mirrored_relations{"=", "<>", " > ", " >= ", " < ", "<="};

constexpr std::array numbers{"0",
                             "1",
                             "2",
                             "+3",
                             "-1",
                             "-0.0",
                             "2.5",
                             "0.1",
                             "-1.5",
                             "127",
                             "255",
                             "-129",
                             "300",
                             "1e2",
                             "+inf",
                             "-inf",
                             "65535",
                             "2147483647",
                             "-9223372036854775808",
                             "18446744073709551614"};

bool is_plain_number(const Field& field) {
    return !field.enumeration && (is_integer(field.type) || is_float(field.type));
}

bool are_comparable(const Field& left, const Field& right) {
    return (is_plain_number(left) && is_plain_number(right)) ||
           (left.type == right.type && left.enumeration == right.enumeration);
}

std::vector<Field> leaves_in(const Component& component) {
    auto parts = parts_of(component);
    std::erase_if(parts, [](const Field& part) { return !is_leaf(part); });
    return parts;
}

}  // namespace

// Parentheses are written where precedence needs them, and now and then where it does not.
Where Choices::where(int depth, Kind parent, std::string& text) {
    if (depth == 0 || random.one_in(4)) {
        return comparison(text);
    }
    Where node{.kind = random.pick(std::array{Kind::all, Kind::any, Kind::negation})};
    if (node.kind == Kind::negation) {
        text += random.pick(std::array{"not ", "NOT ", "!"});
        node.children.push_back(where(depth - 1, node.kind, text));
        return node;
    }
    const bool encloses = parent == Kind::negation ||
                          (parent == Kind::all && node.kind == Kind::any) || random.one_in(5);
    text += encloses ? "(" : "";
    for (int left = 2 + random.below(2); left > 0; --left) {
        node.children.push_back(where(depth - 1, node.kind, text));
        if (left > 1) {
            text += random.pick(node.kind == Kind::all ? std::array{" and ", " And ", "&&"}
                                                       : std::array{" or ", " OR ", "||"});
        }
    }
    text += encloses ? ")" : "";
    return node;
}

Where Choices::comparison(std::string& text) {
    Where node{.kind = Kind::has};
    node.left.component = static_cast<std::uint32_t>(random.below(components.size()));
    auto left = component_name(node.left.component);
    const auto leaves = leaves_in(components[node.left.component]);
    if (leaves.empty() || random.one_in(8)) {
        text += left;
        return node;
    }
    node.kind = Kind::constant;
    node.left.field = random.pick(leaves);
    left += "." + node.left.field.name;
    if (node.left.field.type == FieldType::boolean && random.one_in(2)) {
        node.number = 1;
        text += left;
        return node;
    }

    const auto relation = random.below(node.left.field.type == FieldType::handle ? 2U : 6U);
    node.relation = static_cast<Where::Relation>(relation);
    node.right.component = random.one_in(2)
                               ? node.left.component
                               : static_cast<std::uint32_t>(random.below(components.size()));
    auto others = leaves_in(components[node.right.component]);
    std::erase_if(others,
                  [&](const Field& other) { return !are_comparable(node.left.field, other); });
    std::string right;
    if (!others.empty() && random.one_in(3)) {
        node.kind = Kind::fields;
        node.right.field = random.pick(others);
        right = component_name(node.right.component) + "." + node.right.field.name;
    } else {
        right = constant(node);
    }
    text += random.one_in(4) ? right + mirrored_relations.at(relation) + left
                             : left + relations.at(relation) + right;
    return node;
}

std::string Choices::constant(Where& where) {
    const Field& field = where.left.field;
    if (field.type == FieldType::handle && !world.names.empty() && random.one_in(3)) {
        where.name = used_name();
        return "'" + where.name + "'";
    }
    if (field.type == FieldType::handle) {
        const Entity entity = random.one_in(2) ? live_entity() : Entity{};
        where.number = number_of(entity);
        return entity ? to_string(entity) : "null";
    }
    if (field.type == FieldType::boolean) {
        where.number = random.below(2);
        return where.number == 1 ? "true" : "False";
    }
    if (field.enumeration && !random.one_in(4)) {
        const auto& declared = random.pick(field.enumeration->values);
        where.number = static_cast<long double>(declared.value);
        return random.one_in(2) ? declared.name : field.enumeration->name + "." + declared.name;
    }
    const char* text = random.pick(numbers);
    where.number = field.type == FieldType::float32   ? std::strtof(text, nullptr)
                   : field.type == FieldType::float64 ? std::strtod(text, nullptr)
                                                      : std::strtold(text, nullptr);
    return text;
}

std::string Choices::component_name(std::uint32_t id) {
    const Component& component = components[id];
    return component.short_name.empty() || random.one_in(3) ? component.name : component.short_name;
}

}  // namespace ecsd::model
