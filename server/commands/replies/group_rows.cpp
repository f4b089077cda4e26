#include "commands/replies/group_rows.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace ecsd::commands {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

/// Some groups, one after the other.
struct GroupRange {
    std::size_t first = 0;
    std::size_t count = 0;
};

std::size_t heading_bytes(const query::GroupColumn& column) {
    constexpr std::size_t bytes_around_a_value = 48;
    std::size_t bytes = RowSink::column_overhead_bytes + column.field->name.size();
    if (const auto& type = column.field->enumeration) {
        bytes += RowSink::column_overhead_bytes + type->name.size();
        for (const EnumValue& value : type->values) {
            bytes += bytes_around_a_value + value.name.size();
        }
    }
    return bytes;
}

std::size_t group_bytes(std::span<const query::GroupColumn> columns, std::size_t group) {
    std::size_t bytes = 0;
    for (const auto& column : columns) {
        bytes += 1 + (column.is_text ? sizeof(std::uint32_t) + column.texts[group].size()
                                     : column.field->element_size());
    }
    return bytes;
}

Offset<wire::EnumType> encode_enum(FlatBufferBuilder& builder, const EnumType& type) {
    std::vector<Offset<wire::EnumValue>> values;
    values.reserve(type.values.size());
    for (const EnumValue& value : type.values) {
        values.push_back(wire::CreateEnumValueDirect(builder, value.name.c_str(), value.value));
    }
    return wire::CreateEnumTypeDirect(builder, type.name.c_str(),
                                      static_cast<wire::FieldType>(type.underlying), type.bit_flags,
                                      &values);
}

Offset<flatbuffers::Vector<std::uint8_t>> encode_bytes(FlatBufferBuilder& builder, const void* data,
                                                       std::size_t size) {
    builder.ForceVectorAlignment(size, 1, alignof(std::uint64_t));
    return builder.CreateVector(static_cast<const std::uint8_t*>(data), size);
}

Offset<wire::GroupColumn> encode_column(FlatBufferBuilder& builder,
                                        const query::GroupColumn& column, GroupRange range) {
    const Field& field = *column.field;
    Offset<flatbuffers::Vector<std::uint8_t>> data;
    Offset<flatbuffers::Vector<std::uint32_t>> offsets;
    if (column.is_text) {
        std::string joined;
        std::vector<std::uint32_t> ends{0};
        for (const auto text : std::span{column.texts}.subspan(range.first, range.count)) {
            joined += text;
            ends.push_back(static_cast<std::uint32_t>(joined.size()));
        }
        data = encode_bytes(builder, joined.data(), joined.size());
        offsets = builder.CreateVector(ends);
    } else if (range.count > 0) {
        const std::size_t size = field.element_size();
        data = encode_bytes(builder, &column.numbers[range.first * size], range.count * size);
    }
    const auto marks = std::span{column.present}.subspan(range.first, range.count);
    const auto present =
        std::ranges::count(marks, 0) > 0 ? builder.CreateVector(marks.data(), marks.size()) : 0;
    const auto enumeration = field.enumeration ? encode_enum(builder, *field.enumeration) : 0;
    return wire::CreateGroupColumn(builder, builder.CreateString(field.name),
                                   static_cast<wire::FieldType>(field.type), column.is_text,
                                   enumeration, data, offsets, present);
}

}  // namespace

void write_groups(ReplyWriter& reply, std::span<const query::GroupColumn> columns,
                  std::size_t count) {
    std::size_t headings = 0;
    for (const auto& column : columns) {
        headings += heading_bytes(column);
    }
    GroupRange range;
    do {
        range = {range.first + range.count, 0};
        std::size_t bytes = 0;
        while (range.first + range.count < count && bytes < RowSink::part_bytes) {
            bytes += group_bytes(columns, range.first + range.count++);
        }
        auto& builder = reply.prepare(headings + bytes).builder();
        std::vector<Offset<wire::GroupColumn>> tables;
        for (const auto& column : columns) {
            tables.push_back(encode_column(builder, column, range));
        }
        reply.add(range.count, wire::CreateGroupsDirect(builder, &tables));
    } while (range.first + range.count < count);
}

}  // namespace ecsd::commands
