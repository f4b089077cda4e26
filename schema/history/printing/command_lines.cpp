#include <algorithm>
#include <chrono>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "history/printing/printer.hpp"
#include "history/printing/value_text.hpp"
#include "json/parameter_json.hpp"
#include "json/value_writer.hpp"

namespace ecsd::events {
namespace {

using Entities = std::span<const Entity>;
using Rows = std::span<const std::size_t>;

/// Text has a line for each entity up to this many, and lists no more runs than this.
constexpr std::size_t most_shown = 8;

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
Argument argument_of(const Values& values) {
    Argument argument{path_of(*values.component, values.field)};
    if (values.component->kind != ComponentKind::tag) {
        argument.is_uniform = values.is_uniform && values.capacities.size() <= 1;
        argument.json = [&values](std::size_t row) { return value_json(values, row); };
    }
    return argument;
}

Argument constant_argument(std::string key, std::string json) {
    return {std::move(key), true, [json = std::move(json)](std::size_t) { return json; }};
}

bool is_withheld(Kind kind, const Command& command) {
    return kind == Kind::update && command.assignments.empty();
}

std::vector<Argument> arguments_of(Kind kind, const Command& command) {
    std::vector<Argument> arguments;
    const auto add_numbers = [&](std::string key) {
        arguments.push_back({std::move(key), command.numbers.size() <= 1,
                             [&](std::size_t row) { return std::to_string(command.number(row)); }});
    };
    const auto add_elements = [&] {
        for (const Values& given : command.values) {
            arguments.push_back({"elements", given.is_uniform, [&given](std::size_t row) {
                                     return elements_json(*given.component, given.bytes(row));
                                 }});
        }
    };
    switch (kind) {
        case Kind::spawn:
        case Kind::set:
            std::ranges::transform(command.values, std::back_inserter(arguments), argument_of);
            break;
        case Kind::rename:
            arguments.push_back(
                {.key = "name",
                 .is_uniform = false,
                 .json = [&](std::size_t row) { return name_json(command.names[row]); },
                 .is_bare = true});
            break;
        case Kind::revive:
            arguments.push_back({"was", false, [&](std::size_t row) {
                                     return json_string(to_string(command.was[row]));
                                 }});
            break;
        case Kind::set_ttl:
            arguments.push_back({"ttl", command.numbers.size() <= 1, [&](std::size_t row) {
                                     const std::chrono::microseconds ttl{command.number(row)};
                                     return ttl_json(ttl.count() >= 0 ? std::optional{ttl}
                                                                      : std::nullopt);
                                 }});
            break;
        case Kind::update:
            if (is_withheld(kind, command)) {
                break;
            }
            arguments.push_back(constant_argument("assignments", json_string(command.assignments)));
            if (!command.params.empty()) {
                arguments.push_back(constant_argument("params", parameters_json(command.params)));
            }
            break;
        case Kind::push:
            add_elements();
            if (command.number(0) >= 0) {
                add_numbers("keep");
            }
            break;
        case Kind::pop:
            add_numbers("count");
            arguments.push_back(
                constant_argument("end", json_string(command.newest ? "newest" : "oldest")));
            break;
        case Kind::trim:
            add_numbers("length");
            break;
        case Kind::set_at:
        case Kind::insert:
        case Kind::erase_at:
            add_numbers("index");
            add_elements();
            break;
        default:
            add_elements();
    }
    return arguments;
}

/// `0v1..999v1 1004v3 (1001 entities)`.
std::string entities_text(Entities entities, Rows rows) {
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
std::string causes_text(Entities causes, Rows rows) {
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
std::vector<Rows> text_lines(Rows rows, bool is_uniform, Entities causes) {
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

void write_filtered_update(LineWriter& out, const UpdateFilter& filter,
                           std::span<const Argument> arguments) {
    if (out.wants_json()) {
        auto line = out.start(Kind::update);
        line.array("with", filter.with, json_string)
            .array("without", filter.without, json_string)
            .json("where", name_json(filter.where))
            .number("count", filter.count);
        out.json(with_arguments(line, arguments, 0));
        return;
    }
    auto text = fmt::format("({} {})", filter.count, filter.count == 1 ? "match" : "matches");
    text += filter.with.empty() ? "" : fmt::format(" with={}", fmt::join(filter.with, ","));
    text +=
        filter.without.empty() ? "" : fmt::format(" without={}", fmt::join(filter.without, ","));
    text =
        printable(text) + (filter.where.empty() ? "" : " where=" + cut(json_string(filter.where)));
    constexpr std::size_t only_row = 0;
    out.text(Kind::update, text + arguments_text(arguments, {&only_row, 1}));
}

JsonObject with_written(JsonObject line, const Command& withheld) {
    line.json("assignments", "null").array("wrote", withheld.components, json_string);
    return line;
}

void write_withheld_filter(LineWriter& out, const Command& command) {
    if (out.wants_json()) {
        out.json(with_written(out.start(Kind::update), command));
    } else {
        out.text(Kind::update, printable(fmt::format("{} (filter and formula withheld)",
                                                     fmt::join(command.components, " "))));
    }
}

void write_command_text(LineWriter& out, Kind kind, const Command& command,
                        std::span<const Argument> arguments) {
    std::string subject = command.expired ? " (expired)" : "";
    for (const auto& name : command.components) {
        subject += ' ' + printable(name);
    }
    subject += is_withheld(kind, command) ? " (formula withheld)" : "";
    std::vector<std::size_t> rows(command.entities.size());
    std::iota(rows.begin(), rows.end(), 0);
    const bool is_uniform = std::ranges::all_of(arguments, &Argument::is_uniform);
    for (const Rows line : text_lines(rows, is_uniform, command.cascade_from)) {
        out.text(kind, fmt::format("{}{}{}{}", entities_text(command.entities, line),
                                   causes_text(command.cascade_from, line), subject,
                                   arguments_text(arguments, line)));
    }
}

void write_command_json(LineWriter& out, Kind kind, const Command& command,
                        std::span<const Argument> arguments) {
    const auto rows = command.entities.size();
    for (std::size_t row = 0; row < rows && out.is_open(); ++row) {
        auto line = out.start(kind);
        line.text("entity", to_string(command.entities[row]));
        if (!command.cascade_from.empty()) {
            line.text(cause_key, to_string(command.cascade_from[row]));
        }
        if (command.expired) {
            line.boolean("expired", true);
        }
        if (kind == Kind::remove) {
            line.array("removed", command.components, json_string);
        } else if (is_edit(kind)) {
            line.text("component", command.components.front());
        } else if (is_withheld(kind, command)) {
            line = with_written(std::move(line), command);
        }
        out.json(kind == Kind::spawn || kind == Kind::set
                     ? line.json("values", with_arguments({}, arguments, row).finish())
                     : with_arguments(line, arguments, row),
                 row + 1 == rows);
    }
}

}  // namespace

void write_lines(LineWriter& out, Kind kind, const Command& command) {
    const auto arguments = arguments_of(kind, command);
    if (kind == Kind::update && command.filter) {
        write_filtered_update(out, *command.filter, arguments);
    } else if (is_withheld(kind, command) && command.entities.empty()) {
        write_withheld_filter(out, command);
    } else if (out.wants_json()) {
        write_command_json(out, kind, command, arguments);
    } else {
        write_command_text(out, kind, command, arguments);
    }
}

}  // namespace ecsd::events
