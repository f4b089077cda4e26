#include "schema_reader.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include <flatbuffers/idl.h>

#include "declaration_index.hpp"
#include "description.hpp"
#include "failure.hpp"
#include "field.hpp"
#include "schema_sources.hpp"

namespace ecsd::cli {
namespace {

namespace fb = flatbuffers;

std::string full_name(const fb::Definition& definition) {
    return definition.defined_namespace->GetFullyQualifiedName(definition.name);
}

bool has_attribute(const fb::Definition& definition, const char* name) {
    return definition.attributes.Lookup(name) != nullptr;
}

FieldType scalar_type(fb::BaseType type) {
    static_assert(fb::BASE_TYPE_DOUBLE - fb::BASE_TYPE_BOOL == static_cast<int>(FieldType::float64),
                  "both enums list the scalars in the same order");
    invariant(type >= fb::BASE_TYPE_BOOL && type <= fb::BASE_TYPE_DOUBLE, "the type is a scalar");
    return static_cast<FieldType>(type - fb::BASE_TYPE_BOOL);
}

Result<void> check_storable(const fb::StructDef& type) {
    const std::string_view kind = has_attribute(type, "template")           ? "a template"
                                  : has_attribute(type, "collection")       ? "a collection"
                                  : !type.fixed && !type.fields.vec.empty() ? "a table with fields"
                                                                            : "";
    if (!kind.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "{} is {}, which ecsd does not store; a component is a struct or an empty "
                       "table",
                       full_name(type), kind);
    }
    const auto* sparse = type.attributes.Lookup("sparse");
    if (sparse != nullptr && sparse->type.base_type != fb::BASE_TYPE_NONE) {
        return failure(ErrorCode::invalid_argument,
                       "{}: write (sparse) with no value, or leave it out", full_name(type));
    }
    return {};
}

Result<void> check_handle(const fb::StructDef& type) {
    const auto& fields = type.fields.vec;
    const auto is_uint = [](const auto* field) {
        return field->value.type.base_type == fb::BASE_TYPE_UINT;
    };
    if (!type.fixed || type.minalign != alignof(std::uint32_t) || fields.size() != 2 ||
        !std::ranges::all_of(fields, is_uint)) {
        return failure(ErrorCode::invalid_argument, "{} differs from the one in ecsd.fbs",
                       full_name(type));
    }
    return {};
}

/// Turns the parser's types into descriptions. It takes structs in the order of declaration, in
/// which each follows those that it holds.
class Describer {
public:
    Result<Component> describe(const fb::StructDef& type) {
        ECSD_TRY(check_storable(type));
        Component component{.name = full_name(type), .sparse = has_attribute(type, "sparse")};
        if (type.fixed) {
            std::vector<Field> fields;
            for (const auto* declared : type.fields.vec) {
                auto field = describe(*declared);
                ECSD_TRY(field);
                fields.push_back(*std::move(field));
            }
            component.kind = ComponentKind::value;
            component.layout = make_struct(component.name, std::move(fields),
                                           static_cast<std::uint32_t>(type.minalign));
            structs_[&type] = component.layout;
        }
        ECSD_TRY(check_description(component));
        return component;
    }

private:
    Result<Field> describe(const fb::FieldDef& declared) {
        const bool array = fb::IsArray(declared.value.type);
        const fb::Type type = array ? declared.value.type.VectorType() : declared.value.type;
        Field field{.name = declared.name, .length = array ? type.fixed_length : 0U};
        if (type.base_type == fb::BASE_TYPE_STRUCT) {
            if (full_name(*type.struct_def) == schema_name(FieldType::handle)) {
                field.type = FieldType::handle;
                return field;
            }
            field.type = FieldType::structure;
            field.structure = structs_[type.struct_def];
        } else if (fb::IsScalar(type.base_type) && !fb::IsUnion(type)) {
            field.type = scalar_type(type.base_type);
            field.enumeration = type.enum_def != nullptr ? describe(*type.enum_def) : nullptr;
            return field;
        }
        if (!field.structure) {
            return failure(
                ErrorCode::invalid_argument,
                "the field {} must hold scalars, enums or structs declared before its own",
                field.name);
        }
        return field;
    }

