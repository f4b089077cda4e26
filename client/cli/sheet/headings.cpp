#include "cli/sheet/headings.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "cli/sheet/cell_text.hpp"
#include "cli/terminal/wording.hpp"
#include "sheet/columns.hpp"
#include "spelling/component_path.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

std::string folded(std::string_view heading) {
    auto letters = lower_case(heading);
    for (auto at = letters.find("\u00A0"); at != std::string::npos;
         at = letters.find("\u00A0", at)) {
        letters.replace(at, 2, "  ");
    }
    std::erase_if(letters, [](char c) {
        return std::string_view(" \r\n._-").find(c) != std::string_view::npos;
    });
    return letters;
}

std::optional<ColumnRole> own_role(std::string_view heading) {
    const auto* own = std::ranges::find_if(
        own_columns, [&](auto known) { return equal_ignoring_case(known, heading); });
    if (own == own_columns.end()) {
        return std::nullopt;
    }
    return static_cast<ColumnRole>(own - own_columns.begin());
}

ColumnRole role_of_whole(const Component& component) {
    if (component.kind == ComponentKind::tag) {
        return ColumnRole::tag;
    }
    return component.kind == ComponentKind::text ? ColumnRole::text : ColumnRole::json;
}

/// Tells a column that gives what another gives too.
class Claims {
public:
    /// The earlier column, if there is one.
    std::optional<std::size_t> claim(const ColumnPlan& plan, std::size_t column) {
        const bool is_own = plan.component == nullptr;
        const auto start = is_own ? static_cast<std::size_t>(plan.role) : plan.field.offset;
        const auto end = start + (!is_own && plan.component->layout ? plan.field.size() : 1);
        auto& parts = parts_[plan.component];
        if (const auto next = parts.upper_bound(start);
            next != parts.end() && next->second.start < end) {
            return next->second.column;
        }
        parts[end] = {start, column};
        return std::nullopt;
    }

private:
    struct Part {
        std::size_t start;
        std::size_t column;
    };

    /// By their ends.
    FlatHashMap<const Component*, std::map<std::size_t, Part>> parts_;
};

}  // namespace

Headings::Headings(const Catalog& catalog)
    : catalog_(catalog), names_(own_columns.begin(), own_columns.end()) {
    for (const Component* component : catalog.all()) {
        if (!component->recipe) {
            names_.emplace_back(brief_name(*component));
            unlisted_[folded(brief_name(*component))].push_back(component);
        }
    }
}

bool Headings::knows(std::string_view cell) {
    const auto heading = trimmed(without_spaces(cell), ".");
    const auto longest = std::min(heading.size(), max_identifier_bytes);
    for (std::size_t end = 1; end <= longest; ++end) {
        const auto* component = end == heading.size() || heading[end] == '.'
                                    ? catalog_.try_find(heading.substr(0, end))
                                    : nullptr;
        if (component != nullptr && !component->recipe) {
            return true;
        }
    }
    return own_role(heading) || spellings_of(heading) != nullptr;
}

bool Headings::nearly_knows(std::string_view cell) const {
    const auto heading = without_spaces(cell);
    return !heading.empty() && !advice(heading).empty();
}

SheetOutcome Headings::plan(const Row& header, std::vector<ColumnPlan>& columns) {
    Claims claims;
    for (const Cell& cell : header.cells) {
        const auto column = columns.size();
        const auto heading = without_spaces(cell.text);
        const auto plan = resolve(heading);
        columns.push_back(plan ? *plan : ColumnPlan{});
        columns.back().heading = heading;
        if (!plan) {
            return SheetFault{header.number, column, plan.error()};
        }
        if (plan->role == ColumnRole::remarks && column == 0 && knows(heading.substr(1))) {
            return SheetFault{header.number, column,
                              failure(ErrorCode::invalid_argument,
                                      "the # could be meant for this column or for the whole row. "
                                      "Take it off, or move the column")};
        }
        const bool gives = plan->role != ColumnRole::unheaded && plan->role != ColumnRole::remarks;
        if (const auto other = gives ? claims.claim(*plan, column) : std::nullopt) {
            return SheetFault{
                header.number, column,
                failure(ErrorCode::invalid_argument, "column {} ({}) gives this already",
                        column_letters(*other), printable(columns[*other].heading))};
        }
    }
    return std::nullopt;
}

