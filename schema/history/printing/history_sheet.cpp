#include "history/printing/history_sheet.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "history/printing/value_text.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::events {
namespace {

using namespace std::string_view_literals;

constexpr std::array moment_columns{"sequence"sv,  "time"sv,    "kind"sv,
                                    entity_column, name_column, "component"sv};
/// A step of `--every` has none of these.
constexpr std::array origin_columns{"token"sv,      "client"sv, "client_id"sv, "address"sv,
                                    "connection"sv, "note"sv,   cause_key};
/// These come with the first event that needs them, as a component's do.
constexpr auto index_column = "index"sv;
constexpr auto removed_column = "removed"sv;
constexpr auto added_column = "added"sv;
constexpr auto length_column = "length"sv;
constexpr auto former_column = "was"sv;
constexpr std::array occasional_columns{index_column, removed_column, added_column, length_column,
                                        former_column};

bool is_history_column(std::string_view heading) {
    const auto is_among = [&](const auto& list) { return std::ranges::count(list, heading) != 0; };
    return is_among(moment_columns) || is_among(origin_columns) || is_among(occasional_columns);
}

/// The component that a change is about, spelled as in the header. Empty if it has no value.
std::string subject_of(const Change& change) {
    const auto& values = change.after.empty() ? change.before : change.after;
    return change.component.empty() || values.empty() ? ""
                                                      : component_heading(*values[0].component);
}

}  // namespace

HistorySheet::HistorySheet(const Search& search, CsvDestination destination,
                           ExpectedColumns expected)
    : has_steps_(search.every.count() != 0),
      is_whole_entity_(!search.component),
      destination_(destination),
      expected_(std::move(expected)),
      out_(destination == CsvDestination::file ? CsvDestination::pipe : destination,
           [this](std::string_view row) { row_ = row.substr(0, row.size() - 1); }) {}

Result<void> HistorySheet::add(const Event& event) {
    const Change* change = event.change();
    if (change == nullptr || !event.heading) {
        return {};
    }
    cells_.clear();
    if (is_edit(event.kind)) {
        place_edit(event.kind, *change);
    } else {
        place_values(event.kind, *change);
    }
    ECSD_TRY(check_column_count(moment_columns.size() + origin_columns.size() + columns_.size()));

    write_moment(event, *change);
    if (!has_steps_) {
        write_origin(event.heading->origin ? &*event.heading->origin : nullptr, *change);
    }
    const bool is_complete = event.kind == Kind::spawn || event.kind == Kind::value;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        if (cells_[i]) {
            cells_[i]();
        } else {
            out_.absent(is_complete && columns_[i].is_tag);
        }
    }
    out_.end_row();
    return spool_.add({row_, static_cast<std::uint32_t>(cells_.size()), is_complete});
}

Result<void> HistorySheet::finish(const std::function<bool(std::string_view)>& write) && {
    if (placements_.empty() && !is_whole_entity_) {
        for (auto& column : expected_()) {
            columns_.push_back({std::move(column.heading), column.is_tag});
        }
    }
    bool is_open = true;
    CsvWriter out(destination_, [&](std::string_view row) { is_open = write(row); });
    write_header(out);
    return std::move(spool_).drain([&](const RowSpool::Row& row) {
        out.bare(row.text);
        for (std::size_t i = row.cells; i < columns_.size(); ++i) {
            out.absent(row.is_complete && columns_[i].is_tag);
        }
        out.end_row();
        return is_open;
    });
}

void HistorySheet::write_header(CsvWriter& out) const {
    for (const auto heading : moment_columns) {
        out.text(heading);
    }
    if (!has_steps_) {
        for (const auto heading : origin_columns) {
            out.text(heading);
        }
    }
    for (const Column& column : columns_) {
        out.text(column.heading);
    }
    out.end_row();
}

void HistorySheet::write_moment(const Event& event, const Change& change) {
    const Heading& heading = *event.heading;
    out_.bare(std::to_string(number(heading.sequence)));
    out_.bare(heading.time ? to_rfc_3339(*heading.time) : "");
    out_.bare(to_string(event.kind));
    out_.bare(to_string(change.entity));
    out_.text_if_any(change.name);
    out_.text_if_any(subject_of(change));
}

