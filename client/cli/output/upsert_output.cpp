#include "cli/output/upsert_output.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/output/value_cell.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/wording.hpp"
#include "cli/upsert/differences.hpp"
#include "json/json_object.hpp"

namespace ecsd::cli {
namespace {

std::string difference_json(const Difference& difference, bool is_sheet) {
    JsonObject line;
    line.text("change", difference.entity ? "set" : "add");
    line.number(is_sheet ? "row" : "line", difference.line);
    if (difference.entity) {
        line.text("entity", to_string(difference.entity));
    }
    line.text_if_any("name", difference.name);
    if (!difference.field.empty()) {
        line.text("field", difference.field);
        if (difference.entity) {
            line.json("old", difference.old_value);
        }
        line.json("new", difference.new_value);
    }
    return line.finish();
}

/// A long value is cut down to the part where it starts to differ from the other.
std::string differing_part(std::string_view value, std::string_view other) {
    constexpr std::size_t lead_bytes = 12;
    if (value.size() <= brief_cell_bytes) {
        return std::string(value);
    }
    const auto shared =
        static_cast<std::size_t>(std::ranges::mismatch(value, other).in1 - value.begin());
    const auto skipped = start_of(value, shared - std::min(shared, lead_bytes)).size();
    const auto part = start_of(value.substr(skipped), brief_cell_bytes);
    return fmt::format("{}{}{}", skipped != 0 ? "…" : "", part,
                       skipped + part.size() < value.size() ? "…" : "");
}

}  // namespace

void print_differences(const Upsert& upsert, Output& output) {
    const bool is_sheet = upsert.plan.is_sheet;
    if (output.wants_json()) {
        for_each_difference(upsert, [&](const Difference& difference) {
            output.line(difference_json(difference, is_sheet));
        });
        return;
    }
    Table table({is_sheet ? "ROW" : "LINE", "ENTITY", "NAME", "FIELD", "OLD", "NEW"});
    table.align_right({0});
    for_each_difference(upsert, [&](const Difference& difference) {
        const auto& [line, entity, name, field, old_value, new_value] = difference;
        table.add({std::to_string(line), entity ? to_string(entity) : "new", std::string(name),
                   field, differing_part(old_value, new_value),
                   differing_part(new_value, old_value)});
    });
    table.print(output);
}

void print_upsert_counts(const UpsertCounts& counts, bool is_dry_run, Output& output) {
    if (output.wants_json()) {
        JsonObject line;
        line.number("added", counts.added).number("changed", counts.changed);
        line.number("unchanged", counts.unchanged);
        if (counts.ttls_kept != 0) {
            line.number("ttls_kept", counts.ttls_kept);
        }
        if (counts.floats_kept != 0) {
            line.number("floats_kept", counts.floats_kept);
        }
        output.line((is_dry_run ? line.boolean("dry_run", true) : line).finish());
        return;
    }
    output.line(fmt::format("{} {}, {} {} and {} {} alone.", is_dry_run ? "Would add" : "Added",
                            entity_count(counts.added), is_dry_run ? "change" : "changed",
                            with_commas(counts.changed), is_dry_run ? "leave" : "left",
                            with_commas(counts.unchanged)));
    if (counts.ttls_kept != 0) {
        output.line(fmt::format(
            "The file gives {} more time to live than is left. An upsert never lengthens a life; "
            "ecsctl ttl does.",
            entity_count(counts.ttls_kept)));
    }
    if (counts.floats_kept != 0) {
        output.line(fmt::format(
            "Floats that the sheet has only rounded keep their digits: {}. --verbatim writes them.",
            with_commas(counts.floats_kept)));
    }
}

}  // namespace ecsd::cli
