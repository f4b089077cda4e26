#include "migration/type_replacer.hpp"

#include <algorithm>
#include <utility>

#include "migration/conversion.hpp"
#include "migration/value_planner.hpp"
#include "types/attributes.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd {
namespace {

/// Its `force_align`, as far as a layout shows it.
std::uint32_t forced_alignment(const StructType& type) {
    const bool forced = std::ranges::all_of(
        type.fields, [&](const Field& field) { return field.alignment() < type.alignment; });
    return forced ? type.alignment : 1;
}

}  // namespace

void TypeReplacer::add(const EnumType& type) {
    by_name_[type.name] = {
        {.type = type.underlying, .enumeration = std::make_shared<const EnumType>(type)}};
}

void TypeReplacer::add(const Component& component) {
    if (component.kind == ComponentKind::entity_template) {
        return;
    }
    for (const auto& type : named_types(component)) {
        const std::string name(type.name);
        if (type.enumeration != nullptr) {
            add(*type.enumeration);
        } else if (type.structure != nullptr) {
            by_name_[name] = {{.type = FieldType::structure,
                               .structure = std::make_shared<const StructType>(*type.structure)}};
        } else {
            by_name_[name] = {.table = {component.document, type.table,
                                        type.kind == NamedType::Kind::table_union}};
        }
    }
    if (!component.layout && !component.document) {
        const auto document = as_document(component);
        by_name_.try_emplace(
            component.name,
            Replacement{.table = {document, document->tables.data(), false, &component}});
    }
    if (!component.was.empty()) {
        by_old_name_[component.was] = by_name_[component.name];
    }
}

const TypeReplacer::Replacement* TypeReplacer::find(const std::string& name) const {
    for (const auto* types : {&by_old_name_, &by_name_}) {
        if (const auto found = types->find(name); found != types->end()) {
            return &found->second;
        }
    }
    return nullptr;
}

bool TypeReplacer::replace(Field& field) {
    if (!field.structure && !field.enumeration) {
        return false;
    }
    const auto* found = find(field.structure ? field.structure->name : field.enumeration->name);
    if (found != nullptr && found->table.type == nullptr) {
        field.type = found->value.type;
        field.structure = found->value.structure;
        field.enumeration = found->value.enumeration;
        respell_attributes(field);
        return true;
    }
    if (!field.structure) {
        return false;
    }
    const auto [entry, is_new] = rebuilt_.try_emplace(field.structure->name);
    if (is_new) {
        auto fields = field.structure->fields;
        bool changed = false;
        for (auto& inner : fields) {
            changed = replace(inner) || changed;
        }
        if (changed) {
            entry->second =
                make_struct(entry->first, std::move(fields), forced_alignment(*field.structure));
        }
    }
    if (entry->second) {
        field.structure = entry->second;
    }
    return entry->second != nullptr;
}

/// An enum's default keeps its name, unless it is the zero that a field has with none declared.
void TypeReplacer::replace(TableField& field) {
    const TableField old = field;
    if (!replace(field.field) || field.default_value.empty()) {
        return;
    }
    field.default_value.clear();
    if (field.field.enumeration && !declared_default(old).empty()) {
        ValuePlanner planner({});
        field.default_value.resize(field.field.size());
        // Renames that contradict each other are refused when the whole component is planned.
        if (const auto conversion = planner.plan(old.field, field.field, {})) {
            (*conversion)->convert(old.default_value, field.default_value.data(), false);
        }
    }
}

TypeReplacer::Table TypeReplacer::replaced(const Table& table) const {
    const auto* found = find(table.type->name);
    if (found == nullptr || found->table.type == nullptr ||
        found->table.is_union != table.is_union) {
        return table;
    }
    // A tag, text or collection does not say all that its table did, such as `required`.
    const auto* component = found->table.declared_as;
    const NamedType named{.kind = NamedType::Kind::table, .table = table.type};
    const bool stays = component != nullptr && component->name == table.type->name &&
                       declared_alike(*component, named);
    return stays ? table : found->table;
}

/// Gathers the tables and unions that the root leads to, from whichever document has each.
DocumentType TypeReplacer::rebuilt(const std::shared_ptr<const DocumentType>& document) {
    DocumentType result{.identifier = document->identifier};
    std::map<std::pair<bool, std::string_view>, std::uint32_t> places;
    std::vector<std::pair<Table, std::uint32_t>> waiting;
    const auto place_of = [&](const Table& table) {
        auto& types = table.is_union ? result.unions : result.tables;
        const auto [entry, is_new] = places.try_emplace({table.is_union, table.type->name},
                                                        static_cast<std::uint32_t>(types.size()));
        if (is_new) {
            types.emplace_back();
            waiting.emplace_back(table, entry->second);
        }
        return entry->second;
    };
    place_of(replaced({document, document->tables.data()}));
    while (!waiting.empty()) {
        const auto [table, place] = waiting.back();
        waiting.pop_back();
        const bool is_own = table.document == document;
        TableType type = *table.type;
        for (auto& field : type.fields) {
            const bool is_union = field.kind == TableField::Kind::table_union;
            if (holds_tables(field)) {
                const auto& types = is_union ? table.document->unions : table.document->tables;
                const Table held{table.document, &types[field.index], is_union};
                field.index = place_of(is_own ? replaced(held) : held);
            } else if (is_own) {
                replace(field);
            }
        }
        (table.is_union ? result.unions : result.tables)[place] = std::move(type);
    }
    return result;
}

Component TypeReplacer::apply(Component dependent) {
    std::string name = dependent.name;
    if (Field whole = whole_value(dependent); replace(whole) && whole.structure) {
        dependent.layout = whole.structure;
        name = dependent.layout->name;
    }
    replace(dependent.element);
    if (dependent.document) {
        dependent.document = std::make_shared<const DocumentType>(rebuilt(dependent.document));
        name = dependent.document->tables.front().name;
    }
    if (name != dependent.name) {
        dependent.was = std::exchange(dependent.name, name);
    }
    return dependent;
}

Component with_types_of(const Component& dependent, std::span<const Component> changed) {
    TypeReplacer replacer;
    for (const auto& component : changed) {
        replacer.add(component);
    }
    return replacer.apply(dependent);
}

}  // namespace ecsd
