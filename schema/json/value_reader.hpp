#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/document_type.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

#include "json/json_tape.hpp"
#include "spelling/entity_reference.hpp"
#include "values/component_value.hpp"

namespace ecsd {

struct JsonPath;

/// Turns JSON into the bytes of values. Once warm, it allocates only for documents and errors.
///
/// It remembers descriptions by address, so those that it has read must outlive it.
class ValueReader {
public:
    /// Decides what a handle field holds. It is not asked about null.
    using Resolver = std::function<Result<Entity>(const EntityReference&)>;

    /// Without a resolver, handles are stored as they are and names are refused.
    explicit ValueReader(Resolver resolver = {}) : resolver_(std::move(resolver)) {}

    /// Replaces the bytes and capacity of a value of any kind. Text and collections may also come
    /// as a bare string or array. A document comes out canonical, but with its pending handles
    /// kept. After an error the value holds nothing of use.
    Result<void> read(JsonValue json, OwnedValue& value);

    /// The same, but omitted fields keep what the value holds: those of a struct at any depth, and
    /// a collection's elements or capacity. A document is replaced whole.
    Result<void> read_over(JsonValue json, OwnedValue& value);

    /// For a struct or a tag. Fills `bytes`, which has the component's size. Padding and omitted
    /// fields become zero. A tag takes `{}`.
    Result<void> read(JsonValue json, const Component& component, std::span<std::byte> bytes);

    /// The same for a part of a component, as `follow_path` gives it, or for a collection's
    /// `element`. `bytes` has the size of the field, whose offset plays no part.
    Result<void> read(JsonValue json, const Component& component, const Field& field,
                      std::span<std::byte> bytes);

    /// The same for a named part, whose omitted fields keep what `bytes` holds.
    Result<void> read_over(JsonValue json, const Component& component, const Field& field,
                           std::byte* bytes);

    /// One number, bool, enum or handle. An error names no place.
    Result<void> read_scalar(JsonValue json, const Field& field, std::byte* bytes);

    /// After an error: the line of the value at fault.
    std::uint64_t line() const { return line_; }

private:
    friend class DocumentReader;

    struct FieldName {
        std::string_view name;
    };

    /// Text or a collection.
    Result<void> read_sequence(JsonValue json, const JsonPath& path, OwnedValue& value);
    Result<void> read_elements(JsonValue json, const JsonPath& path, OwnedValue& value);
    Result<void> read_field(JsonValue json, const Field& field, const JsonPath& path,
                            std::byte* bytes);
    Result<void> read_element(JsonValue json, const Field& field, const JsonPath& path,
                              std::byte* bytes);
    Result<void> read_struct(JsonValue json, const StructType& type, const JsonPath& path,
                             std::byte* bytes);

    // In value_reader_scalars.cpp. Their errors name no place.
    static Result<void> read_capacity(JsonValue json, std::uint32_t& capacity);
    Result<void> read_enum(JsonValue json, const EnumType& type, std::byte* bytes);
    Result<void> read_handle(JsonValue json, std::byte* bytes) const;

    template <class Named>
    std::optional<std::size_t> index_of(const std::vector<Named>& members, std::string_view name);
    std::optional<std::size_t> index_of(const EnumType& type, std::string_view name);
    std::optional<std::size_t> index_of(const TableType& table, std::string_view name);

    Error blame(JsonValue json, const JsonPath& path, const Error& error);

    Resolver resolver_;
    /// Inside a document: the pending handles met so far. Its draft holds their places in here.
    std::vector<Entity>* pending_ = nullptr;
    /// For each struct being read, a flag for each of its fields that has been given.
    std::vector<std::uint8_t> given_;
    /// For long lists of fields or enum values: where each spelling that was met leads.
    FlatHashMap<const void*, FlatHashMap<std::string, std::size_t>> spellings_;
    FlatHashMap<const void*, std::shared_ptr<const std::vector<FieldName>>> field_names_;
    std::uint64_t line_ = 0;
};

}  // namespace ecsd
