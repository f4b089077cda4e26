#include "command_printer.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <vector>

#include <fmt/format.h>

#include "change.hpp"
#include "field.hpp"

namespace ecsd::inspect {
namespace {

using commands::Operation;
using Kind = Operation::Kind;
using Rows = std::span<const std::size_t>;

/// Text has a line for each entity up to this many, and lists no more runs than this.
constexpr std::size_t most_shown = 8;

std::string_view name_of(Kind kind) {
    switch (kind) {
        case Kind::define:
            return "define";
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
    }
    broken_invariant("an operation that was read is of a known kind");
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

/// One column of a spawn or set.
struct Write {
    Write(const Component& component, const world::Values& values) : part(&values) {
        field = component.layout ? whole_value(component) : Field{};
        field.name = component.name;
        if (component.layout) {
            field = narrow(std::move(field), values.offset, values.size);
        }
    }

    bool is_tag() const { return part->size == 0; }

    std::string json(std::size_t row) const {
        std::string text = is_tag() ? "{}" : "";
        if (!is_tag()) {
            write_json(text, field, part->data.data() + row * part->stride());
        }
        return text;
    }

    const world::Values* part;
    Field field;
};

class Command {
public:
    Command(const Catalog& catalog, const Operation& operation, std::optional<ComponentId> only)
        : operation_(operation) {
        // From the back, since an object cannot hold a path twice and the last write wins.
        std::set<std::string> paths;
        for (const auto& part : operation.values | std::views::reverse) {
            if (only.value_or(part.component) == part.component) {
                if (Write write(catalog[part.component], part);
                    paths.insert(write.field.name).second) {
                    writes_.push_back(std::move(write));
                }
            }
        }
        std::ranges::reverse(writes_);
        for (const auto id : operation.components) {
            if (only.value_or(id) == id) {
                removed_.push_back(catalog[id].name);
            }
        }
    }

    bool has_components() const { return !writes_.empty() || !removed_.empty(); }

    void print_json(Printer& printer, std::size_t row) const {
        auto line = printer.start(name_of(operation_.kind));
        line.text("entity", to_string(operation_.entities[row]));
        if (operation_.kind == Kind::spawn || operation_.kind == Kind::set) {
            JsonObject values;
            for (const auto& write : writes_) {
                values.json(write.field.name, write.json(row));
            }
            line.json("values", values.finish());
        } else if (operation_.kind == Kind::remove) {
            std::string names;
            for (const auto name : removed_) {
                names += (names.empty() ? "" : ",") + json_string(name);
            }
            line.json("removed", '[' + names + ']');
        } else if (operation_.kind == Kind::rename) {
            line.json("name", name_json(row));
        }
        printer.json(line);
    }

    void print_text(Printer& printer, Rows rows) const {
        const bool is_uniform =
            operation_.names.empty() &&
            std::ranges::all_of(writes_, [](const Write& write) { return write.part->uniform; });
        const std::size_t per_line = is_uniform || rows.size() > most_shown ? rows.size() : 1;
        for (; !rows.empty(); rows = rows.subspan(per_line)) {
            const auto line = rows.first(per_line);
            printer.text(name_of(operation_.kind), entities_text(line) + arguments_text(line));
        }
    }

private:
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
        std::string text;
        for (const auto& write : writes_) {
            text += ' ' + write.field.name;
            if (!write.is_tag()) {
                text += '=' + (write.part->uniform || rows.size() == 1 ? write.json(rows.front())
                                                                       : "(one each)");
            }
        }
        for (const auto name : removed_) {
            text.append(" ").append(name);
        }
        if (operation_.kind == Kind::rename) {
            text += ' ' + (rows.size() == 1 ? name_json(rows.front()) : "(one each)");
        }
        return text;
    }

    const Operation& operation_;
    std::vector<Write> writes_;
    std::vector<std::string_view> removed_;
};

}  // namespace

void print_command(Printer& printer, const Catalog& catalog, const Operation& operation, Rows rows,
                   std::optional<ComponentId> only) {
    if (rows.empty()) {
        return;
    }
    const Command command(catalog, operation, only);
    if (only && !command.has_components()) {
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

}  // namespace ecsd::inspect
