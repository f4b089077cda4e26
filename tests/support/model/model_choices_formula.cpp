#include <algorithm>
#include <array>

#include "support/model/model_choices.hpp"
#include "support/model/model_components.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

/// The first few keep an assignment among the integers.
constexpr std::array constant_texts{"1",     "2",    "3",   "0",          "100",
                                    "65535", "2.0",  "1e2", "4294967296", "18446744073709551615",
                                    "0.5",   ".016", "2.5", "1.5E+20",    "1e-42"};

/// From `plus` on.
constexpr std::array operator_texts{"+", "-", "*", "/", "min", "max"};

std::string operator_text(Formula::Kind kind) {
    return operator_texts.at(static_cast<std::size_t>(kind) -
                             static_cast<std::size_t>(Formula::Kind::plus));
}

/// 0 for a sum, 1 for a product, and 2 for what never needs brackets.
int precedence_of(Formula::Kind kind) {
    using enum Formula::Kind;
    return kind == plus || kind == minus ? 0 : kind == times || kind == over ? 1 : 2;
}

bool is_same_field(const Formula& left, const Formula& right) {
    return left.kind == Formula::Kind::field && left.component == right.component &&
           left.field.offset == right.field.offset;
}

}  // namespace

Update Choices::assignments() {
    // Few components, so that some entities have them all.
    std::vector<Formula> fields;
    for (int tries = 0; tries < 20 && (fields.empty() || random.one_in(3)); ++tries) {
        std::ranges::copy(number_fields(component_id()), std::back_inserter(fields));
    }
    Update command;
    if (fields.empty() || blunder() || blunder()) {
        command.assignments = random.pick(std::array{"", "1 = 2", "(", "Health.hp % 2"});
        return command;
    }
    const bool repeats = random.one_in(3);
    if (repeats) {
        const Formula kept = fields.front();
        std::erase_if(fields, [](const Formula& each) { return each.field.offset != 0; });
        fields.push_back(kept);
    }
    for (int left = 1 + random.below(2); left > 0; --left) {
        Statement statement{random.pick(fields)};
        statement.value = formula(random.below(4), fields);
        if (!statement.value.children.empty() && random.one_in(2)) {
            statement.value.children.front() = statement.target;
        }
        command.meaning.push_back(statement);
        const auto count = repeats ? number_fields(statement.target.component).size() : 0;
        for (std::size_t places = 1; places < count; ++places) {
            Statement next{shifted(statement.target, places)};
            next.value = shifted(statement.value, places);
            command.meaning.push_back(next);
        }
    }
    for (const auto& statement : command.meaning) {
        command.assignments += text_of(statement);
        command.assignments += random.pick(std::array{"; ", "\n", ";\r\n"});
    }
    return command;
}

std::vector<Formula> Choices::number_fields(std::uint32_t id) const {
    std::vector<Formula> fields;
    for (const auto& part : parts_of(components[id])) {
        if (is_leaf(part) && !part.enumeration && (is_integer(part.type) || is_float(part.type))) {
            fields.push_back({.component = id, .field = part});
        }
    }
    return fields;
}

Formula Choices::formula(int depth, const std::vector<Formula>& fields) {
    if (depth > 0 && !random.one_in(5)) {
        Formula node{.kind = static_cast<Formula::Kind>(2 + random.below(7))};
        for (int left = node.kind == Formula::Kind::negation ? 1 : 2; left > 0; --left) {
            node.children.push_back(formula(depth - 1, fields));
        }
        return node;
    }
    if (random.one_in(2)) {
        return random.pick(fields);
    }
    const auto choices = random.one_in(2) ? 5 : constant_texts.size();
    return {.kind = Formula::Kind::constant, .constant = constant_texts.at(random.below(choices))};
}

Formula Choices::shifted(Formula original, std::size_t places) {
    for (auto& child : original.children) {
        child = shifted(child, places);
    }
    const bool slips = random.one_in(25);
    if (original.kind == Formula::Kind::field && !slips) {
        const auto fields = number_fields(original.component);
        const auto same = std::ranges::find_if(
            fields, [&](const Formula& each) { return is_same_field(each, original); });
        return fields[(static_cast<std::size_t>(same - fields.begin()) + places) % fields.size()];
    }
    if (slips && original.kind == Formula::Kind::constant) {
        original.constant = "7";
    } else if (slips && original.children.size() == 2) {
        original.kind = Formula::Kind::minus;
    }
    return original;
}

// Brackets are written where precedence needs them, and now and then where it does not.
std::string Choices::text_of(const Formula& part, int least_precedence) {
    const int precedence = precedence_of(part.kind);
    std::string text;
    if (part.kind == Formula::Kind::field) {
        text = component_name(part.component) + '.' + part.field.name;
    } else if (part.kind == Formula::Kind::constant) {
        text = part.constant;
    } else if (part.kind == Formula::Kind::negation) {
        text = '-' + text_of(part.children[0], precedence);
    } else if (precedence == 2) {
        text = operator_text(part.kind) + '(' + text_of(part.children[0], 0);
        text += ", " + text_of(part.children[1], 0) + ')';
    } else {
        text = text_of(part.children[0], precedence);
        text += random.one_in(2) ? " " : "";
        text += operator_text(part.kind) + random.pick(std::array{"", " ", " ", "\n"});
        text += text_of(part.children[1], precedence + 1);
    }
    return precedence < least_precedence || random.one_in(10) ? '(' + text + ')' : text;
}

std::string Choices::text_of(const Statement& statement) {
    const auto& [target, value] = statement;
    const auto name = component_name(target.component) + '.' + target.field.name;
    if (precedence_of(value.kind) < 2 && is_same_field(value.children[0], target)) {
        return name + ' ' + operator_text(value.kind) + "= " + text_of(value.children[1], 0);
    }
    return name + '=' + text_of(value, 0);
}

}  // namespace ecsd::model
