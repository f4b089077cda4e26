#include "schema_file/schema_printer.hpp"

#include <algorithm>
#include <deque>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <ecsd/flat_hash_set.hpp>
#include <ecsd/recipe.hpp>

#include "base/name_match.hpp"
#include "json/value_writer.hpp"
#include "schema_file/declaration_text.hpp"
#include "schema_file/schema_reader.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd::cli {
namespace {

/// Prints components in their order where it can. A struct must follow the structs that it holds,
/// and any type its enums and unions, but a table may name what comes later.
class Printer {
public:
    Printer(const Catalog& world, std::span<const Component* const> components) : world_(world) {
        for (const auto* component : components) {
            short_name_owners_[component->short_name] = component;
            wanted_.emplace_back(component->name);
        }
        for (const auto* component : world.all()) {
            for (const auto& type : named_types(*component)) {
                note(type);
            }
        }
    }

    PrintedSchema print() && {
        for (; !wanted_.empty(); wanted_.pop_front()) {
            print(wanted_.front());
        }
        schema_.text += roots_;
        return std::move(schema_);
    }

private:
    void note(const NamedType& type) {
        if (!types_.try_emplace(type.name, type).second) {
            return;
        }
        const auto note_zero = [&](const Field& field) {
            if (field.enumeration && !field.enumeration->bit_flags && field.length == 0) {
                need_zero_.insert(field.enumeration->name);
            }
        };
        if (type.structure != nullptr) {
            std::ranges::for_each(type.structure->fields, note_zero);
        } else if (type.table != nullptr) {
            for (const auto& field : type.table->fields) {
                if (is_scalar(field) && !field.optional && declared_default(field).empty()) {
                    note_zero(field.field);
                }
            }
        }
    }

    const Component* component_named(std::string_view name) const {
        const auto* component = world_.try_find(name);
        return component != nullptr && component->name == name ? component : nullptr;
    }

    void print(std::string_view name) {
        if (begun_.contains(name)) {
            return;
        }
        begun_.insert(name);
        const auto* type = types_.find(name);
        if (type == nullptr) {
            if (const auto* component = component_named(name)) {
                print_table(*component);
            }
        } else if (type->enumeration != nullptr) {
            print_enum(*type->enumeration);
        } else if (type->structure != nullptr) {
            print_struct(*type->structure);
        } else {
            print_table(*type);
        }
    }

    /// A component that no document holds.
    void print_table(const Component& component) {
        want(component.element);
        if (const auto& recipe = component.recipe) {
            wanted_.insert(wanted_.end(), recipe->bases.begin(), recipe->bases.end());
            for (const auto& member : recipe->members) {
                wanted_.emplace_back(member.component);
            }
        }
        declare_component("table", component.name, component_body(world_, component));
    }

    /// Or a union.
    void print_table(const NamedType& type) {
        const DocumentType& document = *type.document;
        for (const auto& field : type.table->fields) {
            want(field.field);
            if (field.kind == TableField::Kind::table_union) {
                print(document.unions[field.index].name);
            } else if (holds_tables(field)) {
                wanted_.emplace_back(document.tables[field.index].name);
            }
        }
        if (type.kind == NamedType::Kind::table_union) {
            declare("union", type.name, "", union_body(document, *type.table));
            return;
        }
        declare_component("table", type.name, table_body(document, *type.table));
        const auto* component = component_named(type.name);
        if (component != nullptr && component->document &&
            !component->document->identifier.empty()) {
            roots_ += fmt::format("\nroot_type {};\nfile_identifier {};\n", type.name,
                                  json_string(component->document->identifier));
        }
    }

    void want(const Field& field) {
        if (field.structure) {
            wanted_.emplace_back(field.structure->name);
        } else if (field.enumeration) {
            print(field.enumeration->name);
        }
    }

    void print_struct(const StructType& type) {
        std::uint32_t natural_alignment = 1;
        for (const auto& field : type.fields) {
            natural_alignment = std::max(natural_alignment, field.alignment());
            if (field.structure || field.enumeration) {
                print(field.structure ? field.structure->name : field.enumeration->name);
            }
        }
        declare_component("struct", type.name, struct_body(type),
                          type.alignment != natural_alignment ? type.alignment : 0);
    }

