#include "debugger/emitting/command_emitter.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "debugger/emitting/change.hpp"
#include "query/planner/needs.hpp"
#include "types/field.hpp"

namespace ecsd::debugger {
namespace {

using events::Kind;
using Rows = std::span<const std::size_t>;

/// The outermost part of `field` that is exactly these bytes, with its whole path as its name.
Field narrow(Field field, std::uint32_t offset, std::uint32_t size) {
    if (offset == 0 && size == field.size()) {
        return field;
    }
    if (field.length > 0 && size <= field.element_size()) {
        const auto stride = field.element_size();
        field.name += fmt::format("[{}]", offset / stride);
        field.length = 0;
        return narrow(std::move(field), offset % stride, size);
    }
    if (field.length == 0 && field.structure) {
        for (Field member : field.structure->fields) {
            if (member.offset <= offset && offset + size <= member.offset + member.size()) {
                const auto within = offset - member.offset;
                member.name = field.name + '.' + member.name;
                return narrow(std::move(member), within, size);
            }
        }
    }
    // The format allows any bytes, though requests can name only fields.
    return {
        .name = fmt::format("{}@{}", field.name, offset), .type = FieldType::uint8, .length = size};
}

/// Nothing if the part is a whole value.
std::optional<Field> field_of(const Component& component, const world::Values& part) {
    if (!component.layout || part.size == component.size()) {
        return std::nullopt;
    }
    Field whole = whole_value(component);
    whole.name.clear();
    Field field = narrow(std::move(whole), part.offset, part.size);
    field.name.erase(0, field.name.starts_with('.') ? 1 : 0);
    field.offset = part.offset;
    return field;
}

/// One for all stays so.
template <class T>
std::vector<T> numbers_in(world::Numbers<T> numbers, Rows rows) {
    if (numbers.size() <= 1) {
        return std::vector<T>(numbers.size(), numbers[0]);
    }
    std::vector<T> chosen;
    for (const auto row : rows) {
        chosen.push_back(numbers[row]);
    }
    return chosen;
}

events::Values column_in(Emitter& out, const Component& component, const world::Values& part,
                         Rows rows) {
    events::Values values{out.describe(component), field_of(component, part), part.uniform};
    values.capacities = numbers_in(part.capacities, rows);
    if (part.uniform) {
        values.data.assign(part.data.begin(), part.data.end());
        return values;
    }
    if (component.is_variable()) {
        values.offsets.push_back(0);
    }
    for (const auto row : rows) {
        values.data.insert(values.data.end(), part[row].begin(), part[row].end());
        if (component.is_variable()) {
            values.offsets.push_back(static_cast<std::uint32_t>(values.data.size()));
        }
    }
    return values;
}

std::vector<std::string> component_names(const Catalog& catalog,
                                         const records::ComponentList& components) {
    std::vector<std::string> names;
    for (const auto id : components) {
        names.push_back(catalog[id].name);
    }
    return names;
}

void add_assignments(events::Command& command, const records::Assignments& assignments) {
    command.assignments = assignments.text;
    command.params.assign(assignments.parameters.begin(), assignments.parameters.end());
}

}  // namespace

void CommandEmitter::emit(const records::Spawn& spawn) const {
    emit_writes(Kind::spawn, select(spawn.entities), spawn.values);
}

void CommandEmitter::emit(const records::Set& set) const {
    emit_writes(Kind::set, select(set.entities, set.causes), set.values);
}

void CommandEmitter::emit(const records::Remove& remove) const {
    auto shown = select(remove.entities, remove.causes);
    for (const auto id : remove.components) {
        if (shows(id)) {
            shown.command.components.push_back(catalog_[id].name);
        }
    }
    const bool has_component = !shown.command.components.empty();
    finish(Kind::remove, std::move(shown), has_component);
}

void CommandEmitter::emit(const records::Despawn& despawn) const {
    auto shown = select(despawn.entities, despawn.causes);
    shown.command.expired = despawn.cause == world::DespawnCause::expiry;
    finish(Kind::despawn, std::move(shown));
}

void CommandEmitter::emit(const records::Rename& rename) const {
    auto shown = select(rename.entities);
    for (const auto row : shown.rows) {
        shown.command.names.emplace_back(rename.names[row]);
    }
    finish(Kind::rename, std::move(shown));
}

void CommandEmitter::emit(const records::Edit& operation) const {
    const world::Edit& edit = operation.edit;
    const Component& collection = catalog_[edit.elements.component];
    const auto kind = kind_of(edit.kind);
    auto shown = select(operation.entities, operation.causes);
    shown.command.components = {collection.name};
    shown.command.numbers = numbers_in(edit.numbers, shown.rows);
    shown.command.newest = edit.kind == world::Edit::Kind::pop_newest;
    if (kind != Kind::pop && kind != Kind::trim && kind != Kind::erase_at) {
        shown.command.values.push_back(column_in(out_, collection, edit.elements, shown.rows));
    }
    finish(kind, std::move(shown), shows(collection.id));
}

void CommandEmitter::emit(const records::Retime& retime) const {
    auto shown = select(retime.entities);
    for (const auto deadline : numbers_in(retime.deadlines, shown.rows)) {
        shown.command.numbers.push_back(world::ttl_us(deadline, now_));
    }
    finish(Kind::set_ttl, std::move(shown));
}

void CommandEmitter::emit(const records::Revive& revive) const {
    auto shown = select(revive.entities);
    for (const auto row : shown.rows) {
        shown.command.was.push_back(revive.former[row]);
    }
    finish(Kind::revive, std::move(shown));
}

void CommandEmitter::emit(const records::Update& update) const {
    auto shown = select(update.entities);
    add_assignments(shown.command, update.assignments);
    finish(Kind::update, std::move(shown), shows(update.assignments), &update.assignments);
}

void CommandEmitter::emit(const records::UpdateMatches& update) const {
    if (!shows(update.assignments)) {
        return;
    }
    events::Command command;
    add_assignments(command, update.assignments);
    auto& filter = command.filter.emplace();
    filter.with = component_names(catalog_, update.filter.all_of);
    filter.without = component_names(catalog_, update.filter.none_of);
    filter.where = update.filter.condition.empty() ? "" : update.filter.text;
    filter.count = update.match_count;
    out_.emit(Kind::update, std::move(command), {&catalog_, &update.assignments, &update.filter});
}

bool CommandEmitter::shows(const records::Assignments& assignments) const {
    return components_ == nullptr ||
           std::ranges::any_of(query::components_written(assignments.trees),
                               [&](ComponentId written) { return shows(written); });
}

CommandEmitter::Shown CommandEmitter::select(records::Entities entities,
                                             records::Causes causes) const {
    Shown shown;
    for (std::size_t row = 0; row < entities.size(); ++row) {
        if (entities_ == nullptr || entities_->contains(entities[row])) {
            shown.rows.push_back(row);
            shown.command.entities.push_back(entities[row]);
            if (!causes.empty()) {
                shown.command.cascade_from.push_back(causes[row]);
            }
        }
    }
    return shown;
}

// Of two writes to one path, the last wins. But an array ring keeps the length that an earlier one
// gave it.
void CommandEmitter::emit_writes(Kind kind, Shown shown,
                                 std::span<const world::Values> values) const {
    std::map<ComponentId, world::Numbers<std::uint32_t>> capacities;
    auto& columns = shown.command.values;
    for (world::Values part : values) {
        if (!part.capacities.empty()) {
            capacities[part.component] = part.capacities;
        } else if (capacities.contains(part.component)) {
            part.capacities = capacities[part.component];
        }
        if (shows(part.component) && !shown.rows.empty()) {
            columns.push_back(column_in(out_, catalog_[part.component], part, shown.rows));
        }
    }
    std::set<std::pair<ComponentId, std::string>> paths;
    std::vector<events::Values> last_writes;
    for (; !columns.empty(); columns.pop_back()) {
        events::Values& column = columns.back();
        if (paths.emplace(column.component->id, column.field ? column.field->name : "").second) {
            last_writes.push_back(std::move(column));
        }
    }
    std::ranges::reverse(last_writes);
    columns = std::move(last_writes);
    finish(kind, std::move(shown), !paths.empty());
}

void CommandEmitter::finish(Kind kind, Shown shown, bool has_component,
                            const records::Assignments* assignments) const {
    if (!shown.rows.empty() && (components_ == nullptr || has_component)) {
        out_.emit(kind, std::move(shown.command), {&catalog_, assignments});
    }
}

}  // namespace ecsd::debugger