void HistorySheet::write_origin(const Origin* origin, const Change& change) {
    const Origin nobody;
    const Origin& who = origin != nullptr ? *origin : nobody;
    out_.text_if_any(who.token);
    out_.text_if_any(who.client);
    out_.text_if_any(origin != nullptr ? to_string(who.id) : "");
    out_.text_if_any(who.address);
    out_.bare(origin != nullptr ? std::to_string(who.connection) : "");
    out_.text_if_any(who.note);
    out_.bare(change.cascade_from ? to_string(change.cascade_from) : "");
}

void HistorySheet::place_values(Kind kind, const Change& change) {
    const auto place_word = [&](std::string_view heading, std::string word) {
        place(own_column(heading), [this, text = std::move(word)] { out_.bare(text); });
    };
    if (kind == Kind::set_ttl) {
        place_word(ttl_column, change.ttl ? duration_text(*change.ttl) : "");
    } else if (kind == Kind::revive) {
        place_word(former_column, to_string(change.was));
    }
    for (const Value& value : change.before) {
        const auto column = placement_of(value).places.front();
        if (kind == Kind::remove && columns_[column].is_tag) {
            place(column, [this] { out_.absent(true); });
        }
    }
    for (const Value& value : change.after) {
        const Placement& placement = placement_of(value);
        for (std::size_t i = 0; i < placement.parts.size(); ++i) {
            place(placement.places[i], [this, &value, &part = placement.parts[i]] {
                if (part.field) {
                    const auto start = value.field ? value.field->offset : 0;
                    out_.scalar(*part.field, &value.bytes[part.field->offset - start]);
                } else {
                    out_.whole({value.component.get(), value.bytes, value.capacity});
                }
            });
        }
    }
}

// An edit tells only of the elements that it touched, so the collection's own cell stays empty.
void HistorySheet::place_edit(Kind kind, const Change& change) {
    const auto elements = [this](const Value& value) -> Cell {
        return [this, &value] { out_.whole({value.component.get(), value.bytes}); };
    };
    const auto count = [this](std::uint32_t number) -> Cell {
        return [this, number] { out_.bare(std::to_string(number)); };
    };
    placement_of(change.after.front());
    place(own_column(index_column),
          count(kind == Kind::insert ? change.added_at : change.removed_at));
    place(own_column(removed_column), elements(change.before.front()));
    place(own_column(added_column), elements(change.after.front()));
    place(own_column(length_column), count(change.length));
}

void HistorySheet::place(std::size_t column, Cell cell) {
    cells_.resize(std::max(cells_.size(), column + 1));
    cells_[column] = std::move(cell);
}

const HistorySheet::Placement& HistorySheet::placement_of(const Value& value) {
    const Component& component = *value.component;
    Placement& placement = placements_[component.id];
    if (placement.component == value.component) {
        return placement;
    }
    placement = {value.component, sheet_columns(component, value.field)};
    // What was asked for keeps its columns through a rename, and they take its latest name.
    const auto asked_bytes = is_whole_entity_ ? 0
                             : value.field    ? path_heading(component, *value.field).size()
                                              : component_heading(component).size();
    for (const SheetColumn& part : placement.parts) {
        const auto heading =
            is_history_column(part.heading) ? qualified_heading(component) : part.heading;
        placement.places.push_back(
            column_for(part.heading.substr(asked_bytes), {heading, part.is_tag}));
    }
    return placement;
}

// No component's key starts with a colon.
std::size_t HistorySheet::own_column(std::string_view heading) {
    return column_for(':' + std::string(heading), {std::string(heading)});
}

std::size_t HistorySheet::column_for(const std::string& key, Column column) {
    const auto index = column_by_key_.try_emplace(key, columns_.size()).first->second;
    columns_.resize(std::max(columns_.size(), index + 1));
    columns_[index] = std::move(column);
    return index;
}

}  // namespace ecsd::events