    void print_enum(EnumType type) {
        if (need_zero_.contains(type.name) && enum_value_of(type, 0) == nullptr) {
            std::string zero = "Unset";
            while (match_name(type.values, zero)) {
                zero += '_';
            }
            schema_.caveats.push_back(fmt::format(
                "{} gains {} = 0, because a schema's enum fields need a zero", type.name, zero));
            const auto negative = [&](const auto& v) { return enum_value_less(type, v.value, 0); };
            type.values.insert(std::ranges::partition_point(type.values, negative), {zero, 0});
        }
        declare("enum", type.name,
                fmt::format(" : {}{}", schema_name(type.underlying),
                            type.bit_flags ? " (bit_flags)" : ""),
                enum_body(type));
    }

    void declare_component(std::string_view keyword, std::string_view name, std::string_view body,
                           std::uint32_t force_align = 0) {
        let_owner_go_first(name);
        std::vector<std::string> attributes;
        if (const auto* component = component_named(name)) {
            attributes = component_attributes(*component);
        } else {
            schema_.caveats.push_back(fmt::format(
                "{} is only held by other types here, but a schema makes it a component", name));
        }
        if (force_align != 0) {
            attributes.push_back(fmt::format("force_align: {}", force_align));
        }
        declared_.insert(name);
        declare(keyword, name, attribute_list(attributes), body);
    }

    /// A short name goes to the first component that has it, and a struct that others hold may be
    /// printed before its turn.
    void let_owner_go_first(std::string_view name) {
        const auto* owner = short_name_owners_.find(without_namespace(name));
        if (owner == nullptr || namespace_of(name).empty()) {
            return;
        }
        const auto waits = [&](const StructType* held) {
            return begun_.contains(held->name) && !declared_.contains(held->name);
        };
        if (!(*owner)->layout || std::ranges::none_of(used_types(**owner).structs, waits)) {
            print((*owner)->name);
        }
    }

    void declare(std::string_view keyword, std::string_view name, std::string_view after_name,
                 std::string_view body) {
        if (namespace_of(name) != namespace_) {
            namespace_ = namespace_of(name);
            schema_.text +=
                fmt::format("\nnamespace{}{};\n", namespace_.empty() ? "" : " ", namespace_);
        }
        schema_.text += fmt::format("\n{} {}{} {{{}{}}}\n", keyword, without_namespace(name),
                                    after_name, body.empty() ? "" : "\n", body);
    }

    const Catalog& world_;
    PrintedSchema schema_{.text = "include \"ecsd.fbs\";\n"};
    std::string roots_;
    std::string namespace_;
    std::deque<std::string_view> wanted_;
    FlatHashMap<std::string_view, NamedType> types_;
    FlatHashMap<std::string_view, const Component*> short_name_owners_;
    FlatHashSet<std::string_view> need_zero_;
    FlatHashSet<std::string_view> begun_;
    FlatHashSet<std::string_view> declared_;
};

/// Defines the text in a fresh catalog. A schema looks a type up from the inside out, so a name
/// in one namespace can hide another, and there is no spelling that reaches past it.
void note_differences(const Catalog& world, PrintedSchema& schema) {
    const auto declarations = parse_schema("schema", schema.text);
    if (!declarations) {
        schema.caveats.push_back(declarations.error().message);
        return;
    }
    Catalog fresh;
    for (const auto& [component, place] : *declarations) {
        const auto defined = fresh.define(component);
        const auto* original = world.try_find(component.name);
        if (!defined) {
            schema.caveats.push_back(fmt::format("{}: {}", place, defined.error().message));
        } else if (original == nullptr || original->name != component.name) {
            continue;
        } else if (const auto how = difference(*original, component)) {
            schema.caveats.push_back(fmt::format("{} changes: {}", component.name, *how));
        } else if (!original->short_name.empty() && defined->component->short_name.empty()) {
            schema.caveats.push_back(fmt::format("{} loses its short name", component.name));
        }
    }
}

}  // namespace

PrintedSchema print_schema(const Catalog& world, std::span<const Component* const> components) {
    auto schema = Printer(world, components).print();
    note_differences(world, schema);
    return schema;
}

}  // namespace ecsd::cli
