#include <array>
#include <cstdlib>

#include "support/model/model_choices.hpp"
#include "support/model/model_components.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

using Kind = Where::Kind;

// Both are in the order of `Where::Relation`.
constexpr std::array relations{" == ", " != ", " < ", "<=", ">", " >= "};
constexpr std::array mirrored_relations{"=", "<>", " > ", " >= ", " < ", "<="};

constexpr std::array number_texts{"0",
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

bool are_comparable(const Where::Leaf& left, const Where::Leaf& right) {
    const auto is_number = [](const Where::Leaf& leaf) {
        return leaf.is_length || is_plain_number(leaf.field);
    };
    return (is_number(left) && is_number(right)) ||
           (!left.is_length && !right.is_length && left.field.type == right.field.type &&
            left.field.enumeration == right.field.enumeration);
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
    const auto id = inside_ ? *inside_ : component_id();
    const auto kind = inside_ ? ComponentKind::value : components[id].kind;
    if (kind == ComponentKind::text && !random.one_in(8)) {
        return text_comparison(id, text);
    }
    if (kind == ComponentKind::collection && !random.one_in(3)) {
        return element_test(id, text);
    }
    const auto leaves = operands(id);
    if (leaves.empty() || (!inside_ && random.one_in(8))) {
        text += component_name(id);
        return {.kind = Kind::has, .left = {id}};
    }
    Where node{.kind = Kind::constant, .left = random.pick(leaves)};
    const auto left = operand_name(node.left);
    const auto type = node.left.is_length ? FieldType::uint32 : node.left.field.type;
    if (type == FieldType::boolean && random.one_in(2)) {
        node.number = 1;
        text += left;
        return node;
    }

    const auto relation = random.below(type == FieldType::handle ? 2U : 6U);
    node.relation = static_cast<Where::Relation>(relation);
    auto others = operands(inside_ || random.one_in(2) ? id : component_id());
    std::erase_if(others, [&](const auto& other) { return !are_comparable(node.left, other); });
    std::string right;
    if (!others.empty() && random.one_in(3)) {
        node.kind = Kind::fields;
        node.right = random.pick(others);
        right = operand_name(node.right);
    } else {
        right = constant(node);
    }
    text += random.one_in(4) ? right + mirrored_relations.at(relation) + left
                             : left + relations.at(relation) + right;
    return node;
}

Where Choices::text_comparison(std::uint32_t id, std::string& text) {
    const auto relation = random.below(2U);
    const auto left = component_name(id) + (random.one_in(2) ? ".text" : "");
    const auto wanted = any_text();
    const char quote = random.one_in(2) ? '"' : '\'';
    const auto right = quote + wanted + quote;
    text += random.one_in(4) ? right + mirrored_relations.at(relation) + left
                             : left + relations.at(relation) + right;
    return {.kind = Kind::text,
            .left = {id},
            .relation = static_cast<Where::Relation>(relation),
            .text = utf8(wanted)};
}

Where Choices::element_test(std::uint32_t id, std::string& text) {
    const Field& element = components[id].element;
    Where node{.kind = Kind::contains, .left = {id, element}};
    text += component_name(id);
    inside_ = id;
    if (element.structure && random.one_in(2)) {
        text += " contains (";
        node.children.push_back(where(random.below(3), Kind::any, text));
        text += ")";
    } else {
        Where equal{.kind = Kind::constant, .left = random.pick(operands(id))};
        text += element.structure  ? ".items." + equal.left.field.name
                : random.one_in(2) ? ".items"
                                   : "";
        text += " contains " + constant(equal);
        node.children.push_back(std::move(equal));
    }
    inside_.reset();
    return node;
}

std::vector<Where::Leaf> Choices::operands(std::uint32_t id) const {
    const Component& component = components[id];
    if (component.kind == ComponentKind::collection && !(inside_ && component.element.structure)) {
        return {{id, component.element, !inside_}};
    }
    std::vector<Where::Leaf> leaves;
    for (auto& part :
         parts_of({.layout = inside_ ? component.element.structure : component.layout})) {
        if (is_leaf(part)) {
            leaves.push_back({id, std::move(part)});
        }
    }
    return leaves;
}

std::string Choices::operand_name(const Where::Leaf& leaf) {
    if (inside_) {
        return leaf.field.name;
    }
    const auto name = component_name(leaf.component);
    return leaf.is_length ? "len(" + name + (random.one_in(3) ? ".items)" : ")")
                          : name + "." + leaf.field.name;
}

std::string Choices::constant(Where& where) {
    const Field field = where.left.is_length ? Field{.type = FieldType::uint32} : where.left.field;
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
    // The first few are what lengths and most values are.
    const char* text = number_texts.at(random.below(random.one_in(2) ? 5 : number_texts.size()));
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
