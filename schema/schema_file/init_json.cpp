#include "schema_file/init_json.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "json/given_paths.hpp"
#include "json/json_parser.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

Result<JsonTape> parse_init(std::string_view text) {
    auto tape = parse_json(text);
    const auto first = text.find_first_not_of(" \t\r\n");
    if (tape || text.find_first_of("{[\"") == first) {
        return tape;
    }
    return literal_string(text);
}

/// Writes those fields of which `given` has any byte set.
void write_given(std::string& out, const StructType& type, std::span<const std::byte> bytes,
                 std::span<const std::uint8_t> given) {
    out += '{';
    for (const auto& field : type.fields) {
        if (std::ranges::count(given.subspan(field.offset, field.size()), 1) == 0) {
            continue;
        }
        write_json_key(out, field.name);
        if (!field.structure) {
            write_json(out, field, &bytes[field.offset]);
            continue;
        }
        out += field.length != 0 ? "[" : "";
        for (std::size_t at = 0; at < field.size(); at += field.element_size()) {
            out += at == 0 ? "" : ",";
            write_given(out, *field.structure, bytes.subspan(field.offset + at),
                        given.subspan(field.offset + at));
        }
        out += field.length != 0 ? "]" : "";
    }
    out += '}';
}

}  // namespace

Result<std::vector<std::byte>> read_field_init(const std::string& owner, const Field& field,
                                               std::string_view text) {
    const auto tape = parse_init(text);
    ECSD_TRY(tape);
    if (field.size() > max_value_bytes) {
        return failure(ErrorCode::limit_exceeded, "the field is larger than the limit of {}",
                       byte_size(max_value_bytes));
    }
    std::vector<std::byte> bytes(field.size());
    ECSD_TRY(ValueReader{}.read(tape->root(), Component{owner}, field, bytes));
    return bytes;
}

Result<std::vector<std::byte>> read_field_init(const std::string& owner, const TableField& field,
                                               std::string_view text) {
    const bool is_string = field.kind == TableField::Kind::string && !field.vector;
    if (!is_string && field.kind != TableField::Kind::value) {
        return failure(ErrorCode::invalid_argument,
                       "only a string, and numbers or structs alone or in a vector, can have one");
    }
    if (!is_string && !field.vector) {
        return read_field_init(owner, field.field, text);
    }
    const auto tape = is_string && !text.starts_with('"') ? literal_string(text) : parse_init(text);
    ECSD_TRY(tape);
    const Component sequence{
        .name = owner,
        .kind = is_string ? ComponentKind::text : ComponentKind::collection,
        .element = is_string ? Field{field.field.name, FieldType::uint8} : field.field};
    OwnedValue value{&sequence};
    ECSD_TRY(ValueReader{}.read(tape->root(), value));
    return std::move(value.bytes);
}

Result<std::vector<InitialValue>> read_member_init(const Component& component,
                                                   std::string_view text) {
    const auto tape = parse_init(text);
    ECSD_TRY(tape);
    OwnedValue value{&component};
    ECSD_TRY(ValueReader{}.read(tape->root(), value));
    std::vector<InitialValue> values;
    if (component.is_variable()) {
        const auto capacity = value.capacity == component.capacity ? 0 : value.capacity;
        values.push_back({.data = std::move(value.bytes), .capacity = capacity});
    } else if (component.layout) {
        for (auto& path : given_paths(tape->root(), *component.layout)) {
            const auto field = *follow_path(component, path);
            const auto bytes = std::span(value.bytes).subspan(field.offset, field.size());
            values.push_back({std::move(path), {bytes.begin(), bytes.end()}});
        }
    }
    return values;
}

std::string member_init_json(const Catalog& world, const TemplateMember& member) {
    const auto* component = world.try_find(member.component);
    std::string json;
    if (component == nullptr || member.values.empty()) {
        return json;
    }
    if (!component->layout) {
        write_json(json, {component, member.values.back().data, member.values.back().capacity});
        return json;
    }
    std::vector<std::byte> bytes(component->size());
    std::vector<std::uint8_t> given(component->size());
    for (const auto& value : member.values) {
        if (const auto field = follow_path(*component, value.field);
            field && field->size() == value.data.size()) {
            std::ranges::copy(value.data, bytes.begin() + field->offset);
            std::fill_n(given.begin() + field->offset, field->size(), 1);
        }
    }
    write_given(json, *component->layout, bytes, given);
    return json;
}

}  // namespace ecsd::cli
