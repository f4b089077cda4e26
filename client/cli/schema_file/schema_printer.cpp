#include "schema_printer.hpp"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ecsd/flat_hash_set.hpp>

#include "description.hpp"
#include "field.hpp"
#include "name_match.hpp"
#include "schema_reader.hpp"

namespace ecsd::cli {
namespace {

std::string_view namespace_of(std::string_view name) {
    const auto dot = name.rfind('.');
    return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::string attribute_list(const std::vector<std::string>& attributes) {
    return attributes.empty() ? "" : fmt::format(" ({})", fmt::join(attributes, ", "));
}

std::string value_text(const EnumType& type, std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    if (type.bit_flags) {
        return fmt::to_string(std::countr_zero(bits));
    }
    return type.underlying == FieldType::uint64 ? fmt::to_string(bits) : fmt::to_string(value);
}

class Printer {
public:
    Printer(const Catalog& world, std::span<const Component* const> components) : world_(world) {
        for (const auto* component : components) {
            short_name_owners_[component->short_name] = component;
        }
    }

    void print(const Component& component) {
        if (component.layout) {
            print(*component.layout);
        } else if (begin(component.name)) {
            let_owner_go_first(component.name);
            const auto name = declare(component.name);
            schema_.text +=
                fmt::format("table {}{} {{}}\n", name, component.sparse ? " (sparse)" : "");
        }
    }

    PrintedSchema take() { return std::move(schema_); }

private:
    void print(const StructType& type) {
        if (!begin(type.name)) {
            return;
        }
        std::uint32_t natural_alignment = 1;
        for (const auto& field : type.fields) {
            natural_alignment = std::max(natural_alignment, field.alignment());
            if (field.structure) {
                print(*field.structure);
            } else if (field.enumeration) {
                print(*field.enumeration);
            }
        }
        let_owner_go_first(type.name);

        std::vector<std::string> attributes;
        const auto* component = world_.try_find(type.name);
        if (component == nullptr || component->name != type.name) {
            schema_.caveats.push_back(fmt::format(
                "{} is only held by other structs here, but a schema makes it a component",
                type.name));
        } else if (component->sparse) {
            attributes.emplace_back("sparse");
        }
        if (type.alignment != natural_alignment) {
            attributes.push_back(fmt::format("force_align: {}", type.alignment));
        }
        const auto name = declare(type.name);
        schema_.text += fmt::format("struct {}{} {{\n", name, attribute_list(attributes));
        for (const auto& field : type.fields) {
            schema_.text += fmt::format("  {}: {};\n", field.name, type_name(field));
        }
        schema_.text += "}\n";
    }

    void print(const EnumType& type) {
        if (!begin(type.name)) {
            return;
        }
        auto values = type.values;
        if (!type.bit_flags && enum_value_of(type, 0) == nullptr) {
            std::string zero = "Unset";
            while (match_name(values, zero)) {
                zero += '_';
            }
            schema_.caveats.push_back(fmt::format(
                "{} gains {} = 0, because a schema's enum fields need a zero", type.name, zero));
            const auto negative = [&](const auto& v) { return enum_value_less(type, v.value, 0); };
            values.insert(std::ranges::partition_point(values, negative), {zero, 0});
        }
        const auto name = declare(type.name);
        schema_.text += fmt::format("enum {} : {}{} {{\n", name, schema_name(type.underlying),
                                    type.bit_flags ? " (bit_flags)" : "");
        for (const auto& value : values) {
            schema_.text += fmt::format("  {} = {},\n", value.name, value_text(type, value.value));
        }
        schema_.text += "}\n";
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
        if (std::ranges::none_of(used_types(**owner).structs, waits)) {
            print(**owner);
        }
    }

    /// False if the type is printed already, or is waiting for those that it holds.
    bool begin(std::string_view name) {
        const bool first = !begun_.contains(name);
        begun_.insert(name);
        return first;
    }

    /// Enters the type's namespace, and returns its name in there.
    std::string_view declare(std::string_view name) {
        declared_.insert(name);
        if (namespace_of(name) != namespace_) {
            namespace_ = namespace_of(name);
            schema_.text +=
                fmt::format("\nnamespace{}{};\n", namespace_.empty() ? "" : " ", namespace_);
        }
        schema_.text += '\n';
        return without_namespace(name);
    }

    const Catalog& world_;
    PrintedSchema schema_{.text = "include \"ecsd.fbs\";\n"};
    std::string_view namespace_;
    FlatHashMap<std::string_view, const Component*> short_name_owners_;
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
        } else if (const auto how = component.layout
                                        ? difference(*original->layout, *component.layout)
                                        : std::nullopt) {
            schema.caveats.push_back(fmt::format("{} changes: {}", component.name, *how));
        } else if (!original->short_name.empty() && defined->component->short_name.empty()) {
            schema.caveats.push_back(fmt::format("{} loses its short name", component.name));
        }
    }
}

}  // namespace

PrintedSchema print_schema(const Catalog& world, std::span<const Component* const> components) {
    Printer printer(world, components);
    for (const auto* component : components) {
        printer.print(*component);
    }
    auto schema = printer.take();
    note_differences(world, schema);
    return schema;
}

}  // namespace ecsd::cli
