#include "value_operand.hpp"

#include "component_path.hpp"
#include "failure.hpp"
#include "field.hpp"
#include "json_parser.hpp"

namespace ecsd::cli {
namespace {

Result<JsonTape> parse_value(std::string_view text, const Field& field) {
    if (field.type == FieldType::structure || field.length != 0 || text.starts_with('"') ||
        text == "null") {
        return parse_json(text);
    }
    JsonTape word;
    word.add(JsonKind::string, text, 1);
    return word;
}

}  // namespace

Result<ValueOperand> parse_value_operand(std::string_view text, const Catalog& catalog,
                                         ValueReader& reader) {
    const auto name = text.substr(0, text.find('='));
    const auto parts = split_component_path(catalog, name);
    ECSD_TRY(parts);
    const Component& component = *parts->component;
    const auto field = follow_path(component, parts->path);
    ECSD_TRY(field);

    ValueOperand value{&component, field->name, std::vector<std::byte>(field->size()),
                       name.size() == text.size()};
    if (value.bare && value.path.empty()) {
        return value;
    }
    if (name.size() + 1 >= text.size()) {
        return failure(ErrorCode::invalid_argument, "{0} needs a value, as in {0}=VALUE", name);
    }
    const auto json = text.substr(name.size() + 1);
    const auto tape = parse_value(json, *field);
    if (!tape) {
        const bool lost_quotes = component.layout && field->type == FieldType::structure &&
                                 json.find('"') == std::string_view::npos;
        return failure(ErrorCode::invalid_argument, "{}: {}{}", name, tape.error().message,
                       lost_quotes ? fmt::format(R"(. Quote it for the shell: {}='{{"{}":...}}')",
                                                 name, field->structure->fields.front().name)
                                   : "");
    }
    ECSD_TRY(reader.read(tape->root(), component, *field, value.bytes));
    return value;
}

}  // namespace ecsd::cli
