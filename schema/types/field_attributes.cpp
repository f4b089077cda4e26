#include "types/field_attributes.hpp"

#include <utility>

#include <flatbuffers/hash.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/failure.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/table_field.hpp"

namespace ecsd {
namespace {

const Field& plain_field(const Field& field) {
    return field;
}

const Field& plain_field(const TableField& field) {
    return field.field;
}

/// For a struct or a table.
template <class Type>
Result<void> check_attributes_in(const Type& type) {
    bool has_key = false;
    for (const auto& member : type.fields) {
        const Field& field = plain_field(member);
        if (field.attributes.hash > HashFunction::fnv1a) {
            return failure(ErrorCode::unsupported_feature, "{}.{} has an unknown hash function",
                           type.name, field.name);
        }
        if (fitting_attributes(member, field.attributes) != field.attributes) {
            return failure(ErrorCode::invalid_argument, "{}.{} is not a field that can have{}",
                           type.name, field.name, attribute_list(attribute_texts(field)));
        }
        if (field.attributes.key && std::exchange(has_key, true)) {
            return failure(ErrorCode::invalid_argument, "{}.{} is a second key", type.name,
                           field.name);
        }
    }
    return {};
}

}  // namespace

std::vector<std::string> attribute_texts(const Field& field) {
    std::vector<std::string> texts;
    if (field.attributes.key) {
        texts.emplace_back("key");
    }
    if (field.attributes.hash != HashFunction::none) {
        texts.push_back(fmt::format(R"(hash: "{}")", hash_name(field)));
    }
    if (field.attributes.flexbuffer) {
        texts.emplace_back("flexbuffer");
    }
    return texts;
}

std::string attribute_list(const std::vector<std::string>& attributes) {
    return attributes.empty() ? "" : fmt::format(" ({})", fmt::join(attributes, ", "));
}

std::string hash_name(const Field& field) {
    return fmt::format("{}_{}", field.attributes.hash == HashFunction::fnv1 ? "fnv1" : "fnv1a",
                       8 * field.element_size());
}

std::uint64_t hash_of(const Field& field, const std::string& text) {
    const auto hash = [&]<class T>(T) -> std::uint64_t {
        return field.attributes.hash == HashFunction::fnv1
                   ? flatbuffers::HashFnv1<T>(text.c_str())
                   : flatbuffers::HashFnv1a<T>(text.c_str());
    };
    switch (field.element_size()) {
        case sizeof(std::uint16_t):
            return hash(std::uint16_t{});
        case sizeof(std::uint32_t):
            return hash(std::uint32_t{});
        default:
            return hash(std::uint64_t{});
    }
}

FieldAttributes fitting_attributes(const Field& field, FieldAttributes wanted) {
    const bool hashes = is_integer(field.type) && field.element_size() > 1 && field.length == 0;
    return {.key = wanted.key, .hash = hashes ? wanted.hash : HashFunction::none};
}

FieldAttributes fitting_attributes(const TableField& field, FieldAttributes wanted) {
    using enum TableField::Kind;
    if (field.deprecated || (field.kind != value && field.kind != string)) {
        return {};
    }
    FieldAttributes fitting{.key = wanted.key && !field.vector && !field.optional};
    if (field.kind == value) {
        fitting.hash = fitting_attributes(field.field, wanted).hash;
        fitting.flexbuffer =
            wanted.flexbuffer && field.vector && field.field.type == FieldType::uint8;
    }
    return fitting;
}

Result<void> check_field_attributes(const Component& component) {
    for (const auto* type : used_types(component).structs) {
        ECSD_TRY(check_attributes_in(*type));
    }
    if (component.is_variable()) {
        const auto document = as_document(component);
        for (const auto* types : {&document->tables, &document->unions}) {
            for (const auto& type : *types) {
                ECSD_TRY(check_attributes_in(type));
            }
        }
    }
    return {};
}

bool drops_any(FieldAttributes before, FieldAttributes after) {
    return (before.key && !after.key) || (before.flexbuffer && !after.flexbuffer) ||
           (before.hash != HashFunction::none && before.hash != after.hash);
}

Component without_attributes(Component component) {
    return with_edited_fields(std::move(component), [](std::string_view /*owner*/, Field& field) {
        return std::exchange(field.attributes, {}) != FieldAttributes{};
    });
}

}  // namespace ecsd
