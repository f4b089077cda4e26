#include "value_reader.hpp"

#include <algorithm>
#include <array>

#include "document_reader.hpp"
#include "entity_name.hpp"
#include "failure.hpp"
#include "field.hpp"
#include "json_path.hpp"
#include "name_match.hpp"
#include "number_text.hpp"
#include "protocol_limits.hpp"
#include "text.hpp"

namespace ecsd {

namespace {

constexpr ErrorCode invalid = ErrorCode::invalid_argument;

/// Spaces around a number, a boolean or an enum's name mean nothing. In an entity's name they do.
std::string_view trimmed(JsonValue json) {
    auto text = json.text();
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

Result<void> read_plain_number(JsonValue json, FieldType type, std::byte* bytes) {
    const bool has_digits = json.kind() == JsonKind::number || json.kind() == JsonKind::string;
    switch (has_digits ? read_number(type, trimmed(json), bytes) : NumberFault::not_a_number) {
        case NumberFault::none:
            return {};
        case NumberFault::not_whole:
            return expected_json("a whole number", json);
        case NumberFault::out_of_range:
            return failure(invalid, "{} is out of range for {} ({})", json.summary(),
                           schema_name(type), number_range(type));
        case NumberFault::not_a_number:
            break;
    }
    return expected_json("a number", json);
}

Result<void> read_capacity(JsonValue json, std::uint32_t& capacity) {
    ECSD_TRY(read_plain_number(json, FieldType::uint32, reinterpret_cast<std::byte*>(&capacity)));
    if (capacity == 0) {
        return expected_json("a length of at least 1", json);
    }
    return {};
}

Result<void> read_boolean(JsonValue json, std::byte* bytes) {
    *bytes = std::byte{0};
    if (equal_ignoring_case(trimmed(json), "true")) {
        *bytes = std::byte{1};
    } else if (!equal_ignoring_case(trimmed(json), "false") &&
               (read_number(FieldType::uint8, trimmed(json), bytes) != NumberFault::none ||
                *bytes > std::byte{1})) {
        return expected_json("true or false", json);
    }
    return {};
}

Result<void> read_enum_number(JsonValue json, const EnumType& type, std::byte* bytes) {
    ECSD_TRY(read_plain_number(json, type.underlying, bytes));
    if (!enum_allows(type, load_integer(type.underlying, bytes))) {
        return failure(invalid, "{} has no value {} (its values: {})", type.name, json.summary(),
                       name_list(names_of(type.values)));
    }
    return {};
}

}  // namespace

Result<EntityReference> parse_reference(std::string_view text) {
    if (!looks_like_handle(text)) {
        if (const auto checked = check_entity_name(text); !checked) {
            return Error{invalid, checked.error().message};
        }
        return EntityReference{.name = text};
    }
    const auto handle = parse_entity(text);
    if (!handle || is_pending(*handle)) {
        return failure(invalid, "{} is out of range for a handle", in_quotes(text));
    }
    return EntityReference{.handle = *handle};
}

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
    given_.clear();
    const JsonPath whole{.name = component.name};
    return read_field(json, field, {&whole, field.name}, bytes.data());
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
    const auto outcome = field.enumeration ? read_enum(json, *field.enumeration, bytes)
                         : field.type == FieldType::handle ? read_handle(json, bytes)
                         : field.type == FieldType::boolean
                             ? read_boolean(json, bytes)
                             : read_plain_number(json, field.type, bytes);
    if (!outcome) {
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

Result<void> ValueReader::read_enum(JsonValue json, const EnumType& type, std::byte* bytes) {
    auto names = trimmed(json);
    if (json.kind() != JsonKind::string && json.kind() != JsonKind::number) {
        return expected_json(fmt::format("one of {}", name_list(names_of(type.values))), json);
    }
    if (names.find_first_of("-0123456789") == 0) {
        return read_enum_number(json, type, bytes);
    }
    std::int64_t value = 0;
    do {
        const auto name = type.bit_flags ? names.substr(0, names.find_first_of(" ,|")) : names;
        names.remove_prefix(std::min(name.size() + 1, names.size()));
        if (const auto index = index_of(type.values, name)) {
            value |= type.values[*index].value;
        } else if (!name.empty() || !type.bit_flags) {
            return find_enum_value(type, name).error();
        }
    } while (!names.empty());
    visit_number(type.underlying, [&]<class T>(T) { store(bytes, static_cast<T>(value)); });
    return {};
}

Result<void> ValueReader::read_handle(JsonValue json, std::byte* bytes) const {
    if (json.kind() == JsonKind::null) {
        store(bytes, Entity{});
        return {};
    }
    if (json.kind() != JsonKind::string) {
        return expected_json(R"(a handle such as "12v3", a name or null)", json);
    }
    const auto reference = parse_reference(json.text());
    ECSD_TRY(reference);
    const bool named = !reference->name.empty();
    if (named && !resolver_) {
        return expected_json(R"(a handle such as "12v3", or null)", json);
    }
    const auto handle =
        resolver_ && (named || reference->handle) ? resolver_(*reference) : reference->handle;
    ECSD_TRY(handle);
    if (pending_ != nullptr && is_pending(*handle)) {
        store(bytes, pending_entity(static_cast<std::uint32_t>(pending_->size())));
        pending_->push_back(*handle);
    } else {
        store(bytes, *handle);
    }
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
    return failure(error.code, "{}: {}", path.text(), error.message);
}

}  // namespace ecsd
