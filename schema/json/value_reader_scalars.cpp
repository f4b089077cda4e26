#include <algorithm>
#include <string>
#include <utility>

#include <flatbuffers/hash.h>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "json/json_path.hpp"
#include "json/number_text.hpp"
#include "json/value_reader.hpp"
#include "types/attribute_table.hpp"
#include "types/field.hpp"

// Spaces around a number, a boolean or an enum's name mean nothing. In an entity's name they do.

namespace ecsd {
namespace {

Result<void> read_plain_number(JsonValue json, FieldType type, std::byte* bytes) {
    const bool has_digits = json.kind() == JsonKind::number || json.kind() == JsonKind::string;
    switch (has_digits ? read_number(type, trimmed(json.text()), bytes)
                       : NumberFault::not_a_number) {
        case NumberFault::none:
            return {};
        case NumberFault::not_whole:
            return expected_json("a whole number", json);
        case NumberFault::out_of_range:
            return failure(ErrorCode::invalid_argument, "{} is out of range for {} ({})",
                           json.summary(), schema_name(type), number_range(type));
        case NumberFault::not_a_number:
            break;
    }
    return expected_json("a number", json);
}

/// What flatc stores for `text` in a field that has a hash function.
std::uint64_t hash_of(const Field& field, const std::string& text) {
    const char* function = field.attributes.at(hash_attribute).c_str();
    switch (field.element_size()) {
        case sizeof(std::uint16_t):
            return flatbuffers::FindHashFunction16(function)(text.c_str());
        case sizeof(std::uint32_t):
            return flatbuffers::FindHashFunction32(function)(text.c_str());
        default:
            return flatbuffers::FindHashFunction64(function)(text.c_str());
    }
}

/// Text that spells a number is that number, since 64-bit integers are written in quotes.
Result<void> read_hashed(JsonValue json, const Field& field, std::byte* bytes) {
    if (json.kind() != JsonKind::string ||
        read_number(field.type, trimmed(json.text()), bytes) != NumberFault::not_a_number) {
        return read_plain_number(json, field.type, bytes);
    }
    const std::uint64_t hash = hash_of(field, std::string(json.text()));
    visit_number(field.type, [&]<class T>(T) { store(bytes, static_cast<T>(hash)); });
    return {};
}

/// A handle as flatc writes its struct.
Result<Entity> read_handle_fields(JsonValue json) {
    Entity handle;
    bool has_slot = false;
    bool has_generation = false;
    for (const auto member : json) {
        const bool is_slot = member.key() == "slot";
        if ((!is_slot && member.key() != "generation") ||
            std::exchange(is_slot ? has_slot : has_generation, true)) {
            has_slot = false;
            break;
        }
        auto* number = is_slot ? &handle.slot : &handle.generation;
        ECSD_TRY(
            read_plain_number(member, FieldType::uint32, reinterpret_cast<std::byte*>(number)));
    }
    if (!has_slot || !has_generation) {
        return expected_json(R"(a handle such as "12v3", a name or null)", json);
    }
    return handle;
}

Result<void> read_boolean(JsonValue json, std::byte* bytes) {
    *bytes = std::byte{0};
    if (equal_ignoring_case(trimmed(json.text()), "true")) {
        *bytes = std::byte{1};
    } else if (!equal_ignoring_case(trimmed(json.text()), "false") &&
               (read_number(FieldType::uint8, trimmed(json.text()), bytes) != NumberFault::none ||
                *bytes > std::byte{1})) {
        return expected_json("true or false", json);
    }
    return {};
}

Result<void> read_enum_number(JsonValue json, const EnumType& type, std::byte* bytes) {
    ECSD_TRY(read_plain_number(json, type.underlying, bytes));
    if (!enum_allows(type, load_integer(type.underlying, bytes))) {
        return failure(ErrorCode::invalid_argument, "{} has no value {} (its values: {})",
                       type.name, json.summary(), name_list(names_of(type.values)));
    }
    return {};
}

}  // namespace

Result<void> ValueReader::read_scalar(JsonValue json, const Field& field, std::byte* bytes) {
    if (field.enumeration) {
        return read_enum(json, *field.enumeration, bytes);
    }
    if (field.type == FieldType::handle) {
        return read_handle(json, bytes);
    }
    if (field.attributes.contains(hash_attribute)) {
        return read_hashed(json, field, bytes);
    }
    return field.type == FieldType::boolean ? read_boolean(json, bytes)
                                            : read_plain_number(json, field.type, bytes);
}

Result<void> ValueReader::read_capacity(JsonValue json, std::uint32_t& capacity) {
    ECSD_TRY(read_plain_number(json, FieldType::uint32, reinterpret_cast<std::byte*>(&capacity)));
    if (capacity == 0) {
        return expected_json("a length of at least 1", json);
    }
    return {};
}

Result<void> ValueReader::read_enum(JsonValue json, const EnumType& type, std::byte* bytes) {
    auto names = trimmed(json.text());
    if (json.kind() != JsonKind::string && json.kind() != JsonKind::number) {
        return expected_json(fmt::format("one of {}", name_list(names_of(type.values))), json);
    }
    if (names.find_first_of("-0123456789") == 0) {
        return read_enum_number(json, type, bytes);
    }
    std::int64_t value = 0;
    do {
        const auto name =
            type.bit_flags ? names.substr(0, names.find_first_of(flag_separators)) : names;
        names.remove_prefix(std::min(name.size() + 1, names.size()));
        if (const auto index = index_of(type, name)) {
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
        const auto handle = read_handle_fields(json);
        ECSD_TRY(handle);
        if (!*handle) {
            store(bytes, Entity{});
            return {};
        }
        return read_handle(literal_string(to_string(*handle)).root(), bytes);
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

}  // namespace ecsd
