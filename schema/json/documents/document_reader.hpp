#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/document_type.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

#include "json/json_path.hpp"
#include "json/value_reader.hpp"

namespace ecsd {

/// The part of `ValueReader` that turns one document's JSON into a FlatBuffer.
///
/// It writes a draft from front to back, which `append_canonical` then lays out. The draft has no
/// padding, so it fits the limit whenever the result does. The library's builder would take
/// quadratic time over tables of many shapes, and asserts on sizes that input can reach.
class DocumentReader {
public:
    DocumentReader(ValueReader& values, const DocumentType& type) : values_(values), type_(type) {
        values_.pending_ = &pending_;
    }
    DocumentReader(const DocumentReader&) = delete;
    DocumentReader& operator=(const DocumentReader&) = delete;
    ~DocumentReader() { values_.pending_ = nullptr; }

    /// Replaces `document`. Call it once.
    Result<void> read(JsonValue json, const JsonPath& path, std::vector<std::byte>& document);

private:
    static constexpr std::size_t link_bytes = sizeof(std::uint32_t);
    static constexpr std::string_view tag_suffix = "_type";

    /// What the JSON has for one field, and where its value and its union's tag lie in `out_`.
    struct Given {
        std::optional<JsonValue> value;
        std::optional<JsonValue> tag;
        std::size_t value_at = 0;
        std::size_t tag_at = 0;
    };

    // A `link` is the place of an offset, which is made to point at what the function writes.
    Result<void> read_table(JsonValue json, const TableType& table, const JsonPath& path,
                            std::size_t link);
    Result<void> read_vector(JsonValue json, const TableField& field, const JsonPath& path,
                             std::size_t link);
    Result<void> read_union(const Given& given, const TableField& field, const JsonPath& owner);
    Result<void> read_object(JsonValue json, const TableField& field, const JsonPath& path,
                             std::size_t link);
    Result<void> read_nested(JsonValue json, const TableType& root, const JsonPath& path,
                             std::size_t link);

    Result<void> sort_members(JsonValue json, const TableType& table, const JsonPath& path,
                              std::vector<Given>& given);
    Result<void> check_presence(JsonValue json, const TableField& field, const JsonPath& path,
                                Given& given);
    Result<void> place_field(const TableField& field, const JsonPath& path, Given& given);
    void write_vtable(const TableType& table, const std::vector<Given>& given, std::size_t start);

    static std::vector<std::string_view> live_field_names(const TableType& table);
    static Error no_such_field(const TableType& table, std::string_view name);

    /// Null for NONE.
    Result<const TableField*> find_member(JsonValue tag, const TableField& field,
                                          const JsonPath& path);

    /// Appends zeros, and returns where they start.
    std::size_t append(std::size_t size);
    /// Returns where the elements start.
    std::size_t append_vector(std::size_t count, std::size_t size, std::size_t link);
    void point(std::size_t link, std::size_t target);
    Result<void> check_room(JsonValue json, const JsonPath& path, std::size_t more_bytes);

    ValueReader& values_;
    const DocumentType& type_;
    std::vector<std::byte> out_;
    std::vector<Entity> pending_;
    /// Those of the innermost buffer, and where each lies.
    FlatHashMap<std::string, std::size_t> vtables_;
    std::size_t depth_ = 0;
};

}  // namespace ecsd
