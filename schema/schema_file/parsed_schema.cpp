#include "schema_file/parsed_schema.hpp"

#include <algorithm>
#include <array>

#include "base/name_match.hpp"
#include "schema_file/schema_sources.hpp"

namespace ecsd::cli {
namespace {

/// What later releases of FlatBuffers take, by the words in which 2.0.8 refuses it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> newer_syntax{{
    {"before use: offset64", "(offset64)"},
    {"before use: vector64", "(vector64)"},
    {"'key' field must be string or scalar type", "a struct or an array as a key"},
    {"native_inline can only be defined on structs", "(native_inline) on a vector or a table"},
    {"expecting: { instead got: :", "a union with a base type"},
}};

std::string syntax_hint(std::string_view reason) {
    for (const auto* name : {"sparse", "collection", "capacity", "template", "extends", "init",
                             "was", "ecsd_renamed"}) {
        if (reason.ends_with(fmt::format("before use: {}", name))) {
            return R"(. Start the file with: include "ecsd.fbs";)";
        }
    }
    for (const auto& [words, what] : newer_syntax) {
        if (!parser_is_recent && reason.ends_with(words)) {
            return fmt::format(
                ". This ecsctl has the parser of FlatBuffers {}.{}.{}, which is too old for {}",
                FLATBUFFERS_VERSION_MAJOR, FLATBUFFERS_VERSION_MINOR, FLATBUFFERS_VERSION_REVISION,
                what);
        }
    }
    return reason.ends_with("only scalar or struct fields")
               ? ". Check the type's spelling, and that it is declared further up."
               : "";
}

}  // namespace

std::optional<std::string> unquote(const std::string& literal) {
    fb::Parser parser;
    if (!parser.Parse(fmt::format("file_extension {};", literal).c_str())) {
        return std::nullopt;
    }
    return parser.file_extension_;
}

std::string full_name(const fb::Definition& definition) {
    return definition.defined_namespace->GetFullyQualifiedName(definition.name);
}

std::optional<std::string_view> attribute(const fb::Definition& definition, const char* name) {
    const auto* value = definition.attributes.Lookup(name);
    if (value == nullptr) {
        return std::nullopt;
    }
    return value->type.base_type == fb::BASE_TYPE_NONE ? std::string_view{} : value->constant;
}

Result<void> ParsedSchema::parse(const std::string& path, const std::string& text,
                                 std::span<const std::string> include_folders) {
    const auto own_folder = fb::StripFileName(path);
    std::vector<const char*> folders;
    for (const auto& folder : include_folders) {
        folders.push_back(folder.c_str());
    }
    folders.insert(folders.end(), {own_folder.c_str(), builtin_folder, nullptr});

    opts.no_warnings = true;
    // Without a language the parser refuses structs in unions.
    opts.lang_to_generate = fb::IDLOptions::kBinary;
    SchemaSources sources(path, text);
    if (!Parse(sources.outlines().at(path).text.c_str(), folders.data(), path.c_str())) {
        return sources.error().value_or(syntax_error());
    }
    outlines_ = std::move(sources.outlines());
    for (const auto& [file, outline] : outlines_) {
        note_identifiers(outline);
    }
    note_identifiers(outlines_.at(path));
    return {};
}

/// As `file:line: reason`, with the path as it was given.
ecsd::Error ParsedSchema::syntax_error() const {
    static constexpr std::string_view marker = "error: ";
    static constexpr std::string_view origin = ", originally at: ";
    std::string_view reason = error_;
    if (const auto at = reason.find(marker); at != std::string_view::npos) {
        reason.remove_prefix(at + marker.size());
    }
    // A type that is never declared is noticed only at the end of the file.
    if (const auto at = reason.rfind(origin);
        at != std::string_view::npos && reason.starts_with("type referenced")) {
        return failure(ErrorCode::invalid_argument, "{}: {}", reason.substr(at + origin.size()),
                       reason.substr(0, at));
    }
    return failure(ErrorCode::invalid_argument, "{}:{}: {}{}", file_being_parsed_, line_, reason,
                   syntax_hint(reason));
}

/// To flatc only the last of each counts. Pairing off the others lets one file give a whole world.
void ParsedSchema::note_identifiers(const SchemaOutline& outline) {
    auto literal = outline.identifier_literals.rbegin();
    for (auto root = outline.roots.rbegin();
         root != outline.roots.rend() && literal != outline.identifier_literals.rend();
         ++root, ++literal) {
        const auto* table = find(root->name, {});
        identifiers_[table != nullptr ? table : find(root->name, root->name_space)] =
            unquote(*literal).value_or("");
    }
}

std::vector<const fb::StructDef*> ParsedSchema::types() const {
    std::map<std::string, std::size_t> file_order;
    std::map<std::pair<std::size_t, std::size_t>, const fb::StructDef*> ordered;
    for (const auto* type : structs_.vec) {
        const auto file = file_order.emplace(type->file, file_order.size()).first->second;
        ordered.emplace(std::pair(file, outlined({*type}).order), type);
    }
    std::vector<const fb::StructDef*> types;
    types.reserve(ordered.size());
    for (const auto& [order, type] : ordered) {
        types.push_back(type);
    }
    return types;
}

const fb::StructDef* ParsedSchema::find(std::string_view name, std::string_view name_space) const {
    for (; !name_space.empty(); name_space = namespace_of(name_space)) {
        if (const auto* found = structs_.Lookup(fmt::format("{}.{}", name_space, name))) {
            return found;
        }
    }
    return structs_.Lookup(std::string(name));
}

std::string ParsedSchema::identifier_of(const fb::StructDef& table) const {
    const auto* identifier = identifiers_.find(&table);
    return identifier != nullptr ? *identifier : "";
}

Result<std::string> ParsedSchema::string_default(const fb::StructDef& table,
                                                 const fb::FieldDef& field) const {
    const auto& literal = outlined({table, &field}).default_literal;
    auto text = literal.empty() ? "" : unquote(literal);
    if (!text) {
        return refuse({table, &field}, "its default is not a valid string of UTF-8");
    }
    return *std::move(text);
}

std::span<const SchemaOutline::MemberAttribute> ParsedSchema::member_attributes(
    const fb::EnumDef& type) const {
    const auto* found = outlines_.at(type.file).member_attributes.find(full_name(type));
    return found != nullptr ? std::span(*found) : std::span<const SchemaOutline::MemberAttribute>{};
}

std::string ParsedSchema::place(Declared what) const {
    return fmt::format("{}:{}", what.type.file, outlined(what).line);
}

ecsd::Error ParsedSchema::at(Declared what, const ecsd::Error& error) const {
    return failure(ErrorCode::invalid_argument, "{}: {}", place(what), error.message);
}

const SchemaOutline::Place& ParsedSchema::outlined(Declared what) const {
    const auto& places = outlines_.at(what.type.file).places;
    const auto name = full_name(what.type);
    const auto* place =
        what.field != nullptr ? places.find(fmt::format("{}:{}", name, what.field->name)) : nullptr;
    place = place != nullptr ? place : places.find(name);
    invariant(place != nullptr, "the outline has each type that the parser has");
    return *place;
}

}  // namespace ecsd::cli
