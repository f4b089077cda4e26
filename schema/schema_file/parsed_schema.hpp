#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <flatbuffers/idl.h>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

#include "base/failure.hpp"
#include "schema_file/schema_outline.hpp"

namespace ecsd::cli {

namespace fb = flatbuffers;

/// Whether the library knows 64-bit offsets, and the other syntax that came with them.
inline constexpr bool parser_is_recent = FLATBUFFERS_VERSION_MAJOR >= 23;

std::string full_name(const fb::Definition& definition);

/// Nothing if it is absent, and empty if it has no value.
std::optional<std::string_view> attribute(const fb::Definition& definition, const char* name);

/// The text of a string literal, with its escapes resolved. Nothing if it is not a valid one.
std::optional<std::string> unquote(const std::string& literal);

/// A type or one of its fields, as something that an error can point at.
struct Declared {
    const fb::Definition& type;
    const fb::FieldDef* field = nullptr;
};

/// A schema and its includes, as the FlatBuffers library has parsed them, with their lines.
class ParsedSchema : private fb::Parser {
public:
    Result<void> parse(const std::string& path, const std::string& text,
                       std::span<const std::string> include_folders);

    /// Structs and tables in the order of their declarations, after those of included files.
    std::vector<const fb::StructDef*> types() const;
    const std::vector<fb::EnumDef*>& enums() const { return enums_.vec; }

    /// Looks a name up from inside a namespace, as a field's type is. Null if there is none.
    const fb::StructDef* find(std::string_view name, std::string_view name_space) const;

    /// The `file_identifier` of a file whose `root_type` this is, or else empty.
    std::string identifier_of(const fb::StructDef& table) const;
    Result<std::string> string_default(const fb::StructDef& table, const fb::FieldDef& field) const;

    /// Those of an enum's values or a union's members, which the parser has not seen.
    std::span<const SchemaOutline::MemberAttribute> member_attributes(
        const fb::EnumDef& type) const;

    /// `file:line`.
    std::string place(Declared what) const;
    /// `file:line: message`.
    ecsd::Error at(Declared what, const ecsd::Error& error) const;

    /// `file:line: game.Type.field: message`.
    template <class... Arguments>
    ecsd::Error refuse(Declared what, fmt::format_string<Arguments...> message,
                       Arguments&&... arguments) const {
        return at(what, failure(ErrorCode::invalid_argument, "{}{}{}: {}", full_name(what.type),
                                what.field != nullptr ? "." : "",
                                what.field != nullptr ? what.field->name : "",
                                fmt::format(message, std::forward<Arguments>(arguments)...)));
    }

private:
    ecsd::Error syntax_error() const;
    void note_identifiers(const SchemaOutline& outline);
    const SchemaOutline::Place& outlined(Declared what) const;

    std::map<std::string, SchemaOutline> outlines_;
    FlatHashMap<const fb::StructDef*, std::string> identifiers_;
};

}  // namespace ecsd::cli
