#include "cli/output/watch_lines.hpp"

#include <array>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "cli/output/value_cell.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"

namespace ecsd::cli {
namespace {

std::string_view event_name(WatchEvent event) {
    static constexpr std::array<std::string_view, 5> names{"added", "changed", "despawned",
                                                           "expired", "unmatched"};
    return names.at(static_cast<std::size_t>(event));
}

JsonObject event_object(std::string_view event, const RawWatchUpdate& update) {
    return JsonObject{}.text("event", event).number("sequence", number(update.position.sequence));
}

std::string event_heading(std::string_view event, const RawWatchUpdate& update) {
    return fmt::format("{:>6}  {:9}", number(update.position.sequence), event);
}

ComponentValue value_in(const RawWatchUpdate& update, const RawColumn& column, std::size_t row) {
    return {&update.components->at(column.id), column[row],
            column.capacities.empty() ? 0 : column.capacities[row]};
}

std::string event_json(const RawWatchUpdate& update, const RawWatchUpdate::Part& part,
                       std::size_t row) {
    const bool changed = part.event == WatchEvent::changed;
    const bool removed = part.event > WatchEvent::changed;
    auto object = event_object(removed ? "removed" : event_name(part.event), update);
    if (removed) {
        object.text("reason", event_name(part.event));
    }
    if (!part.cascade_from.empty()) {
        object.text("cascade_from", to_string(part.cascade_from[row]));
    }
    object.text("entity", to_string(part.chunk.entities[row]));
    if (const auto name = part.chunk.names[row]; !name.empty()) {
        object.text("name", name);
    } else if (changed && part.names) {
        object.json("name", "null");
    }
    if (const auto ttl = part.chunk.ttls[row]) {
        object.text("ttl", duration_text(*ttl));
    } else if (changed && part.ttls) {
        object.json("ttl", "null");
    }
    JsonObject components;
    for (const RawColumn& column : part.chunk.columns) {
        const auto value = value_in(update, column, row);
        if (column.has(row)) {
            components.json(value.component->name, json_text(value));
        } else if (changed) {
            components.json(value.component->name, "null");
        }
    }
    return object.json("components", components.finish()).finish();
}

std::string event_text(const RawWatchUpdate& update, const RawWatchUpdate::Part& part,
                       std::size_t row) {
    const bool changed = part.event == WatchEvent::changed;
    auto line =
        event_heading(event_name(part.event), update) + "  " + to_string(part.chunk.entities[row]);
    if (const auto name = part.chunk.names[row]; !name.empty()) {
        line += "  " + in_quotes(name);
    } else if (changed && part.names) {
        line += "  (no name)";
    }
    if (!part.cascade_from.empty()) {
        line += fmt::format("  (cascade from {})", to_string(part.cascade_from[row]));
    }
    if (const auto ttl = part.chunk.ttls[row]) {
        line += "  ttl " + duration_text(*ttl);
    } else if (changed && part.ttls) {
        line += "  (no ttl)";
    }
    for (const RawColumn& column : part.chunk.columns) {
        const auto value = value_in(update, column, row);
        const Component& component = *value.component;
        const auto& name = brief_name(component);
        if (column.has(row) && component.kind == ComponentKind::tag) {
            line += "  " + name;
        } else if (column.has(row)) {
            line += fmt::format("  {}: {}", name, value_cell(value, brief_cell_bytes));
        } else if (changed) {
            line += fmt::format("  (no {})", name);
        }
    }
    return line;
}

}  // namespace

std::string reset_line(const RawWatchUpdate& update, bool json) {
    return json ? event_object("reset", update).finish()
                : event_heading("reset", update) + "  all matches follow";
}

std::string event_line(const RawWatchUpdate& update, const RawWatchUpdate::Part& part,
                       std::size_t row, bool json) {
    return json ? event_json(update, part, row) : event_text(update, part, row);
}

std::string ranking_line(const RawWatchUpdate& update, bool json) {
    if (json) {
        const auto handle_json = [](Entity entity) { return json_string(to_string(entity)); };
        return event_object("ranking", update)
            .array("entities", *update.ranking, handle_json)
            .finish();
    }
    auto line = event_heading("ranking", update) + ' ';
    for (const Entity entity : *update.ranking) {
        line += ' ' + to_string(entity);
    }
    return update.ranking->empty() ? line + " (none)" : line;
}

std::string params_line(const RawWatchUpdate& update, const Parameters& parameters, bool json) {
    JsonObject typed;
    for (const Parameter& parameter : parameters) {
        typed.text(parameter.name, parameter.as_typed.value_or(parameter.data));
    }
    const auto values = typed.finish();
    return json ? event_object("params", update).json("params", values).finish()
                : event_heading("params", update) + "  " + printable(values);
}

std::string position_line(const RawWatchUpdate& update, bool json) {
    const auto position = to_string(update.position);
    return json ? event_object("position", update).text("position", position).finish()
                : event_heading("position", update) + "  " + position;
}

}  // namespace ecsd::cli
