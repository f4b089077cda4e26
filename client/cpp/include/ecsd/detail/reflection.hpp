#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/document_type.hpp>

// Reads the tables of `flatc --reflect-types` and `--reflect-names`. `Table` is always
// `flatbuffers::TypeTable`; as a parameter it needs no FlatBuffers header. The results lack type
// names and alignments, and lack all names without `--reflect-names`.

namespace ecsd::detail {

// Values of `flatbuffers::ElementaryType` and `SequenceType`. From `ET_BOOL` on, scalars are in
// the order of `FieldType`.
inline constexpr int elementary_union_tag = 0;
inline constexpr int elementary_bool = 1;
inline constexpr int elementary_string = 12;
inline constexpr int elementary_sequence = 13;
inline constexpr int sequence_table = 0;
inline constexpr int sequence_struct = 1;
inline constexpr int sequence_union = 2;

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

/// The results also lack defaults, and show a nested buffer as a vector of bytes.
template <class Table>
class DocumentReflector {
public:
    static DocumentType of(const Table& root) {
        DocumentReflector reflector;
        reflector.tables_.push_back(&root);
        DocumentType type;
        // Reflecting one can add to either list.
        while (type.tables.size() < reflector.tables_.size()) {
            type.tables.push_back(reflector.reflect(*reflector.tables_[type.tables.size()]));
            while (type.unions.size() < reflector.unions_.size()) {
                type.unions.push_back(reflector.reflect(*reflector.unions_[type.unions.size()]));
            }
        }
        return type;
    }

private:
    static std::uint32_t place(std::vector<const Table*>& list, const Table& table) {
        const auto index = std::ranges::find(list, &table) - list.begin();
        if (index == std::ssize(list)) {
            list.push_back(&table);
        }
        return static_cast<std::uint32_t>(index);
    }

    TableType reflect(const Table& table) {
        TableType result;
        // A union's first member is NONE.
        const bool is_union = static_cast<int>(table.st) == sequence_union;
        for (std::size_t i = is_union ? 1 : 0; i < table.num_elems; ++i) {
            if (table.type_codes[i].base_type != elementary_union_tag) {
                result.fields.push_back(reflect(table, i));
            }
        }
        return result;
    }

    TableField reflect(const Table& table, std::size_t i) {
        const auto code = table.type_codes[i];
        const Table* inner =
            code.sequence_ref >= 0 ? table.type_refs[code.sequence_ref]() : nullptr;
        TableField member{};
        member.field.name = table.names != nullptr ? table.names[i] : "";
        member.id = table.values != nullptr ? static_cast<std::uint16_t>(table.values[i])
                                            : static_cast<std::uint16_t>(i);
        member.vector = code.is_repeating != 0;
        if (code.base_type == elementary_string) {
            member.kind = TableField::Kind::string;
        } else if (code.base_type != elementary_sequence || inner == nullptr) {
            member.field.type = static_cast<FieldType>(code.base_type - elementary_bool);
            member.field.enumeration = inner != nullptr ? reflect_enum(*inner) : nullptr;
        } else if (static_cast<int>(inner->st) == sequence_struct) {
            member.field.type = FieldType::structure;
            member.field.structure = reflect_struct(*inner);
        } else if (static_cast<int>(inner->st) == sequence_union) {
            member.kind = TableField::Kind::table_union;
            member.index = place(unions_, *inner);
        } else {
            member.kind = TableField::Kind::table;
            member.index = place(tables_, *inner);
        }
        return member;
    }

    std::vector<const Table*> tables_;
    std::vector<const Table*> unions_;
};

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

/// Null unless `T` is a table with reflection tables.
template <class T>
std::shared_ptr<const DocumentType> reflect_table() {
    if constexpr (Reflected<T>) {
        const auto& table = *T::MiniReflectTypeTable();
        if (static_cast<int>(table.st) == sequence_table) {
            using Reflector = DocumentReflector<std::remove_cvref_t<decltype(table)>>;
            return std::make_shared<const DocumentType>(Reflector::of(table));
        }
    }
    return nullptr;
}

}  // namespace ecsd::detail
