#include "types/field.hpp"

#include <algorithm>
#include <array>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "types/named_type.hpp"

namespace ecsd {
namespace {

/// Takes `[index]` off the front of `path`, and narrows an array to that element.
Result<void> follow_index(Field& field, std::string_view& path, std::string_view owner) {
    if (field.length == 0) {
        return failure(ErrorCode::invalid_argument, "{}{} is not an array", owner, field.name);
    }
    const auto close = std::min(path.find(']'), path.size());
    const auto digits = path.substr(1, close - 1);
    std::uint32_t index = 0;
    if (close == path.size() || !parse_whole(digits, index) || index >= field.length) {
        return failure(ErrorCode::invalid_argument, "{}{} takes an index from [0] to [{}], not {}",
                       owner, field.name, field.length - 1, in_quotes(path.substr(0, close + 1)));
    }
    field.length = 0;
    field.offset += index * field.element_size();
    field.name += fmt::format("[{}]", index);
    path.remove_prefix(close + 1);
    return {};
}

/// Takes `.name` off the front of `path`, and narrows a struct to that field.
Result<void> follow_name(Field& field, std::string_view& path, std::string_view owner) {
    if (field.length != 0) {
        return failure(ErrorCode::invalid_argument, "{}{} is an array; pick an element, as in [0]",
                       owner, field.name);
    }
    if (field.type != FieldType::structure) {
        return failure(ErrorCode::invalid_argument, "{}{} is of type {}, which has no fields",
                       owner, field.name, type_name(field));
    }
    const auto end = std::min(path.find_first_of(".[", 1), path.size());
    const auto index = find_field(*field.structure, path.substr(1, end - 1));
    ECSD_TRY(index);
    Field inner = field.structure->fields[*index];
    inner.offset += field.offset;
    inner.name = fmt::format("{}.{}", field.name, inner.name);
    field = std::move(inner);
    path.remove_prefix(end);
    return {};
}

}  // namespace

std::string_view schema_name(FieldType type) {
    static constexpr std::array<std::string_view, 13> names{
        "bool",  "byte", "ubyte", "short", "ushort", "int",
        "uint",  "long", "ulong", "float", "double", "ecsd_types.Handle",
        "struct"};
    const auto number = static_cast<std::size_t>(type);
    return number < names.size() ? names[number] : std::string_view{};
}

std::string type_name(const Field& field) {
    std::string name(schema_name(field.type));
    if (field.structure) {
        name = field.structure->name;
    } else if (field.enumeration) {
        name = field.enumeration->name;
    }
    return field.length == 0 ? name : fmt::format("[{}:{}]", name, field.length);
}

std::int64_t load_integer(FieldType type, const std::byte* bytes) {
    return visit_number(type, [&](auto number) {
        return static_cast<std::int64_t>(load<decltype(number)>(bytes));
    });
}

std::string scalar_text(const Field& field, const std::byte* bytes) {
    if (field.type == FieldType::boolean) {
        return *bytes != std::byte{0} ? "true" : "false";
    }
    if (field.enumeration) {
        if (const auto* value =
                enum_value_of(*field.enumeration, load_integer(field.type, bytes))) {
            return value->name;
        }
    }
    return visit_number(
        field.type, [&](auto number) { return fmt::format("{}", +load<decltype(number)>(bytes)); });
}

Exact load_exact(FieldType type, const std::byte* bytes) {
    return visit_number(type, [&]<class T>(T) { return static_cast<Exact>(load<T>(bytes)); });
}

Field whole_value(const Component& component) {
    return {.type = FieldType::structure, .structure = component.layout};
}

Result<std::size_t> find_field(const StructType& type, std::string_view name) {
    if (const auto index = match_name(type.fields, name)) {
        return *index;
    }
    const auto names = names_of(type.fields);
    return failure(ErrorCode::invalid_argument, "{} has no field {} (its fields: {}).{}", type.name,
                   in_quotes(name), name_list(names), suggestion(name, names));
}

Result<Field> follow_path(const Component& component, std::string_view path) {
    Field field = whole_value(component);
    if (path.empty()) {
        return field;
    }
    if (!component.layout) {
        return failure(
            ErrorCode::invalid_argument, "{} is {}, so {} {}", component.name,
            kind_phrase(component.kind),
            component.is_variable() ? "a path cannot lead to its part" : "it has no field",
            in_quotes(path));
    }
    const auto dotted = fmt::format(".{}", path);
    for (std::string_view rest = dotted; !rest.empty();) {
        if (rest.front() == '[') {
            ECSD_TRY(follow_index(field, rest, component.name));
        } else if (rest.front() == '.') {
            ECSD_TRY(follow_name(field, rest, component.name));
        } else {
            return failure(ErrorCode::invalid_argument, "{}{} needs a dot before {}",
                           component.name, field.name, in_quotes(rest));
        }
    }
    field.name.erase(0, 1);
    return field;
}

Result<std::int64_t> find_enum_value(const EnumType& type, std::string_view name) {
    if (const auto index = match_name(type.values, name)) {
        return type.values[*index].value;
    }
    const auto names = names_of(type.values);
    return failure(ErrorCode::invalid_argument, "{} has no value {} (its values: {}).{}", type.name,
                   in_quotes(name), name_list(names), suggestion(name, names));
}

const EnumValue* enum_value_of(const EnumType& type, std::int64_t value) {
    const auto found = std::ranges::partition_point(type.values, [&](const EnumValue& declared) {
        return enum_value_less(type, declared.value, value);
    });
    return found != type.values.end() && found->value == value ? &*found : nullptr;
}

bool enum_allows(const EnumType& type, std::int64_t value) {
    if (!type.bit_flags) {
        return value == 0 || enum_value_of(type, value) != nullptr;
    }
    for (const auto& flag : type.values) {
        value &= ~flag.value;
    }
    return value == 0;
}

}  // namespace ecsd
