#include "json/value_writer.hpp"

#include <algorithm>

#include "base/duration.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "json/documents/document_writer.hpp"
#include "json/number_text.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

void write_handle(std::string& out, Entity entity) {
    out += '"';
    out += to_string(entity);
    out += '"';
}

/// False, with nothing written, if the value has no name.
bool write_enum_name(std::string& out, const EnumType& type, std::int64_t value) {
    if (const auto* declared = enum_value_of(type, value)) {
        out += '"';
        out += declared->name;
        out += '"';
        return true;
    }
    if (value == 0 || !enum_allows(type, value)) {
        return false;
    }
    char separator = '"';
    for (const auto& flag : type.values) {
        if ((value & flag.value) != 0) {
            out += separator;
            out += flag.name;
            separator = ' ';
        }
    }
    out += '"';
    return true;
}

void write_struct(std::string& out, const StructType& type, const std::byte* bytes,
                  const HandleFilter& keep) {
    out += '{';
    for (const auto& field : type.fields) {
        write_json_key(out, field.name);
        write_json(out, field, bytes + field.offset, keep);
    }
    out += '}';
}

void write_element(std::string& out, const Field& field, const std::byte* bytes,
                   const HandleFilter& keep) {
    if (field.structure) {
        write_struct(out, *field.structure, bytes, keep);
    } else if (field.type == FieldType::boolean) {
        out += *bytes != std::byte{} ? "true" : "false";
    } else if (field.type == FieldType::handle) {
        const auto entity = load<Entity>(bytes);
        if (entity && (!keep || keep(entity))) {
            write_handle(out, entity);
        } else {
            out += "null";
        }
    } else if (!field.enumeration ||
               !write_enum_name(out, *field.enumeration, load_integer(field.type, bytes))) {
        write_number(out, field.type, bytes);
    }
}

void write_collection(std::string& out, ComponentValue value, const HandleFilter& keep) {
    const Component& component = *value.component;
    const std::size_t stride = component.element.size();
    write_json_key(out, component.element.name);
    out += '[';
    for (std::size_t at = 0; at + stride <= value.bytes.size(); at += stride) {
        out += at == 0 ? "" : ",";
        write_element(out, component.element, &value.bytes[at], keep);
    }
    out += ']';
    if (component.is(CollectionKind::array_ring) && value.capacity != 0 &&
        value.capacity != component.capacity) {
        write_json_key(out, "capacity");
        out += std::to_string(value.capacity);
    }
}

}  // namespace

void write_json_key(std::string& out, std::string_view name) {
    out += out.back() == '{' ? "\"" : ",\"";
    out += name;
    out += "\":";
}

void write_json_string(std::string& out, std::string_view text) {
    const auto needs_backslash = [](char c) { return c == '"' || c == '\\'; };
    out += '"';
    if (std::ranges::all_of(text,
                            [&](char c) { return c >= ' ' && c <= '~' && !needs_backslash(c); })) {
        out += text;
    } else {
        std::string escaped;
        for (const char c : text) {
            escaped += needs_backslash(c) ? "\\" : "";
            escaped += c;
        }
        out += printable(escaped);
    }
    out += '"';
}

std::string json_string(std::string_view text) {
    std::string json;
    write_json_string(json, text);
    return json;
}

void write_json(std::string& out, const Field& field, const std::byte* bytes,
                const HandleFilter& keep) {
    if (field.length == 0) {
        write_element(out, field, bytes, keep);
        return;
    }
    const std::size_t stride = field.element_size();
    for (std::size_t i = 0; i < field.length; ++i) {
        out += i == 0 ? '[' : ',';
        write_element(out, field, bytes + i * stride, keep);
    }
    out += ']';
}

void write_json(std::string& out, ComponentValue value, const HandleFilter& keep) {
    const Component& component = *value.component;
    if (component.layout) {
        write_struct(out, *component.layout, value.bytes.data(), keep);
        return;
    }
    if (component.document) {
        write_document_json(out, *component.document, value.bytes, keep);
        return;
    }
    out += '{';
    if (component.kind == ComponentKind::text) {
        write_json_key(out, component.element.name);
        write_json_string(out, as_text(value.bytes));
    } else if (component.kind == ComponentKind::collection) {
        write_collection(out, value, keep);
    }
    out += '}';
}

std::string json_text(const Field& field, const std::byte* bytes, const HandleFilter& keep) {
    std::string json;
    write_json(json, field, bytes, keep);
    return json;
}

std::string json_text(ComponentValue value, const HandleFilter& keep) {
    std::string json;
    write_json(json, value, keep);
    return json;
}

std::string name_json(std::string_view name) {
    return name.empty() ? "null" : json_string(name);
}

std::string ttl_json(std::optional<std::chrono::microseconds> ttl) {
    return ttl ? json_string(duration_text(*ttl)) : "null";
}

void write_entity_json(std::string& out, Entity entity, std::string_view name,
                       std::span<const ComponentValue> values, const HandleFilter& keep,
                       std::optional<std::chrono::microseconds> ttl) {
    out += R"({"entity":)";
    write_handle(out, entity);
    if (!name.empty()) {
        out += R"(,"name":)";
        write_json_string(out, name);
    }
    if (ttl) {
        out += R"(,"ttl":)";
        write_json_string(out, duration_text(*ttl));
    }
    out += R"(,"components":{)";
    for (const auto& value : values) {
        write_json_key(out, value.component->name);
        write_json(out, value, keep);
    }
    out += "}}";
}

}  // namespace ecsd
