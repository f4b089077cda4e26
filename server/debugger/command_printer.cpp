#include "debugger/command_printer.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <vector>

#include <fmt/format.h>

#include "debugger/change.hpp"
#include "debugger/update_printer.hpp"
#include "debugger/value_text.hpp"
#include "json/value_writer.hpp"
#include "types/field.hpp"

namespace ecsd::debugger {
namespace {

using commands::Operation;
using Kind = Operation::Kind;
using Rows = std::span<const std::size_t>;

/// Text has a line for each entity up to this many, and lists no more runs than this.
constexpr std::size_t most_shown = 8;

std::string_view kind_of(const Operation& operation) {
    switch (operation.kind) {
        case Kind::spawn:
            return "spawn";
        case Kind::set:
            return "set";
        case Kind::remove:
            return "remove";
        case Kind::despawn:
            return "despawn";
        case Kind::rename:
            return "rename";
        case Kind::edit:
            return name_of(operation.edit.kind);
        case Kind::retime:
            return "set_ttl";
        case Kind::update:
            return "update";
        default:
            broken_invariant("a change of the schema has no entities");
    }
}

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
            return {numbers("index"), elements};
        case erase_at:
            return {numbers("index")};
        default:
            return {elements};
    }
}

class Command {
public:
    Command(const Heading& heading, const Catalog& catalog, const Operation& operation,
            const std::set<ComponentId>* only)
        : operation_(operation), only_(only), is_expiry_(heading.is_expiry()) {
        add_columns(catalog);
        for (const auto id : operation.components) {
            if (shows(id)) {
                components_.push_back(catalog[id].name);
            }
        }
        if (operation.kind == Kind::edit && shows(operation.edit.elements.component)) {
            const Component& collection = catalog[operation.edit.elements.component];
            components_ = {collection.name};
            arguments_ = arguments_of(collection, operation.edit);
        } else if (operation.kind == Kind::retime && only == nullptr) {
            arguments_ = {{"ttl", operation.deadlines.size() <= 1,
                           [&operation, now = heading.world_time](std::size_t row) {
                               return TimeToLive{operation.deadlines[row], now}.json();
                           }}};
        } else if (operation.kind == Kind::update && writes_any(operation.assignments, only)) {
            arguments_ = {{"assignments", true, [&operation](std::size_t) {
                               return json_string(operation.assignments.text);
                           }}};
        }
    }

    bool has_components() const { return !arguments_.empty() || !components_.empty(); }

    void print_json(Printer& printer, std::size_t row) const {
        auto line = printer.start(kind_of(operation_));
        line.text("entity", to_string(operation_.entities[row]));
        const auto with_arguments = [&](JsonObject object) {
            for (const auto& argument : arguments_) {
                object.json(argument.key, argument.json ? argument.json(row) : "{}");
            }
            return object;
        };
        if (operation_.kind == Kind::spawn || operation_.kind == Kind::set) {
            line.json("values", with_arguments({}).finish());
        } else if (operation_.kind == Kind::remove) {
            line.array("removed", components_, json_string);
        } else if (operation_.kind == Kind::rename) {
            line.json("name", name_json(row));
        } else if (operation_.kind == Kind::edit) {
            line = with_arguments(line.text("component", components_.front()));
        } else if (operation_.kind == Kind::retime || operation_.kind == Kind::update) {
            line = with_arguments(line);
        } else if (is_expiry_) {
            line.json("expired", "true");
        }
        printer.json(line);
    }

    void print_text(Printer& printer, Rows rows) const {
        const bool is_uniform =
            operation_.names.empty() && std::ranges::all_of(arguments_, &Argument::is_uniform);
        const std::size_t per_line = is_uniform || rows.size() > most_shown ? rows.size() : 1;
        for (; !rows.empty(); rows = rows.subspan(per_line)) {
            const auto line = rows.first(per_line);
            printer.text(kind_of(operation_), entities_text(line) + arguments_text(line));
        }
    }

private:
    bool shows(ComponentId id) const { return only_ == nullptr || only_->contains(id); }

    // An object cannot hold a path twice, and the last write wins. But an array ring keeps the
    // length that an earlier one gave it.
    void add_columns(const Catalog& catalog) {
        std::map<ComponentId, world::Numbers<std::uint32_t>> capacities;
        std::vector<Argument> columns;
        for (world::Values part : operation_.values) {
            if (!part.capacities.empty()) {
                capacities[part.component] = part.capacities;
            } else if (capacities.contains(part.component)) {
                part.capacities = capacities[part.component];
            }
            if (shows(part.component)) {
                columns.push_back(argument_of(catalog[part.component], part));
            }
        }
        std::set<std::string> paths;
        for (auto& column : columns | std::views::reverse) {
            if (paths.insert(column.key).second) {
                arguments_.push_back(std::move(column));
            }
        }
        std::ranges::reverse(arguments_);
    }

    std::string name_json(std::size_t row) const {
        return operation_.names[row].empty() ? "null" : json_string(operation_.names[row]);
    }

    /// `0v1..999v1 1004v3 (1001 entities)`.
    std::string entities_text(Rows rows) const {
        const auto at = [&](std::size_t index) { return operation_.entities[rows[index]]; };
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

    std::string arguments_text(Rows rows) const {
        std::string text = is_expiry_ ? " (expired)" : "";
        for (const auto& name : components_) {
            text += ' ' + name;
        }
        for (const auto& [key, is_uniform, json] : arguments_) {
            text += ' ' + key;
            if (json) {
                text +=
                    '=' + (is_uniform || rows.size() == 1 ? cut(json(rows.front())) : "(one each)");
            }
        }
        if (operation_.kind == Kind::rename) {
            text += ' ' + (rows.size() == 1 ? name_json(rows.front()) : "(one each)");
        }
        return text;
    }

    const Operation& operation_;
    const std::set<ComponentId>* only_;
    bool is_expiry_;
    /// Those that it removes, or the one that it edits.
    std::vector<std::string> components_;
    std::vector<Argument> arguments_;
};

}  // namespace

void print_command(Printer& printer, const Heading& heading, const Catalog& catalog,
                   const Operation& operation, Rows rows, const std::set<ComponentId>* only) {
    if (operation.kind == Kind::update_matches && writes_any(operation.assignments, only)) {
        print_update_of_matches(printer, catalog, operation);
    }
    if (rows.empty()) {
        return;
    }
    const Command command(heading, catalog, operation, only);
    if (only != nullptr && !command.has_components()) {
        return;
    }
    if (!printer.wants_json()) {
        command.print_text(printer, rows);
        return;
    }
    for (std::size_t i = 0; i < rows.size() && printer.is_open(); ++i) {
        command.print_json(printer, rows[i]);
    }
}

}  // namespace ecsd::debugger
