#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/component.hpp>
#include <ecsd/document_type.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

// The names of the attributes that code looks for.
inline constexpr const char* key_attribute = "key";
inline constexpr const char* hash_attribute = "hash";
inline constexpr const char* flexbuffer_attribute = "flexbuffer";
inline constexpr const char* relation_attribute = "ecsd_relation";
inline constexpr const char* unique_attribute = "ecsd_unique";
inline constexpr const char* index_attribute = "ecsd_index";
inline constexpr const char* spatial_attribute = "ecsd_spatial";
inline constexpr const char* min_attribute = "ecsd_min";
inline constexpr const char* max_attribute = "ecsd_max";
inline constexpr const char* sampled_attribute = "ecsd_sampled";

/// Where an attribute stands in a schema, as bits.
enum AttributeSite : std::uint16_t {
    on_struct = 1,
    on_table = 2,
    on_collection = 4,
    on_template = 8,
    on_struct_field = 16,
    on_table_field = 32,
    on_template_field = 64,
    on_collection_field = 128,
    on_enum = 256,
};

/// What has an attribute in a description: a field, or else a component.
struct AttributeHolder {
    const Field* field = nullptr;
    /// Set unless the field is a struct's. Text and collections count as tables of one field.
    const TableField* in_table = nullptr;
    const Component* component = nullptr;

    static AttributeHolder of(const Field& held) { return {.field = &held}; }
    static AttributeHolder of(const TableField& held) { return {&held.field, &held}; }
    static AttributeHolder of(const Component& held) { return {.component = &held}; }

    const Attributes& attributes() const {
        return field != nullptr ? field->attributes : component->attributes;
    }
};

/// All that reading, checking, sending, comparing and printing know of one attribute.
struct AttributeRule {
    const char* name;
    unsigned sites;
    /// Ends the sentence "It belongs on".
    std::string_view belongs;
    /// A value as a schema writes it. Empty for an attribute that takes none.
    std::string_view example{};
    /// Whether it means something on a holder at one of its sites. With this, descriptions keep it
    /// among their `attributes`. Without, it shapes the description itself, as `sparse` does.
    bool (*fits)(const AttributeHolder&) = nullptr;
    /// Checks a value, and gives the one spelling in which it is kept.
    Result<std::string> (*read_value)(const AttributeHolder&, std::string_view) = nullptr;
    /// It is FlatBuffers' own. It is passed over where it does not fit, as flatc does, and a plain
    /// define may add it. Any other is refused there, and adding it takes a migration.
    bool is_flatbuffers = false;
    /// At most one field of a type has it.
    bool is_single = false;
};

/// In the order in which attributes are printed.
std::span<const AttributeRule> attribute_rules();

/// Null if this release has no such attribute.
const AttributeRule* attribute_rule(std::string_view name);

/// Every attribute of a later release starts so, and must not pass for a user's own.
inline constexpr std::string_view reserved_attribute_prefix = "ecsd_";

}  // namespace ecsd
