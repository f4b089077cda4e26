#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <ecsd/component.hpp>

namespace ecsd {

/// A field of a FlatBuffers table, or a member of a union.
struct TableField {
    /// A `nested_buffer` is a vector of bytes that holds a whole FlatBuffer.
    enum class Kind : std::uint8_t {
        value = 0,
        string = 1,
        table = 2,
        table_union = 3,
        nested_buffer = 4,
    };

    /// Its name and, for a `value`, its type. The offset and length are 0.
    Field field;
    Kind kind = Kind::value;
    /// FlatBuffers' id. A union's tag has the id before this. For a member of a union: its tag.
    std::uint16_t id = 0;
    bool vector = false;
    /// For a `table` or `nested_buffer`: its place in `DocumentType::tables`. For a `table_union`:
    /// in `unions`.
    std::uint32_t index = 0;
    /// What an absent number or string reads as. Empty for zero, or for no string.
    std::vector<std::byte> default_value{};
    /// A number whose default is null.
    bool optional = false;
    bool required = false;
    bool deprecated = false;
    /// A vector's `force_align`, or 0.
    std::uint32_t alignment = 0;
};

/// A table, or a union with its members as fields.
struct TableType {
    std::string name;
    /// In the order of their ids.
    std::vector<TableField> fields{};
};

/// The tables that a document can hold. They refer to each other by place, since they may do so in
/// a circle.
struct DocumentType {
    /// The first is the component's own.
    std::vector<TableType> tables;
    std::vector<TableType> unions{};
    /// Its `file_identifier`, if it has one.
    std::string identifier{};
};

}  // namespace ecsd
