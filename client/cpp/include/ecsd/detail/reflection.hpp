#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <ecsd/component.hpp>

// Reads the tables of `flatc --reflect-types` and `--reflect-names`. `Table` is always
// `flatbuffers::TypeTable`; as a parameter it needs no FlatBuffers header. The results lack type
// names and alignments, and lack all names without `--reflect-names`.

namespace ecsd::detail {

// Values of `flatbuffers::ElementaryType` and `SequenceType`. From `ET_BOOL` on, scalars are in
// the order of `FieldType`.
inline constexpr int elementary_bool = 1;
inline constexpr int elementary_sequence = 13;
inline constexpr int sequence_struct = 1;

template <class Table>
std::shared_ptr<const EnumType> reflect_enum(const Table& table) {
    EnumType result;
    for (std::size_t i = 0; i < table.num_elems; ++i) {
        result.values.push_back(
            {table.names != nullptr ? table.names[i] : "",
             table.values != nullptr ? table.values[i] : static_cast<std::int64_t>(i)});
    }
    return std::make_shared<const EnumType>(std::move(result));
}

template <class Table>
std::shared_ptr<const StructType> reflect_struct(const Table& table) {
    StructType result;
    result.size = static_cast<std::uint32_t>(table.values[table.num_elems]);
    std::size_t arrays = 0;
    for (std::size_t i = 0; i < table.num_elems; ++i) {
        const auto code = table.type_codes[i];
        Field& member = result.fields.emplace_back();
        member.name = table.names != nullptr ? table.names[i] : "";
        member.offset = static_cast<std::uint32_t>(table.values[i]);
        if (code.is_repeating) {
            member.length = static_cast<std::uint16_t>(table.array_sizes[arrays++]);
        }
        if (code.base_type == elementary_sequence) {
            member.type = FieldType::structure;
            member.structure = reflect_struct(*table.type_refs[code.sequence_ref]());
        } else {
            member.type = static_cast<FieldType>(code.base_type - elementary_bool);
            if (code.sequence_ref >= 0) {
                member.enumeration = reflect_enum(*table.type_refs[code.sequence_ref]());
            }
        }
    }
    return std::make_shared<const StructType>(std::move(result));
}

template <class T>
concept Reflected = requires { T::MiniReflectTypeTable()->type_codes; };

/// Null unless `T` is a struct with reflection tables.
template <class T>
std::shared_ptr<const StructType> reflect() {
    if constexpr (Reflected<T>) {
        if (static_cast<int>(T::MiniReflectTypeTable()->st) == sequence_struct) {
            return reflect_struct(*T::MiniReflectTypeTable());
        }
    }
    return nullptr;
}

}  // namespace ecsd::detail
