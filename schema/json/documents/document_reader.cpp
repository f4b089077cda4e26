#include "json/documents/document_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "canonical/document.hpp"
#include "json/documents/flexbuffer_json.hpp"
#include "types/attribute_table.hpp"

namespace ecsd {
namespace {

bool lies_in_table(const TableField& field) {
    return field.kind == TableField::Kind::value && !field.vector;
}

/// The default of a number is not stored.
bool reads_the_same_if_absent(const TableField& field, std::span<const std::byte> bytes) {
    if (field.optional || field.field.structure || field.field.type == FieldType::handle) {
        return false;
    }
    return field.default_value.empty()
               ? std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{}; })
               : std::ranges::equal(bytes, field.default_value);
}

}  // namespace

std::vector<std::string_view> DocumentReader::live_field_names(const TableType& table) {
    std::vector<std::string_view> names;
    for (const auto& field : table.fields) {
        if (!field.deprecated) {
            names.emplace_back(field.field.name);
        }
    }
    return names;
}

Error DocumentReader::no_such_field(const TableType& table, std::string_view name) {
    const auto names = live_field_names(table);
    return failure(ErrorCode::invalid_argument, "{} has no field {} (its fields: {}).{}",
                   table.name, in_quotes(name), name_list(names), suggestion(name, names));
}

Result<void> DocumentReader::read(JsonValue json, const JsonPath& path,
                                  std::vector<std::byte>& document) {
    append(link_bytes);
    const auto identifier = std::as_bytes(std::span(type_.identifier));
    out_.insert(out_.end(), identifier.begin(), identifier.end());
    ECSD_TRY(read_table(json, type_.tables.front(), path, 0));
    document.clear();
    values_.line_ = json.line();
    return append_canonical(type_, out_, pending_, document);
}

Result<void> DocumentReader::read_table(JsonValue json, const TableType& table,
                                        const JsonPath& path, std::size_t link) {
    if (++depth_ > max_document_depth) {
        return values_.blame(
            json, path,
            failure(ErrorCode::limit_exceeded, "tables nest deeper than the limit of {}",
                    max_document_depth));
    }
    std::vector<Given> given(table.fields.size());
    ECSD_TRY(sort_members(json, table, path, given));
    const auto start = append(link_bytes);
    point(link, start);
    for (std::size_t i = 0; i < given.size(); ++i) {
        const auto& field = table.fields[i];
        if (given[i].value) {
            ECSD_TRY(place_field(field, {&path, field.field.name}, given[i]));
        }
        if (given[i].tag) {
            given[i].tag_at = append(field.vector ? link_bytes : 1);
        }
    }
    if (out_.size() - start > UINT16_MAX) {
        return values_.blame(json, path,
                             {ErrorCode::limit_exceeded, "a table's own fields must fit 64 KiB"});
    }
    write_vtable(table, given, start);

    for (std::size_t i = 0; i < given.size(); ++i) {
        const auto& field = table.fields[i];
        const auto& value = given[i].value;
        if (field.kind == TableField::Kind::table_union) {
            ECSD_TRY(read_union(given[i], field, path));
        } else if (value && field.vector && field.kind != TableField::Kind::nested_buffer) {
            ECSD_TRY(read_vector(*value, field, {&path, field.field.name}, given[i].value_at));
        } else if (value && !lies_in_table(field)) {
            ECSD_TRY(read_object(*value, field, {&path, field.field.name}, given[i].value_at));
        }
    }
    --depth_;
    return check_room(json, path, 0);
}

Result<void> DocumentReader::sort_members(JsonValue json, const TableType& table,
                                          const JsonPath& path, std::vector<Given>& given) {
    if (json.kind() != JsonKind::object) {
        const auto names = name_list(live_field_names(table));
        const auto wanted = names.empty() ? "{}" : fmt::format("an object (fields: {})", names);
        return values_.blame(json, path, expected_json(wanted, json));
    }
    for (const auto member : json) {
        const auto key = member.key();
        const auto stem = key.substr(0, key.size() - std::min(key.size(), tag_suffix.size()));
        auto index = values_.index_of(table, key);
        const bool is_tag = !index && equal_ignoring_case(key.substr(stem.size()), tag_suffix);
        if (is_tag) {
            index = values_.index_of(table, stem);
        }
        if (!index || (is_tag && table.fields[*index].kind != TableField::Kind::table_union)) {
            values_.line_ = member.line();
            const auto unknown = no_such_field(table, key);
            return path.outer == nullptr ? unknown : values_.blame(member, path, unknown);
        }
        auto& slot = is_tag ? given[*index].tag : given[*index].value;
        if (slot || table.fields[*index].deprecated) {
            return values_.blame(member, {&path, key},
                                 failure(ErrorCode::invalid_argument, "the field is {}",
                                         slot ? "given twice" : "deprecated"));
        }
        slot = member;
    }
    for (std::size_t i = 0; i < given.size(); ++i) {
        const auto& field = table.fields[i];
        ECSD_TRY(check_presence(json, field, {&path, field.field.name}, given[i]));
    }
    return {};
}

Result<void> DocumentReader::check_presence(JsonValue json, const TableField& field,
                                            const JsonPath& path, Given& given) {
    // To a handle null is a value, and to a number that is not optional it is an error.
    const bool can_be_null = !lies_in_table(field) || field.optional || field.field.structure;
    for (auto* slot : {&given.value, &given.tag}) {
        if (can_be_null && *slot && (*slot)->kind() == JsonKind::null) {
            slot->reset();
        }
    }
    if (!given.value && field.required && !field.deprecated) {
        return values_.blame(json, path, {ErrorCode::invalid_argument, "the field is required"});
    }
    return {};
}

