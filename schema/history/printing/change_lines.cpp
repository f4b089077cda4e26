#include <span>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "base/text.hpp"
#include "history/printing/printer.hpp"
#include "history/printing/value_text.hpp"
#include "json/value_writer.hpp"

namespace ecsd::events {
namespace {

using ValueList = std::span<const Value>;

/// The one value or `null`, if the change is about one component. Or else all of them, as in
/// `ecsctl get`.
std::string values_json(const Change& change, ValueList values) {
    if (!change.component.empty()) {
        return values.empty() ? "null" : value_json(values.front());
    }
    JsonObject object;
    for (const Value& value : values) {
        object.json(value.component->name, value_json(value));
    }
    return object.finish();
}

/// ` game.Health={...} game.Enemy`, as `ecsctl spawn` takes them.
std::string values_text(ValueList values) {
    std::string text;
    for (const Value& value : values) {
        text += ' ' + path_of(*value.component, value.field);
        if (value.component->kind != ComponentKind::tag) {
            text += '=' + value_text(value);
        }
    }
    return text;
}

/// ` game.Life (was game.Health)`.
std::string names_text(const Value& before, const Value& after) {
    const auto was = path_of(*before.component, before.field);
    const auto is = path_of(*after.component, after.field);
    return ' ' + is + (was == is ? "" : " (was " + was + ')');
}

JsonObject change_json(JsonObject line, Kind kind, const Change& change) {
    line.text("entity", to_string(change.entity));
    line.text_if_any("name", change.name);
    if (change.cascade_from) {
        line.text(cause_key, to_string(change.cascade_from));
    }
    if (change.ttl && kind != Kind::set_ttl) {
        line.json("ttl", ttl_json(change.ttl));
    }
    line.text_if_any("component", change.component);
    line.text_if_any("field", change.field);
    const auto before = [&] { return values_json(change, change.before); };
    const auto after = [&] { return values_json(change, change.after); };
    if (is_edit(kind)) {
        const Value& removed = change.before.front();
        const Value& added = change.after.front();
        return line.number("index", kind == Kind::insert ? change.added_at : change.removed_at)
            .json("removed", elements_json(*removed.component, removed.bytes))
            .json("added", elements_json(*added.component, added.bytes))
            .number("length", change.length);
    }
    switch (kind) {
        case Kind::spawn:
            return line.json("old", "null").json("new", after());
        case Kind::despawn:
            line.json("old", before()).json("new", "null");
            return change.expired ? line.boolean("expired", true) : line;
        case Kind::rename:
            return line.json("old", name_json(change.old_name)).json("new", name_json(change.name));
        case Kind::set_ttl:
            return line.json("old", ttl_json(change.old_ttl)).json("new", ttl_json(change.ttl));
        case Kind::revive:
            return line.text("was", to_string(change.was));
        case Kind::value:
            return line.json(change.component.empty() ? "components" : "value", after());
        case Kind::match:
        case Kind::already:
            return line.json("components", after()).number("count", change.count);
        default:
            if (!change.before.empty() && change.before[0].component->name != change.component) {
                line.text("was", change.before[0].component->name);
            }
            line.json("old", before()).json("new", after());
            return change.undefined ? line.boolean("undefined", true) : line;
    }
}

std::string edit_text(Kind kind, const Change& change) {
    const Value& removed = change.before.front();
    const Value& added = change.after.front();
    auto text = ' ' + added.component->name;
    if (!removed.bytes.empty()) {
        text += fmt::format(" removed {} at {},", elements_text(*removed.component, removed.bytes),
                            change.removed_at);
    }
    if (!added.bytes.empty()) {
        text += fmt::format(" added {}{},", elements_text(*added.component, added.bytes),
                            kind == Kind::insert ? fmt::format(" at {}", change.added_at) : "");
    }
    return fmt::format("{} length {}", text, change.length);
}

}  // namespace

std::string change_text(Kind kind, const Change& change) {
    if (is_edit(kind)) {
        return edit_text(kind, change);
    }
    const auto ttl = change.ttl ? " ttl=" + ttl_json(change.ttl) : "";
    switch (kind) {
        case Kind::despawn:
            return (change.expired ? " (expired)" : ttl) + values_text(change.before);
        case Kind::remove:
            return (change.undefined ? " (undefined)" : "") + values_text(change.before);
        case Kind::rename:
            return fmt::format(" {} -> {}", name_json(change.old_name), name_json(change.name));
        case Kind::set_ttl:
            return fmt::format(" ttl: {} -> {}", ttl_json(change.old_ttl), ttl_json(change.ttl));
        case Kind::revive:
            return " was=" + json_string(to_string(change.was));
        case Kind::set:
        case Kind::sample: {
            const auto differences = differences_text(change.before[0], change.after[0]);
            return names_text(change.before[0], change.after[0]) + ' ' +
                   (differences.empty() ? "(differs only in its bytes)" : differences);
        }
        case Kind::convert:
            return fmt::format("{} {} -> {}", names_text(change.before[0], change.after[0]),
                               value_text(change.before[0]), value_text(change.after[0]));
        default:
            return kind == Kind::value && change.after.empty() && !change.component.empty()
                       ? " has no " + printable(change.component)
                       : ttl + values_text(change.after);
    }
}

void write_lines(LineWriter& out, Kind kind, const Change& change) {
    if (out.wants_json()) {
        out.json(change_json(out.start(kind), kind, change));
        return;
    }
    if (kind == Kind::already) {
        out.text(kind, "matched at the start of the range, so the cause is earlier");
    }
    auto subject = to_string(change.entity);
    subject += change.name.empty() || kind == Kind::rename ? "" : ' ' + json_string(change.name);
    subject += change.cascade_from ? cause_text(to_string(change.cascade_from)) : "";
    out.text(kind == Kind::already ? Kind::match : kind, subject + change_text(kind, change));
    if (change.count > 1) {
        out.text("", fmt::format("and {} more", change.count - 1));
    }
}

}  // namespace ecsd::events