Result<ColumnPlan> Headings::resolve(std::string_view heading) {
    if (heading.empty() || heading.starts_with('#')) {
        return ColumnPlan{heading.empty() ? ColumnRole::unheaded : ColumnRole::remarks};
    }
    if (const auto role = own_role(heading)) {
        const auto own = own_columns.at(static_cast<std::size_t>(*role));
        const auto* rival = heading == own ? nullptr : catalog_.try_find(heading);
        if (rival != nullptr && !rival->recipe) {
            return failure(ErrorCode::invalid_argument,
                           R"(this could mean two things. Write "{}" for the entity's own, or )"
                           R"("{}" for the component)",
                           own, qualified_heading(*rival));
        }
        return ColumnPlan{*role};
    }
    auto exact = resolve_path(heading);
    if (exact) {
        return exact;
    }
    if (const auto* spellings = spellings_of(heading)) {
        if (spellings->size() == 1) {
            return resolve_path(spellings->front());
        }
        return failure(ErrorCode::invalid_argument, "this could be {}. Write one of those",
                       fmt::join(*spellings, " or "));
    }
    if (knows(heading) || catalog_.size() == 0 || catalog_.try_find(heading) != nullptr) {
        return exact;
    }
    const auto guess = advice(heading);
    return failure(ErrorCode::unknown_component, "there is no such component or field.{}",
                   guess.empty() ? " To leave the column out, start its heading with #" : guess);
}

Result<ColumnPlan> Headings::resolve_path(std::string_view heading) const {
    const auto named =
        split_component_path(catalog_, heading.substr(heading.starts_with('.') ? 1 : 0));
    ECSD_TRY(named);
    const Component& component = *named->component;
    if (component.recipe) {
        return failure(ErrorCode::invalid_argument,
                       R"({} is a template, not a component. Name it in a column "{}")",
                       component.name, template_column);
    }
    const bool is_sequence = component.is_variable() && !component.document;
    if (!component.layout &&
        (named->path.empty() ||
         (is_sequence && equal_ignoring_case(named->path, component.element.name)))) {
        return ColumnPlan{role_of_whole(component), &component};
    }
    const auto field = follow_path(component, named->path);
    ECSD_TRY(field);
    const bool is_scalar = !field->structure && field->length == 0;
    return ColumnPlan{is_scalar ? ColumnRole::scalar : ColumnRole::json, &component, *field};
}

const std::vector<std::string>* Headings::spellings_of(std::string_view heading) {
    const auto letters = folded(heading);
    for (std::size_t end = 1; end <= std::min(letters.size(), max_identifier_bytes); ++end) {
        auto* components = unlisted_.find(letters.substr(0, end));
        if (components == nullptr) {
            continue;
        }
        for (const Component* component : std::exchange(*components, {})) {
            for (auto& column : sheet_columns(*component)) {
                spellings_[folded(column.heading)].push_back(column.heading);
                if (component->kind == ComponentKind::text) {
                    spellings_[folded(column.heading + component->element.name)].push_back(
                        column.heading);
                }
            }
        }
    }
    return spellings_.find(letters);
}

/// ` Did you mean ...?`, or nothing.
std::string Headings::advice(std::string_view heading) const {
    for (const Component* component : catalog_.all()) {
        if (const auto index =
                component->layout ? match_name(component->layout->fields, heading) : std::nullopt) {
            return fmt::format(R"( Did you mean "{}.{}"?)", brief_name(*component),
                               component->layout->fields[*index].name);
        }
    }
    const auto whole = suggestion(heading, names_);
    return whole.empty() ? suggestion(heading.substr(0, heading.find('.')), names_) : whole;
}

}  // namespace ecsd::cli
