#include "value_reader.hpp"

#include <algorithm>

#include "entity_name.hpp"
#include "failure.hpp"
#include "field.hpp"
#include "name_match.hpp"
#include "number_text.hpp"
#include "text.hpp"

namespace ecsd {

/// The way from a component to a value, on the stack, and turned into text only for an error.
struct ValueReader::Path {
    const Path* outer = nullptr;
    /// Empty for an array's element.
    std::string_view name;
    std::size_t index = 0;

    std::string text() const {
        if (outer == nullptr) {
            return std::string(name);
        }
        return name.empty() ? fmt::format("{}[{}]", outer->text(), index)
                            : fmt::format("{}.{}", outer->text(), name);
    }
};

namespace {

constexpr ErrorCode invalid = ErrorCode::invalid_argument;

Error expected(std::string_view wanted, JsonValue found) {
    return failure(invalid, "expected {}, not {}", wanted, found.summary());
}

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
            return expected("a whole number", json);
        case NumberFault::out_of_range:
            return failure(invalid, "{} is out of range for {} ({})", json.summary(),
                           schema_name(type), number_range(type));
        case NumberFault::not_a_number:
            break;
    }
    return expected("a number", json);
}

Result<void> read_boolean(JsonValue json, std::byte* bytes) {
    if (equal_ignoring_case(trimmed(json), "true")) {
        *bytes = std::byte{1};
    } else if (!equal_ignoring_case(trimmed(json), "false") &&
               (read_number(FieldType::uint8, trimmed(json), bytes) != NumberFault::none ||
                *bytes > std::byte{1})) {
        return expected("true or false", json);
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

Result<void> ValueReader::read(JsonValue json, const Component& component,
                               std::span<std::byte> bytes) {
    invariant(bytes.size() == component.size(), "the buffer has the size of the component");
    const Path path{.name = component.name};
    if (component.layout) {
        std::ranges::fill(bytes, std::byte{});
        given_.clear();
        return read_struct(json, *component.layout, path, bytes.data());
    }
    if (json.kind() != JsonKind::object || json.begin() != json.end()) {
        line_ = json.line();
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
    const Path whole{.name = component.name};
    return read_field(json, field, {&whole, field.name}, bytes.data());
}

Result<void> ValueReader::read_field(JsonValue json, const Field& field, const Path& path,
                                     std::byte* bytes) {
    if (field.length == 0) {
        return read_element(json, field, path, bytes);
    }
    if (json.kind() != JsonKind::array) {
        return blame(json, path, expected(fmt::format("an array of {}", field.length), json));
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

Result<void> ValueReader::read_element(JsonValue json, const Field& field, const Path& path,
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

Result<void> ValueReader::read_struct(JsonValue json, const StructType& type, const Path& path,
                                      std::byte* bytes) {
    if (json.kind() != JsonKind::object) {
        const auto wanted = fmt::format("an object (fields: {})", name_list(names_of(type.fields)));
        return blame(json, path, expected(wanted, json));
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
        const Path inner{&path, field.name};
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
        return expected(fmt::format("one of {}", name_list(names_of(type.values))), json);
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
        return {};
    }
    if (json.kind() != JsonKind::string) {
        return expected(R"(a handle such as "12v3", a name or null)", json);
    }
    const auto reference = parse_reference(json.text());
    ECSD_TRY(reference);
    const bool named = !reference->name.empty();
    if (named && !resolver_) {
        return expected(R"(a handle such as "12v3", or null)", json);
    }
    const auto handle =
        resolver_ && (named || reference->handle) ? resolver_(*reference) : reference->handle;
    ECSD_TRY(handle);
    store(bytes, *handle);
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

Error ValueReader::blame(JsonValue json, const Path& path, const Error& error) {
    line_ = json.line();
    return failure(error.code, "{}: {}", path.text(), error.message);
}

}  // namespace ecsd
