#include "debugger/command_printer.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "debugger/change.hpp"
#include "debugger/update_printer.hpp"
#include "debugger/value_text.hpp"
#include "json/parameter_json.hpp"
#include "json/value_writer.hpp"
#include "types/field.hpp"

namespace ecsd::debugger {
namespace {

using Rows = std::span<const std::size_t>;

/// Text has a line for each entity up to this many, and lists no more runs than this.
constexpr std::size_t most_shown = 8;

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

/// One thing that a command gives each of its entities.
struct Argument {
    std::string key;
    bool is_uniform = true;
    /// Gives a row's JSON. Empty for a tag.
    std::function<std::string(std::size_t)> json{};
    /// As text it is only its value, in full.
    bool is_bare = false;
};

/// One column of a spawn or set.
Argument argument_of(const Component& component, const world::Values& part) {
    if (component.is_variable()) {
        return {component.name, part.uniform && part.capacities.size() <= 1,
                [&component, part](std::size_t row) {
                    return value_json({&component, part[row], part.capacities[row]});
                }};
    }
    if (!component.layout) {
        return {component.name};
    }
    Field whole = whole_value(component);
    whole.name = component.name;
    const Field field = narrow(std::move(whole), part.offset, part.size);
    return {field.name, part.uniform, [field, part](std::size_t row) {
                std::string json;
                write_json(json, field, part[row].data());
                return json;
            }};
}

std::vector<Argument> arguments_of(const Component& collection, const world::Edit& edit) {
    using enum world::Edit::Kind;
    const Argument elements{"elements", edit.elements.uniform, [&](std::size_t row) {
                                return elements_json(collection, edit.elements[row]);
                            }};
    const auto numbers = [&](std::string key) {
        return Argument{std::move(key), edit.numbers.size() <= 1,
                        [&](std::size_t row) { return std::to_string(edit.numbers[row]); }};
    };
    const auto end = [&](std::size_t) {
        return json_string(edit.kind == pop_oldest ? "oldest" : "newest");
    };
    switch (edit.kind) {
        case push:
            return edit.numbers[0] < 0 ? std::vector{elements}
                                       : std::vector{elements, numbers("keep")};
        case pop_oldest:
        case pop_newest:
            return {numbers("count"), {"end", true, end}};
        case trim:
            return {numbers("length")};
        case set_at:
        case insert:
            return {numbers("index"), elements};
        case erase_at:
            return {numbers("index")};
        case erase_value:
            return {elements};
    }
    broken_invariant("an edit that was checked has a known kind");
}

/// `0v1..999v1 1004v3 (1001 entities)`.
std::string entities_text(records::Entities entities, Rows rows) {
    const auto at = [&](std::size_t index) { return entities[rows[index]]; };
    std::string text;
    for (std::size_t next = 0, runs = 0; next < rows.size(); ++runs) {
        if (runs == most_shown) {
            text += " ...";
            break;
        }
        const auto first = next++;
        while (next < rows.size() &&
               at(next) == Entity{at(next - 1).slot + 1, at(first).generation}) {
            ++next;
        }
        text += (text.empty() ? "" : " ") + to_string(at(first));
        text += next - first > 1 ? ".." + to_string(at(next - 1)) : "";
    }
    return rows.size() > 1 ? fmt::format("{} ({} entities)", text, rows.size()) : text;
}

/// Empty unless the rows are part of a cascade.
std::string causes_text(records::Causes causes, Rows rows) {
    if (causes.empty()) {
        return {};
    }
    std::vector<std::size_t> distinct(rows.begin(), rows.end());
    const auto cause_of = [&](std::size_t row) { return causes[row]; };
    std::ranges::sort(distinct, {}, cause_of);
    distinct.erase(std::ranges::unique(distinct, {}, cause_of).begin(), distinct.end());
    return cause_text(entities_text(causes, distinct));
}

/// Neighbours share a line if they have the same values and cause. All share one if that would make
/// too many.
std::vector<Rows> text_lines(Rows rows, bool is_uniform, records::Causes causes) {
    std::vector<Rows> lines;
    for (Rows left = rows; !left.empty(); left = left.subspan(lines.back().size())) {
        if (lines.size() == most_shown) {
            return {rows};
        }
        const auto end = std::find_if(left.begin() + 1, left.end(), [&](std::size_t row) {
            return !is_uniform || (!causes.empty() && causes[row] != causes[left.front()]);
        });
        lines.emplace_back(left.begin(), end);
    }
    return lines;
}

std::string arguments_text(std::span<const Argument> arguments, Rows rows) {
    std::string text;
    for (const auto& [key, is_uniform, json, is_bare] : arguments) {
        text += is_bare ? " " : ' ' + key + (json ? "=" : "");
        if (json && !is_uniform && rows.size() > 1) {
            text += "(one each)";
        } else if (json) {
            text += is_bare ? json(rows.front()) : cut(json(rows.front()));
        }
    }
    return text;
}

JsonObject with_arguments(JsonObject object, std::span<const Argument> arguments, std::size_t row) {
    for (const auto& argument : arguments) {
        object.json(argument.key, argument.json ? argument.json(row) : "{}");
    }
    return object;
}

}  // namespace

/// What the lines of one operation say.
struct CommandPrinter::Lines {
    std::string_view kind;
    records::Entities entities;
    std::vector<Argument> arguments{};
    /// What comes before the arguments: as text, and in JSON.
    std::string text{};
    std::function<void(JsonObject&)> add_json{};
    /// In JSON the arguments are an object with this key, if there is one.
    std::string_view arguments_key{};
    /// It is about a component that is shown.
    bool has_component = false;
    records::Causes causes{};
};

void CommandPrinter::print(const records::Spawn& spawn) const {
    print_values("spawn", spawn.entities, spawn.values);
}

void CommandPrinter::print(const records::Set& set) const {
    print_values("set", set.entities, set.values, set.causes);
}

void CommandPrinter::print(const records::Remove& remove) const {
    Lines lines{.kind = "remove", .entities = remove.entities, .causes = remove.causes};
    std::vector<std::string> names;
    for (const auto id : remove.components) {
        if (shows(id)) {
            lines.text += ' ' + names.emplace_back(catalog_[id].name);
        }
    }
    lines.add_json = [&](JsonObject& line) { line.array("removed", names, json_string); };
    lines.has_component = !names.empty();
    print_lines(lines);
}

void CommandPrinter::print(const records::Despawn& despawn) const {
    Lines lines{.kind = "despawn", .entities = despawn.entities, .causes = despawn.causes};
    if (const auto remark = remark_on(despawn.cause); !remark.empty()) {
        lines.text = fmt::format(" ({})", remark);
        lines.add_json = [remark](JsonObject& line) { line.boolean(remark, true); };
    }
    print_lines(lines);
}

void CommandPrinter::print(const records::Rename& rename) const {
    const auto name = [&](std::size_t row) {
        return rename.names[row].empty() ? "null" : json_string(rename.names[row]);
    };
    const Argument names{.key = "name", .is_uniform = false, .json = name, .is_bare = true};
    print_lines({"rename", rename.entities, {names}});
}

void CommandPrinter::print(const records::Edit& operation) const {
    const Component& collection = catalog_[operation.edit.elements.component];
    Lines lines{name_of(operation.edit.kind), operation.entities,
                arguments_of(collection, operation.edit)};
    lines.text = ' ' + collection.name;
    lines.add_json = [&](JsonObject& line) { line.text("component", collection.name); };
    lines.has_component = shows(collection.id);
    lines.causes = operation.causes;
    print_lines(lines);
}

void CommandPrinter::print(const records::Retime& retime) const {
    const Argument ttl{"ttl", retime.deadlines.size() <= 1, [&](std::size_t row) {
                           return TimeToLive{retime.deadlines[row], now_}.json();
                       }};
    print_lines({"set_ttl", retime.entities, {ttl}});
}

void CommandPrinter::print(const records::Revive& revive) const {
    const Argument was{"was", false,
                       [&](std::size_t row) { return json_string(to_string(revive.former[row])); }};
    print_lines({"revive", revive.entities, {was}});
}

void CommandPrinter::print(const records::Update& update) const {
    const records::Assignments& assignments = update.assignments;
    Lines lines{.kind = "update",
                .entities = update.entities,
                .has_component = writes_any(assignments, components_)};
    lines.arguments.push_back(
        {"assignments", true, [&](std::size_t) { return json_string(assignments.text); }});
    if (!assignments.parameters.empty()) {
        lines.arguments.push_back(
            {"params", true, [&](std::size_t) { return parameters_json(assignments.parameters); }});
    }
    print_lines(lines);
}

void CommandPrinter::print(const records::UpdateMatches& update) const {
    if (writes_any(update.assignments, components_)) {
        print_update_of_matches(printer_, catalog_, update);
    }
}

// An object cannot hold a path twice, and the last write wins. But an array ring keeps the length
// that an earlier one gave it.
void CommandPrinter::print_values(std::string_view kind, records::Entities entities,
                                  std::span<const world::Values> values,
                                  records::Causes causes) const {
    std::map<ComponentId, world::Numbers<std::uint32_t>> capacities;
    std::vector<Argument> columns;
    for (world::Values part : values) {
        if (!part.capacities.empty()) {
            capacities[part.component] = part.capacities;
        } else if (capacities.contains(part.component)) {
            part.capacities = capacities[part.component];
        }
        if (shows(part.component)) {
            columns.push_back(argument_of(catalog_[part.component], part));
        }
    }
    Lines lines{.kind = kind,
                .entities = entities,
                .arguments_key = "values",
                .has_component = !columns.empty(),
                .causes = causes};
    std::set<std::string> paths;
    for (auto& column : columns | std::views::reverse) {
        if (paths.insert(column.key).second) {
            lines.arguments.push_back(std::move(column));
        }
    }
    std::ranges::reverse(lines.arguments);
    print_lines(lines);
}

void CommandPrinter::print_lines(const Lines& lines) const {
    if (components_ != nullptr && !lines.has_component) {
        return;
    }
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < lines.entities.size(); ++row) {
        if (entities_ == nullptr || entities_->contains(lines.entities[row])) {
            rows.push_back(row);
        }
    }
    if (!printer_.wants_json()) {
        const bool is_uniform = std::ranges::all_of(lines.arguments, &Argument::is_uniform);
        for (const Rows line : text_lines(rows, is_uniform, lines.causes)) {
            printer_.text(lines.kind, entities_text(lines.entities, line) +
                                          causes_text(lines.causes, line) + lines.text +
                                          arguments_text(lines.arguments, line));
        }
        return;
    }
    for (std::size_t i = 0; i < rows.size() && printer_.is_open(); ++i) {
        auto line = printer_.start(lines.kind);
        line.text("entity", to_string(lines.entities[rows[i]]));
        if (!lines.causes.empty()) {
            line.text(cause_key, to_string(lines.causes[rows[i]]));
        }
        if (lines.add_json) {
            lines.add_json(line);
        }
        printer_.json(lines.arguments_key.empty()
                          ? with_arguments(line, lines.arguments, rows[i])
                          : line.json(lines.arguments_key,
                                      with_arguments({}, lines.arguments, rows[i]).finish()));
    }
}

}  // namespace ecsd::debugger