Result<void> DocumentReader::place_field(const TableField& field, const JsonPath& path,
                                         Given& given) {
    if (!lies_in_table(field) || !given.value) {
        given.value_at = append(link_bytes);
        return {};
    }
    const auto at = append(field.field.size());
    ECSD_TRY(values_.read_element(*given.value, field.field, path, &out_[at]));
    if (reads_the_same_if_absent(field, std::span(out_).subspan(at))) {
        out_.resize(at);
    } else {
        given.value_at = at;
    }
    return {};
}

void DocumentReader::write_vtable(const TableType& table, const std::vector<Given>& given,
                                  std::size_t start) {
    static constexpr std::size_t entry_bytes = sizeof(std::uint16_t);
    std::string vtable(2 * entry_bytes, '\0');
    const auto set = [&](std::size_t entry, std::size_t value) {
        vtable.resize(std::max(vtable.size(), (entry + 1) * entry_bytes));
        store(&vtable[entry * entry_bytes], static_cast<std::uint16_t>(value));
    };
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (given[i].tag_at != 0) {
            set(table.fields[i].id + 1U, given[i].tag_at - start);
        }
        if (given[i].value_at != 0) {
            set(table.fields[i].id + 2U, given[i].value_at - start);
        }
    }
    set(0, vtable.size());
    set(1, out_.size() - start);
    auto& at = vtables_[vtable];
    if (at == 0) {
        at = append(vtable.size());
        std::memcpy(&out_[at], vtable.data(), vtable.size());
    }
    store(&out_[start], static_cast<std::uint32_t>(start - at));
}

Result<void> DocumentReader::read_vector(JsonValue json, const TableField& field,
                                         const JsonPath& path, std::size_t link) {
    if (field.field.attributes.contains(flexbuffer_attribute)) {
        const auto bytes = read_flexbuffer(json);
        if (!bytes) {
            return values_.blame(json, path, bytes.error());
        }
        ECSD_TRY(check_room(json, path, bytes->size()));
        const auto at = append_vector(bytes->size(), bytes->size(), link);
        std::ranges::copy(*bytes, out_.data() + at);
        return {};
    }
    if (json.kind() != JsonKind::array) {
        return values_.blame(json, path, expected_json("an array", json));
    }
    const bool plain = field.kind == TableField::Kind::value;
    const std::size_t stride = plain ? field.field.size() : link_bytes;
    const auto count = json.size();
    ECSD_TRY(check_room(json, path, count * stride));
    const auto first = append_vector(count, count * stride, link);
    std::size_t index = 0;
    for (const auto element : json) {
        const auto at = first + index * stride;
        const JsonPath inner{&path, {}, index++};
        ECSD_TRY(plain ? values_.read_element(element, field.field, inner, &out_[at])
                       : read_object(element, field, inner, at));
    }
    return {};
}

Result<void> DocumentReader::read_object(JsonValue json, const TableField& field,
                                         const JsonPath& path, std::size_t link) {
    if (field.kind == TableField::Kind::table) {
        return read_table(json, type_.tables[field.index], path, link);
    }
    if (field.kind == TableField::Kind::nested_buffer) {
        return read_nested(json, type_.tables[field.index], path, link);
    }
    if (field.kind == TableField::Kind::value) {
        ECSD_TRY(check_room(json, path, field.field.size()));
        const auto at = append(field.field.size());
        point(link, at);
        return values_.read_element(json, field.field, path, &out_[at]);
    }
    if (json.kind() != JsonKind::string) {
        return values_.blame(json, path, expected_json("a string", json));
    }
    const auto text = json.text();
    ECSD_TRY(check_room(json, path, text.size()));
    const auto at = append_vector(text.size(), text.size() + 1, link);
    std::memcpy(&out_[at], text.data(), text.size());
    return {};
}

Result<void> DocumentReader::read_nested(JsonValue json, const TableType& root,
                                         const JsonPath& path, std::size_t link) {
    const auto start = append_vector(0, link_bytes, link);
    auto outer_vtables = std::exchange(vtables_, {});
    ECSD_TRY(read_table(json, root, path, start));
    store(&out_[start - link_bytes], static_cast<std::uint32_t>(out_.size() - start));
    vtables_ = std::move(outer_vtables);
    return {};
}

std::size_t DocumentReader::append(std::size_t size) {
    const auto at = out_.size();
    out_.resize(at + size);
    return at;
}

std::size_t DocumentReader::append_vector(std::size_t count, std::size_t size, std::size_t link) {
    const auto at = append(link_bytes + size);
    point(link, at);
    store(&out_[at], static_cast<std::uint32_t>(count));
    return at + link_bytes;
}

void DocumentReader::point(std::size_t link, std::size_t target) {
    store(&out_[link], static_cast<std::uint32_t>(target - link));
}

Result<void> DocumentReader::check_room(JsonValue json, const JsonPath& path,
                                        std::size_t more_bytes) {
    if (out_.size() + more_bytes > max_document_bytes) {
        return values_.blame(
            json, path,
            failure(ErrorCode::limit_exceeded, "the document is larger than the limit of {}",
                    byte_size(max_document_bytes)));
    }
    return {};
}

}  // namespace ecsd
