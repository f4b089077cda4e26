#include "layout_check.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "description.hpp"
#include "failure.hpp"
#include "field.hpp"

namespace ecsd::detail {
namespace {

Error differs(std::string_view path, std::string_view on_server, std::string_view here) {
    return failure(ErrorCode::layout_mismatch,
                   "{} {} on the server, but {} in this program; build it from the server's schema",
                   path, on_server, here);
}

/// Reflection tables may have no names.
bool names_agree(std::string_view ours, std::string_view server) {
    return ours.empty() || ours == server;
}

/// A field's type, without the names that reflection tables lack.
std::string shape(const Field& field) {
    const auto element =
        fmt::format("{}{}", field.enumeration ? "enum of " : "", schema_name(field.type));
    return field.length == 0 ? element : fmt::format("[{}:{}]", element, field.length);
}

/// To flatc, a handle is an ordinary struct.
const StructType& handle_struct() {
    static const auto handle = make_struct(std::string(schema_name(FieldType::handle)),
                                           {{.name = "slot", .type = FieldType::uint32},
                                            {.name = "generation", .type = FieldType::uint32}});
    return *handle;
}

const StructType* struct_of(const Field& field) {
    return field.type == FieldType::handle ? &handle_struct() : field.structure.get();
}

Result<void> check_enum(const EnumType& ours, const EnumType& server, const std::string& path) {
    for (const auto& value : ours.values) {
        const EnumValue* declared = enum_value_of(server, value.value);
        if (declared == nullptr || !names_agree(value.name, declared->name)) {
            return differs(fmt::format("value {} of {}", value.value, path),
                           declared != nullptr ? "is " + declared->name : "is not declared",
                           value.name.empty() ? "is" : value.name);
        }
    }
    return {};
}

Result<void> check_struct(const StructType& ours, const StructType& server,
                          const std::string& path);

Result<void> check_field(const Field& ours, const Field& server, const std::string& path) {
    if (!names_agree(ours.name, server.name)) {
        return differs(path, fmt::format("is the field at offset {}", server.offset),
                       ours.name + " is");
    }
    const bool nested = ours.structure && struct_of(server) != nullptr;
    if (nested ? ours.length != server.length : shape(ours) != shape(server)) {
        return differs(path, "is " + shape(server), shape(ours));
    }
    if (ours.offset != server.offset) {
        return differs(path, fmt::format("is at offset {}", server.offset),
                       fmt::format("at {}", ours.offset));
    }
    if (nested) {
        return check_struct(*ours.structure, *struct_of(server), path);
    }
    return ours.enumeration ? check_enum(*ours.enumeration, *server.enumeration, path)
                            : Result<void>{};
}

Result<void> check_struct(const StructType& ours, const StructType& server,
                          const std::string& path) {
    for (std::size_t i = 0; i < server.fields.size(); ++i) {
        const auto inner = fmt::format("{}.{}", path, server.fields[i].name);
        if (i == ours.fields.size()) {
            return differs(inner, "exists", "not");
        }
        ECSD_TRY(check_field(ours.fields[i], server.fields[i], inner));
    }
    if (ours.fields.size() > server.fields.size()) {
        return differs(path, "ends with " + server.fields.back().name,
                       fmt::format("has {} fields", ours.fields.size()));
    }
    if (ours.size != server.size) {
        return differs(path, fmt::format("has {} bytes", server.size), std::to_string(ours.size));
    }
    return {};
}

Result<void> check_type(const TypeInfo& ours, const StructType& server, const std::string& path) {
    if (const auto reflected = ours.reflect()) {
        ECSD_TRY(check_struct(*reflected, server, path));
    }
    if (ours.size != server.size || ours.alignment != server.alignment) {
        return differs(path,
                       fmt::format("has size {} and alignment {}", server.size, server.alignment),
                       fmt::format("{} and {}", ours.size, ours.alignment));
    }
    return {};
}

Result<void> check_kind(bool ours_is_tag, const Component& server) {
    if (ours_is_tag == (server.layout != nullptr)) {
        return differs(server.name, ours_is_tag ? "is a struct" : "is a tag",
                       ours_is_tag ? "a tag" : "a struct");
    }
    return {};
}

}  // namespace

Result<void> check_layout(const TypeInfo& ours, const Component& server) {
    ECSD_TRY(check_kind(ours.size == 0, server));
    return server.layout ? check_type(ours, *server.layout, server.name) : Result<void>{};
}

Result<void> check_layout(const Component& ours, const Component& server) {
    if (ours.layout == server.layout) {
        return {};
    }
    ECSD_TRY(check_description(ours));
    ECSD_TRY(check_kind(!ours.layout, server));
    return check_struct(*ours.layout, *server.layout, server.name);
}

Result<void> check_layout(const TypeInfo& ours, const Component& server, const Field& field) {
    const auto path = field.name.empty() ? server.name : server.name + "." + field.name;
    if (field.length == 0 && ours.type == FieldType::structure && struct_of(field) != nullptr) {
        return check_type(ours, *struct_of(field), path);
    }
    if (field.length != 0 || ours.type != field.type) {
        return failure(ErrorCode::layout_mismatch, "{} is {}, but the value given is {}", path,
                       type_name(field), schema_name(ours.type));
    }
    return {};
}

}  // namespace ecsd::detail
