#include "json/value_reader.hpp"

#include <algorithm>
#include <array>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "json/documents/document_reader.hpp"
#include "json/json_path.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

constexpr ErrorCode invalid = ErrorCode::invalid_argument;

}  // namespace

Result<void> ValueReader::read(JsonValue json, OwnedValue& value) {
    value.bytes.clear();
    value.capacity = 0;
    return read_over(json, value);
}

Result<void> ValueReader::read_over(JsonValue json, OwnedValue& value) {
    const Component& component = *value.component;
    const JsonPath path{.name = component.name};
    given_.clear();
    switch (component.kind) {
        case ComponentKind::tag:
            return read(json, component, {});
        case ComponentKind::value:
            value.bytes.resize(component.size());
            return read_struct(json, *component.layout, path, value.bytes.data());
        case ComponentKind::text:
        case ComponentKind::collection:
            return read_sequence(json, path, value);
        case ComponentKind::document:
            return DocumentReader(*this, *component.document).read(json, path, value.bytes);
        case ComponentKind::entity_template:
            break;
    }
    line_ = json.line();
    return failure(invalid, "{} is a template, not a component", component.name);
}

Result<void> ValueReader::read(JsonValue json, const Component& component,
                               std::span<std::byte> bytes) {
    invariant(bytes.size() == component.size(), "the buffer has the size of the component");
    const JsonPath path{.name = component.name};
    if (component.layout) {
        std::ranges::fill(bytes, std::byte{});
        given_.clear();
        return read_struct(json, *component.layout, path, bytes.data());
    }
    line_ = json.line();
    if (component.kind != ComponentKind::tag) {
        return failure(invalid, "{} is neither a struct nor a tag", component.name);
    }
    if (json.kind() != JsonKind::object || json.begin() != json.end()) {
        return failure(invalid, "{} is a tag, so its value is always {{}}", component.name);
    }
    return {};
}

Result<void> ValueReader::read(JsonValue json, const Component& component, const Field& field,
                               std::span<std::byte> bytes) {
    if (field.name.empty()) {
        return read(json, component, bytes);
    }
    invariant(bytes.size() == field.size(), "the buffer has the size of the field");
    std::ranges::fill(bytes, std::byte{});
    return read_over(json, component, field, bytes.data());
}

Result<void> ValueReader::read_over(JsonValue json, const Component& component, const Field& field,
                                    std::byte* bytes) {
    given_.clear();
    const JsonPath whole{.name = component.name};
    return read_field(json, field, {&whole, field.name}, bytes);
}

Result<void> ValueReader::read_sequence(JsonValue json, const JsonPath& path, OwnedValue& value) {
    const Component& component = *value.component;
    const JsonPath elements{&path, component.element.name};
    if (json.kind() != JsonKind::object) {
        return read_elements(json, elements, value);
    }
    const std::array<std::string_view, 2> all_names{component.element.name, "capacity"};
    const auto names = std::span(all_names).first(component.is(CollectionKind::array_ring) ? 2 : 1);
    std::array<bool, 2> given{};
    for (const auto member : json) {
        auto name = std::ranges::find(names, member.key());
        if (name == names.end()) {
            name = std::ranges::find_if(
                names, [&](auto known) { return equal_ignoring_case(known, member.key()); });
        }
        if (name == names.end()) {
            line_ = member.line();
            return failure(invalid, "{} has no field {} (its fields: {}).{}", component.name,
                           in_quotes(member.key()), name_list(names),
                           suggestion(member.key(), names));
        }
        const bool is_elements = name == names.begin();
        if (std::exchange(given.at(is_elements ? 0 : 1), true)) {
            return blame(member, {&path, *name}, failure(invalid, "the field is given twice"));
        }
        if (is_elements) {
            ECSD_TRY(read_elements(member, elements, value));
        } else if (const auto read = read_capacity(member, value.capacity); !read) {
            return blame(member, {&path, *name}, read.error());
        }
    }
    return {};
}

