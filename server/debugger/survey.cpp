#include "debugger/survey.hpp"

#include <algorithm>
#include <ranges>
#include <variant>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "debugger/change_record.hpp"
#include "spelling/component_path.hpp"
#include "spelling/entity_name.hpp"
#include "types/field.hpp"

namespace ecsd::debugger {
namespace {

/// A path into `to`, which has a migration's hints, as it is spelled on the other side of that
/// migration: after it if `is_forward`, and otherwise before.
std::string renamed_path(const Component& to, std::string_view path, bool is_forward) {
    std::string renamed;
    const StructType* type = to.layout.get();
    for (const auto step : split(path, ".")) {
        const auto name = step.substr(0, step.find('['));
        const auto old_name = [](const Field& one) { return one.was.empty() ? one.name : one.was; };
        if (type == nullptr) {
            return {};
        }
        const auto field = std::ranges::find_if(type->fields, [&](const Field& one) {
            return (is_forward ? old_name(one) : one.name) == name;
        });
        if (field == type->fields.end()) {
            return {};
        }
        renamed += (renamed.empty() ? "" : ".") + (is_forward ? field->name : old_name(*field));
        renamed += step.substr(name.size());
        type = field->structure.get();
    }
    return renamed;
}

/// The component that a name means in one catalog, and its field if the name goes on to one.
Result<void> add_meaning(Lineage& lineage, const Catalog& catalog, std::string_view name,
                         Survey::Fields fields) {
    const auto whole = catalog.find(name);
    if (!whole && fields == Survey::Fields::refused) {
        return whole.error();
    }
    const auto meaning = whole ? ComponentPath{*whole, {}} : split_component_path(catalog, name);
    ECSD_TRY(meaning);
    const Component& component = *meaning->component;
    if (!meaning->path.empty()) {
        const auto field = follow_path(component, meaning->path);
        ECSD_TRY(field);
        lineage.path = lineage.path.empty() ? field->name : lineage.path;
        lineage.fields.emplace(component.id, *field);
    }
    lineage.name = lineage.ids.empty() ? component.name : lineage.name;
    lineage.ids.insert(component.id);
    return {};
}

}  // namespace

Survey::Survey(const Excerpt& excerpt, const std::vector<std::string>& entities)
    : excerpt_(excerpt) {
    journal::Interest interest;
    for (const auto& text : entities) {
        if (const auto handle = parse_entity(text)) {
            handles_[*handle] = excerpt.world().entities().contains(*handle);
            if (!handles_[*handle]) {
                interest.entities.insert(*handle);
            }
            continue;
        }
        const auto holder = holder_of(excerpt.world(), text);
        holders_[text] = holder ? std::set{holder} : std::set<Entity>{};
        interest.names.insert(text);
    }

    const auto& recording = excerpt.recording();
    if (excerpt.start() < recording.oldest().sequence) {
        return;
    }
    ScratchWorld schema(excerpt.world().catalog());
    ChangeReader operations;
    Result<void> noted;
    const auto read = recording.read_after(
        excerpt.start(),
        [&](const journal::Record& record) {
            if (record.kind == journal::RecordKind::change) {
                noted = operations.for_each(record,
                                            [&](const auto& next) { return note(next, schema); });
            }
            return noted.has_value();
        },
        &interest);
    if (!read || !noted) {
        damage_ = read ? noted.error() : read.error();
    }
}

Result<void> Survey::note(const records::Operation& operation, ScratchWorld& schema) {
    if (std::holds_alternative<records::Define>(operation) ||
        std::holds_alternative<records::Redefine>(operation)) {
        ECSD_TRY(schema.apply(operation));
        schema_changes_.push_back(operation);
    } else if (const auto* spawn = std::get_if<records::Spawn>(&operation)) {
        for (auto& [handle, is_seen] : handles_) {
            is_seen = is_seen || std::ranges::count(spawn->entities, handle) > 0;
        }
    } else if (const auto* rename = std::get_if<records::Rename>(&operation)) {
        for (std::size_t i = 0; i < rename->names.size(); ++i) {
            if (const auto found = holders_.find(rename->names[i]); found != holders_.end()) {
                found->second.insert(rename->entities[i]);
            }
        }
    }
    return {};
}

void Survey::for_each_catalog(const std::function<void(const Catalog&)>& visit) const {
    ScratchWorld schema(excerpt_.world().catalog());
    for (const auto& change : schema_changes_) {
        if (std::holds_alternative<records::Redefine>(change)) {
            visit(sight().part_of(schema.catalog()));
        }
        invariant(schema.apply(change).has_value(), "what was applied once can be again");
    }
    visit(sight().part_of(schema.catalog()));
}

Catalog Survey::with_later_definitions(const Catalog& catalog) const {
    Catalog longer = sight().part_of(catalog);
    for (const auto& change : schema_changes_) {
        if (const auto* define = std::get_if<records::Define>(&change);
            define != nullptr && sight().sees(define->definition.id) &&
            index_of(define->definition.id) >= catalog.id_bound()) {
            (void)longer.adopt(define->definition);
        }
    }
    return longer;
}

Result<std::optional<Lineage>> Survey::lineage(const std::optional<std::string>& name,
                                               Fields fields) const {
    if (!name) {
        return std::optional<Lineage>{};
    }
    Lineage found;
    Error why_not;
    for_each_catalog([&](const Catalog& catalog) {
        if (const auto added = add_meaning(found, catalog, *name, fields); !added) {
            why_not = added.error();
        }
    });
    if (found.ids.empty()) {
        return sight().refusal_for(why_not);
    }
    follow_migrations(found);
    return std::optional{std::move(found)};
}

void Survey::follow_migrations(Lineage& lineage) const {
    std::map<ComponentId, Component> structs;
    for_each_catalog([&](const Catalog& catalog) {
        for (const Component* component : catalog.all()) {
            if (component->layout && !lineage.path.empty()) {
                structs.emplace(component->id, *component);
            }
        }
    });
    const auto carry_field = [&](ComponentId source, ComponentId target, const Component& to) {
        const auto known = lineage.fields.find(source);
        if (known == lineage.fields.end() || !structs.contains(target)) {
            return;
        }
        const auto path = renamed_path(to, known->second.name, target == to.id);
        if (const auto field = follow_path(structs.at(target), path); field && !path.empty()) {
            lineage.fields.emplace(target, *field);
        }
    };
    const auto follow = [&](const records::Operation& change) {
        const auto* redefine = std::get_if<records::Redefine>(&change);
        if (redefine == nullptr) {
            return;
        }
        for (const auto& [from, to] : redefine->changes) {
            if (to && (lineage.ids.contains(from) || lineage.ids.contains(to->id))) {
                lineage.ids.insert({from, to->id});
                carry_field(from, to->id, *to);
                carry_field(to->id, from, *to);
            }
        }
    };
    std::ranges::for_each(schema_changes_, follow);
    std::ranges::for_each(schema_changes_ | std::views::reverse, follow);
}

Result<std::set<Entity>> Survey::entities(const std::string& text) const {
    const auto start = number(excerpt_.start());
    const auto handle = parse_entity(text);
    if (!handle) {
        if (looks_like_handle(text)) {
            return failure(ErrorCode::invalid_argument, "{} is too large for a handle",
                           in_quotes(text));
        }
        if (const auto valid = check_entity_name(text); !valid) {
            return Error{ErrorCode::invalid_argument, valid.error().message};
        }
        ECSD_TRY(sight().check_names("finding an entity by its name"));
        if (const auto& holders = holders_.at(text); !holders.empty()) {
            return holders;
        }
        return not_found(text, failure(ErrorCode::unknown_name, "no entity has had the name {}{}",
                                       in_quotes(text),
                                       start > 0 ? fmt::format(" since sequence {}", start) : ""));
    }
    if (handles_.at(*handle)) {
        return std::set{*handle};
    }
    if (handle->generation % 2 == 1 &&
        handle->generation < excerpt_.world().entities().generation(handle->slot)) {
        excerpt_.recording().warn(
            fmt::format("{} was already stale at sequence {}", to_string(*handle), start));
        return std::set<Entity>{};
    }
    return not_found(text, failure(ErrorCode::unissued_handle, "the handle {} was never issued",
                                   to_string(*handle)));
}

Error Survey::not_found(std::string_view text, const Error& if_all_was_seen) const {
    const auto& recording = excerpt_.recording();
    if (excerpt_.start() < recording.oldest().sequence) {
        return failure(
            ErrorCode::history_lost,
            "there is no entity {} at sequence {}, and the requests around that moment are {}",
            in_quotes(text), number(excerpt_.start()), recording.describe_loss());
    }
    return damage_.value_or(if_all_was_seen);
}

Entity holder_of(const world::World& world, std::string_view name) {
    const auto slot = world.names().find(name);
    return slot ? world.entities().handle_at(*slot) : Entity{};
}

void warn_if_cut(const Excerpt& excerpt, const std::optional<std::string>& entity) {
    const auto handle = parse_entity(entity.value_or(""));
    if (!handle || handle->generation <= excerpt.world().entities().generation(handle->slot)) {
        excerpt.warn_if_cut();
    }
}

}  // namespace ecsd::debugger
