#include "inspector/past/history_page.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "history/printing/printer.hpp"
#include "history/printing/value_text.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::inspector {
namespace {

constexpr std::size_t max_page_lines = 50;
constexpr std::size_t max_line_changes = 20;
constexpr std::size_t max_change_bytes = 4096;

/// In the words of `ecsctl history`, less the component's name.
std::string words_for(const events::Event& event, bool is_folded) {
    const events::Change& change = *event.change();
    const auto whole = is_folded && !change.after.empty() ? events::value_text(change.after.front())
                                                          : events::change_text(event.kind, change);
    auto text = trimmed(whole);
    if (!change.component.empty() && text.starts_with(change.component)) {
        text = trimmed(text.substr(change.component.size()), " =");
    }
    return std::string(start_of(text, max_change_bytes)) +
           (text.size() > max_change_bytes ? "..." : "");
}

std::string change_json(const events::Event& event, bool is_folded) {
    const events::Change& change = *event.change();
    JsonObject json;
    json.text("kind", to_string(event.kind))
        .text("component", change.component)
        .text("text", words_for(event, is_folded));
    if (change.cascade_from) {
        json.text("cause", to_string(change.cascade_from));
    }
    if (change.was) {
        json.text("former", to_string(change.was));
    }
    return json.finish();
}

std::string time_text(const events::Heading& heading) {
    return to_rfc_3339(heading.time.value_or(WallTime{}));
}

}  // namespace

void HistoryPage::add(const events::Event& event) {
    if (std::exchange(latest_, event.heading->sequence) != event.heading->sequence) {
        ++moments_;
    }
    Line& line = line_for(event);
    const auto earlier = std::ranges::find_if(line.changes, [&](const events::Event& listed) {
        return line.samples > 0 && listed.change()->component == event.change()->component;
    });
    if (earlier != line.changes.end()) {
        *earlier = event;
    } else if (line.changes.size() < max_line_changes) {
        line.changes.push_back(event);
    } else if (line.samples <= 1) {
        ++line.unlisted;
    }
    if (lines_.size() > max_page_lines) {
        drop_oldest();
    }
}

HistoryPage::Line& HistoryPage::line_for(const events::Event& event) {
    const Entity entity = event.change()->entity;
    const bool is_sample = event.kind == events::Kind::sample;
    // A request that moves a name goes back and forth between two entities.
    for (Line& line : lines_ | std::views::reverse) {
        if (line.last != event.heading) {
            break;
        }
        if (line.entity == entity) {
            return line;
        }
    }
    if (is_sample && folds_samples_ && !lines_.empty() && lines_.back().samples > 0 &&
        lines_.back().entity == entity) {
        lines_.back().last = event.heading;
        ++lines_.back().samples;
    } else {
        lines_.push_back({entity, event.heading, event.heading, is_sample ? 1U : 0U});
    }
    return lines_.back();
}

// The next page ends at a sequence number, so the lines of one stay together.
void HistoryPage::drop_oldest() {
    const Sequence dropped = lines_.front().last->sequence;
    while (lines_.front().first->sequence <= dropped && lines_.back().first->sequence > dropped) {
        lines_.pop_front();
        has_dropped_ = true;
    }
}

JsonObject& HistoryPage::add_to(JsonObject& json) const {
    std::vector<std::string> lines;
    for (const Line& line : lines_ | std::views::reverse) {
        const auto origin = line.last->origin.value_or(events::Origin{});
        lines.push_back(JsonObject{}
                            .text("entity", to_string(line.entity))
                            .number("first_sequence", number(line.first->sequence))
                            .text("first_time", time_text(*line.first))
                            .number("sequence", number(line.last->sequence))
                            .text("time", time_text(*line.last))
                            .text("token", origin.token)
                            .text("client", origin.client)
                            .text("address", origin.address)
                            .text("note", origin.note)
                            .number("samples", line.samples)
                            .array("changes", line.changes,
                                   [&](const events::Event& event) {
                                       return change_json(event, line.samples > 1);
                                   })
                            .number("unlisted", line.unlisted)
                            .finish());
    }
    return json.array("lines", lines, std::identity{})
        .boolean("has_older", has_dropped_ || moments_ >= tail_);
}

}  // namespace ecsd::inspector