Result<void> ValueReader::read_elements(JsonValue json, const JsonPath& path, OwnedValue& value) {
    const bool is_text = value.component->kind == ComponentKind::text;
    const bool fits = json.kind() == (is_text ? JsonKind::string : JsonKind::array);
    if (!fits && (json.kind() != JsonKind::null || json.key() != path.name)) {
        return blame(json, path, expected_json(is_text ? "a string" : "an array", json));
    }
    const Field& element = value.component->element;
    const auto size = !fits ? 0 : is_text ? json.text().size() : json.size() * element.size();
    if (const auto limit = is_text ? max_document_bytes : max_collection_bytes; size > limit) {
        return blame(json, path,
                     failure(ErrorCode::limit_exceeded, "it is larger than the limit of {}",
                             byte_size(limit)));
    }
    value.bytes.assign(size, std::byte{});
    if (is_text) {
        std::ranges::copy(std::as_bytes(std::span<const char>(json.text()).first(size)),
                          value.bytes.begin());
    }
    std::size_t index = 0;
    for (const auto item : json) {
        ECSD_TRY(read_element(item, element, {&path, {}, index},
                              value.bytes.data() + index * element.size()));
        ++index;
    }
    return {};
}

Result<void> ValueReader::read_field(JsonValue json, const Field& field, const JsonPath& path,
                                     std::byte* bytes) {
    if (field.length == 0) {
        return read_element(json, field, path, bytes);
    }
    if (json.kind() != JsonKind::array) {
        return blame(json, path, expected_json(fmt::format("an array of {}", field.length), json));
    }
    const std::size_t stride = field.element_size();
    std::size_t count = 0;
    for (const auto element : json) {
        if (count < field.length) {
            ECSD_TRY(read_element(element, field, {&path, {}, count}, bytes + count * stride));
        }
        ++count;
    }
    if (count != field.length) {
        return blame(json, path,
                     failure(invalid, "expected an array of {}, not of {}", field.length, count));
    }
    return {};
}

Result<void> ValueReader::read_element(JsonValue json, const Field& field, const JsonPath& path,
                                       std::byte* bytes) {
    if (field.structure) {
        return read_struct(json, *field.structure, path, bytes);
    }
    if (const auto outcome = read_scalar(json, field, bytes); !outcome) {
        return blame(json, path, outcome.error());
    }
    return {};
}

Result<void> ValueReader::read_struct(JsonValue json, const StructType& type, const JsonPath& path,
                                      std::byte* bytes) {
    if (json.kind() != JsonKind::object) {
        const auto wanted = fmt::format("an object (fields: {})", name_list(names_of(type.fields)));
        return blame(json, path, expected_json(wanted, json));
    }
    const auto first_flag = given_.size();
    given_.resize(first_flag + type.fields.size());
    for (const auto member : json) {
        const auto index = index_of(type.fields, member.key());
        if (!index) {
            const Error unknown = find_field(type, member.key()).error();
            line_ = member.line();
            return path.outer == nullptr ? unknown : blame(member, path, unknown);
        }
        const Field& field = type.fields[*index];
        const JsonPath inner{&path, field.name};
        if (std::exchange(given_[first_flag + *index], 1) != 0) {
            return blame(member, inner, failure(invalid, "the field is given twice"));
        }
        ECSD_TRY(read_field(member, field, inner, bytes + field.offset));
    }
    given_.resize(first_flag);
    return {};
}

template <class Named>
std::optional<std::size_t> ValueReader::index_of(const std::vector<Named>& members,
                                                 std::string_view name) {
    static constexpr std::size_t short_list = 16;
    if (members.size() <= short_list) {
        return match_name(members, name);
    }
    auto& spellings = spellings_[&members];
    if (spellings.empty()) {
        for (std::size_t i = 0; i < members.size(); ++i) {
            spellings[members[i].name] = i;
        }
    }
    if (const auto* known = spellings.find(name)) {
        return *known;
    }
    const auto index = match_name(members, name);
    if (index) {
        spellings[std::string(name)] = *index;
    }
    return index;
}

std::optional<std::size_t> ValueReader::index_of(const EnumType& type, std::string_view name) {
    return index_of(type.values, name);
}

std::optional<std::size_t> ValueReader::index_of(const TableType& table, std::string_view name) {
    auto& names = field_names_[&table];
    if (!names) {
        auto made = std::make_shared<std::vector<FieldName>>();
        for (const auto& field : table.fields) {
            made->push_back({field.field.name});
        }
        names = std::move(made);
    }
    return index_of(*names, name);
}

Error ValueReader::blame(JsonValue json, const JsonPath& path, const Error& error) {
    line_ = json.line();
    return at_place(path.text(), error);
}

}  // namespace ecsd
