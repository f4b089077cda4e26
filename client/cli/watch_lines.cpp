#include "watch_lines.hpp"

#include <array>
#include <charconv>

#include "duration.hpp"
#include "failure.hpp"
#include "json_object.hpp"
#include "text.hpp"
#include "value_cell.hpp"

namespace ecsd::cli {
namespace {

constexpr std::size_t epoch_digits = 16;

std::string_view event_name(WatchEvent event) {
    static constexpr std::array<std::string_view, 5> names{"added", "changed", "despawned",
                                                           "expired", "unmatched"};
    return names.at(static_cast<std::size_t>(event));
}

JsonObject event_object(std::string_view event, const RawUpdate& update) {
    return JsonObject{}.text("event", event).number("sequence", number(update.position.sequence));
}

std::string event_heading(std::string_view event, const RawUpdate& update) {
    return fmt::format("{:>6}  {:9}", number(update.position.sequence), event);
}

ComponentValue value_in(const RawUpdate& update, const RawColumn& column, std::size_t row) {
    return {&update.components->at(column.id), column[row],
            column.capacities.empty() ? 0 : column.capacities[row]};
}

std::string event_json(const RawUpdate& update, const RawUpdate::Part& part, std::size_t row) {
    const bool changed = part.event == WatchEvent::changed;
    const bool removed = part.event > WatchEvent::changed;
    auto object = event_object(removed ? "removed" : event_name(part.event), update);
    if (removed) {
        object.text("reason", event_name(part.event));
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
            std::string json;
            write_json(json, value);
            components.json(value.component->name, json);
        } else if (changed) {
            components.json(value.component->name, "null");
        }
    }
    return object.json("components", components.finish()).finish();
}

std::string event_text(const RawUpdate& update, const RawUpdate::Part& part, std::size_t row) {
    const bool changed = part.event == WatchEvent::changed;
    auto line =
        event_heading(event_name(part.event), update) + "  " + to_string(part.chunk.entities[row]);
    if (const auto name = part.chunk.names[row]; !name.empty()) {
        line += "  " + in_quotes(name);
    } else if (changed && part.names) {
        line += "  (no name)";
    }
    if (const auto ttl = part.chunk.ttls[row]) {
        line += "  ttl " + duration_text(*ttl);
    } else if (changed && part.ttls) {
        line += "  (no ttl)";
    }
    for (const RawColumn& column : part.chunk.columns) {
        const auto value = value_in(update, column, row);
        const Component& component = *value.component;
        const auto& name = component.short_name.empty() ? component.name : component.short_name;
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

bool read_whole_number(std::string_view digits, int base, std::uint64_t& value) {
    const auto [end, fault] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    return fault == std::errc{} && end == digits.data() + digits.size();
}

}  // namespace

std::string reset_line(const RawUpdate& update, bool json) {
    return json ? event_object("reset", update).finish()
                : event_heading("reset", update) + "  all matches follow";
}

std::string event_line(const RawUpdate& update, const RawUpdate::Part& part, std::size_t row,
                       bool json) {
    return json ? event_json(update, part, row) : event_text(update, part, row);
}

std::string position_line(const RawUpdate& update, bool json) {
    const auto position = fmt::format("{:0{}x}:{}", update.position.epoch, epoch_digits,
                                      number(update.position.sequence));
    return json ? event_object("position", update).text("position", position).finish()
                : event_heading("position", update) + "  " + position;
}

Result<WorldPosition> parse_position(std::string_view text) {
    std::uint64_t epoch = 0;
    std::uint64_t sequence = 0;
    if (text.find(':') != epoch_digits ||
        !read_whole_number(text.substr(0, epoch_digits), 16, epoch) ||
        !read_whole_number(text.substr(epoch_digits + 1), 10, sequence)) {
        return failure(ErrorCode::invalid_argument,
                       "--from takes a position that watch has printed, such as "
                       "5c1e07a2b94d6f38:812, not {}",
                       in_quotes(text));
    }
    return WorldPosition{epoch, Sequence{sequence}};
}

}  // namespace ecsd::cli