    std::shared_ptr<const EnumType> describe(const fb::EnumDef& declared) {
        auto& known = enums_[&declared];
        if (!known) {
            EnumType type{.name = full_name(declared),
                          .underlying = scalar_type(declared.underlying_type.base_type),
                          .bit_flags = has_attribute(declared, "bit_flags")};
            for (const auto* value : declared.Vals()) {
                type.values.push_back({value->name, value->GetAsInt64()});
            }
            known = std::make_shared<const EnumType>(std::move(type));
        }
        return known;
    }

    FlatHashMap<const fb::StructDef*, std::shared_ptr<const StructType>> structs_;
    FlatHashMap<const fb::EnumDef*, std::shared_ptr<const EnumType>> enums_;
};

struct PlacedType {
    const fb::StructDef* type;
    std::size_t file_order;
    DeclarationPlace place;
};

std::vector<PlacedType> in_declaration_order(const fb::Parser& parser,
                                             const SchemaSources& sources) {
    struct File {
        std::size_t order;
        FlatHashMap<std::string, DeclarationPlace> places;
    };
    std::map<std::string, File> files;
    std::vector<PlacedType> types;
    for (const auto* type : parser.structs_.vec) {
        if (!files.contains(type->file)) {
            File file{files.size(), index_declarations(sources.texts().at(type->file))};
            files.emplace(type->file, std::move(file));
        }
        auto& file = files.at(type->file);
        types.push_back({type, file.order, file.places[full_name(*type)]});
    }
    std::ranges::sort(types, {}, [](const PlacedType& placed) {
        return std::pair(placed.file_order, placed.place.order);
    });
    return types;
}

class SchemaParser : public fb::Parser {
public:
    using fb::Parser::Parser;

    /// After `Parse` fails: its message as `file:line: reason`, with the path as it was given.
    ecsd::Error refusal() const {
        static constexpr std::string_view marker = "error: ";
        std::string_view reason = error_;
        if (const auto at = reason.find(marker); at != std::string_view::npos) {
            reason.remove_prefix(at + marker.size());
        }
        const auto* hint = reason.ends_with("before use: sparse")
                               ? R"(. Start the file with: include "ecsd.fbs";)"
                           : reason.ends_with("only scalar or struct fields")
                               ? ". Check the type's spelling, and that it is declared further up."
                               : "";
        return failure(ErrorCode::invalid_argument, "{}:{}: {}{}", file_being_parsed_, line_,
                       reason, hint);
    }
};

}  // namespace

Result<std::vector<Declaration>> read_schema(const std::string& path,
                                             std::span<const std::string> include_folders) {
    const auto text = read_schema_source(path);
    ECSD_TRY(text);
    return parse_schema(path, *text, include_folders);
}

Result<std::vector<Declaration>> parse_schema(const std::string& path, const std::string& text,
                                              std::span<const std::string> include_folders) {
    const auto own_folder = fb::StripFileName(path);
    std::vector<const char*> folders;
    for (const auto& folder : include_folders) {
        folders.push_back(folder.c_str());
    }
    folders.insert(folders.end(), {own_folder.c_str(), builtin_folder, nullptr});

    fb::IDLOptions options;
    options.no_warnings = true;
    // Without a language the parser refuses structs in unions.
    options.lang_to_generate = fb::IDLOptions::kBinary;
    SchemaParser parser(options);
    const SchemaSources sources(path, text);
    if (!parser.Parse(text.c_str(), folders.data(), path.c_str())) {
        return sources.error().value_or(parser.refusal());
    }

    Describer describer;
    std::vector<Declaration> declarations;
    for (const auto& [type, file_order, place] : in_declaration_order(parser, sources)) {
        const auto where = fmt::format("{}:{}", type->file, place.line);
        if (full_name(*type) == schema_name(FieldType::handle)) {
            if (const auto checked = check_handle(*type); !checked) {
                return failure(ErrorCode::invalid_argument, "{}: {}", where,
                               checked.error().message);
            }
            continue;
        }
        auto component = describer.describe(*type);
        if (!component) {
            return failure(ErrorCode::invalid_argument, "{}: {}", where, component.error().message);
        }
        declarations.push_back({*std::move(component), where});
    }
    return declarations;
}

}  // namespace ecsd::cli
