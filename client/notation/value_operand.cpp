#include "notation/value_operand.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "json/json_parser.hpp"
#include "notation/collection_operand.hpp"
#include "notation/json_operand.hpp"
#include "spelling/component_path.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

/// An operand, cut at its first `=`.
struct Assignment {
    /// Without the sign of `+=` or `-=`.
    std::string_view name;
    std::string_view text{};
    std::string_view sign{};
    bool bare = false;

    std::size_t bracket() const { return name.find('['); }
    bool has_index() const { return bracket() != std::string_view::npos; }
};

Assignment split_assignment(std::string_view operand) {
    const auto equals = operand.find('=');
    if (equals == std::string_view::npos) {
        return {.name = operand, .bare = true};
    }
    Assignment given{operand.substr(0, equals), operand.substr(equals + 1)};
    if (given.name.ends_with('+') || given.name.ends_with('-')) {
        given.sign = given.name.substr(equals - 1);
        given.name.remove_suffix(1);
    }
    return given;
}

Result<void> check_has_text(const Assignment& given) {
    if (given.text.empty()) {
        return failure(ErrorCode::invalid_argument, "{0} needs a value, as in {0}{1}=VALUE",
                       given.name, given.sign);
    }
    return {};
}

Result<ValueOperand> parse_edit(const Assignment& given, const Catalog& catalog,
                                ValueReader& reader) {
    const auto name = given.name.substr(0, given.bracket());
    if (const auto named = split_component_path(catalog, name);
        named && named->component->kind == ComponentKind::value && !named->path.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "{} is a struct, not a collection. For arithmetic, use `ecsctl update`",
                       named->component->name);
    }
    const auto collection = parse_collection(name, catalog);
    ECSD_TRY(collection);
    ECSD_TRY(check_has_text(given));
    ValueOperand edit{{*collection},
                      given.sign == "+" ? ValueOperand::Effect::push : ValueOperand::Effect::erase};
    if (given.has_index()) {
        if (!given.sign.empty()) {
            return failure(ErrorCode::invalid_argument,
                           "+= pushes and -= erases, so neither goes with the index of {}",
                           given.name);
        }
        const auto index = parse_index(given.name);
        ECSD_TRY(index);
        edit.effect = ValueOperand::Effect::set_at;
        edit.index = *index;
    }
    if (edit.effect == ValueOperand::Effect::push) {
        ECSD_TRY(append_elements(given.text, **collection, reader, edit.value.bytes));
        return edit;
    }
    const auto element = parse_element(given.text, **collection, reader);
    ECSD_TRY(element);
    edit.value.bytes = *element;
    if (edit.effect == ValueOperand::Effect::set_at) {
        edit.field = (*collection)->element;
        edit.field.name.clear();
        if (edit.field.structure) {
            // `parse_element` has taken it, alone or as an array of one.
            const auto tape = parse_json(given.text);
            ECSD_TRY(tape);
            const auto json = tape->root();
            edit.omissions =
                find_omissions(json.kind() == JsonKind::array ? json.begin() : json, edit.field);
        }
    }
    return edit;
}

Result<JsonTape> parse_text(const Assignment& given, const ComponentPath& named) {
    if (named.path.empty() && (given.text.starts_with('{') || given.text.starts_with('"'))) {
        auto tape = parse_json(given.text);
        if (!tape) {
            return failure(ErrorCode::invalid_argument, "{0}: {1}. {0}.{2}=TEXT takes any text",
                           given.name, tape.error().message, named.component->element.name);
        }
        return tape;
    }
    if (!is_utf8(given.text)) {
        return failure(ErrorCode::invalid_argument, "{}: the text is not UTF-8", given.name);
    }
    return literal_string(given.text);
}

Result<ValueOperand> parse_whole(const Assignment& given, const ComponentPath& named,
                                 ValueReader& reader, std::span<const OwnedValue> defaults) {
    const Component& component = *named.component;
    ECSD_TRY(check_only_field(named));
    const auto base = std::ranges::find(defaults, &component, &OwnedValue::component);
    ValueOperand whole{
        .value = base != defaults.end()
                     ? *base
                     : OwnedValue{&component, std::vector(component.size(), std::byte{})},
        .bare = given.bare};
    if (component.layout) {
        whole.field = whole_value(component);
    }
    if (given.bare && named.path.empty()) {
        return whole;
    }
    const bool is_text = component.kind == ComponentKind::text;
    if (given.bare || !is_text || named.path.empty()) {
        ECSD_TRY(check_has_text(given));
    }
    if (component.kind == ComponentKind::collection &&
        given.text.find_first_of("[{") == std::string_view::npos) {
        return failure(ErrorCode::invalid_argument,
                       "{0} takes an array, as in {0}='[...]', not {1}. {0}+= adds one element",
                       given.name, in_quotes(given.text));
    }
    const auto tape =
        is_text ? parse_text(given, named) : parse_json_operand(given.text, given.name);
    ECSD_TRY(tape);
    ECSD_TRY(reader.read_over(tape->root(), whole.value));
    if (component.layout) {
        whole.omissions = find_omissions(tape->root(), whole.field);
    }
    return whole;
}

Result<ValueOperand> parse_part(const Assignment& given, const ComponentPath& named,
                                ValueReader& reader, std::span<const OwnedValue> defaults) {
    const Component& component = *named.component;
    if (component.kind == ComponentKind::document) {
        return failure(ErrorCode::invalid_argument,
                       "{0} is a document, so its fields cannot be set alone. Give all of it, as "
                       "in {0}='{{...}}'",
                       component.name);
    }
    // The path ends where `given.name` has its first bracket, and goes on from there.
    const auto indexed = given.name.substr(std::min(given.bracket(), given.name.size()));
    const auto field = follow_path(component, fmt::format("{}{}", named.path, indexed));
    ECSD_TRY(field);
    ECSD_TRY(check_has_text(given));
    const auto tape = parse_field_operand(given.text, *field, given.name);
    ECSD_TRY(tape);
    ValueOperand part{.value = {&component}};
    part.path = field->name;
    part.value.bytes.resize(field->size());
    ECSD_TRY(reader.read(tape->root(), component, *field, part.value.bytes));
    part.field = *field;
    part.omissions = find_omissions(tape->root(), *field);
    if (const auto base = std::ranges::find(defaults, &component, &OwnedValue::component);
        base != defaults.end()) {
        for (const Field& leaf : part.omissions.omitted) {
            std::copy_n(&base->bytes[leaf.offset], leaf.size(),
                        &part.value.bytes[leaf.offset - field->offset]);
        }
    }
    return part;
}

}  // namespace

Result<ValueOperand> parse_value_operand(std::string_view text, const Catalog& catalog,
                                         ValueReader& reader,
                                         std::span<const OwnedValue> defaults) {
    const auto given = split_assignment(text);
    const auto named = split_component_path(catalog, given.name.substr(0, given.bracket()));
    ECSD_TRY(named);
    const auto kind = named->component->kind;
    if (kind == ComponentKind::entity_template) {
        return failure(ErrorCode::invalid_argument,
                       "{0} is a template, not a component. Use spawn --template {0}",
                       named->component->name);
    }
    const bool has_elements = kind == ComponentKind::collection || kind == ComponentKind::text;
    if (!given.sign.empty() || (given.has_index() && (has_elements || named->path.empty()))) {
        return parse_edit(given, catalog, reader);
    }
    return has_elements || named->path.empty() ? parse_whole(given, *named, reader, defaults)
                                               : parse_part(given, *named, reader, defaults);
}

}  // namespace ecsd::cli
