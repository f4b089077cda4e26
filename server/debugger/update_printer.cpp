#include "debugger/update_printer.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "debugger/value_text.hpp"
#include "json/parameter_json.hpp"
#include "query/planner/needs.hpp"

namespace ecsd::debugger {
namespace {

std::vector<std::string> component_names(const Catalog& catalog,
                                         const records::ComponentList& components) {
    std::vector<std::string> names;
    for (const auto id : components) {
        names.push_back(catalog[id].name);
    }
    return names;
}

}  // namespace

bool writes_any(const records::Assignments& assignments, const std::set<ComponentId>* components) {
    return components == nullptr ||
           std::ranges::any_of(query::components_written(assignments.trees),
                               [&](ComponentId written) { return components->contains(written); });
}

void print_update_of_matches(Printer& printer, const Catalog& catalog,
                             const records::UpdateMatches& operation) {
    const auto& filter = operation.filter;
    const auto with = component_names(catalog, filter.all_of);
    const auto without = component_names(catalog, filter.none_of);
    const auto parameters = operation.assignments.parameters;
    if (printer.wants_json()) {
        auto line = printer.start("update");
        line.array("with", with, json_string)
            .array("without", without, json_string)
            .json("where", filter.condition.empty() ? "null" : json_string(filter.text))
            .number("count", operation.match_count)
            .text("assignments", operation.assignments.text);
        printer.json(parameters.empty() ? line : line.json("params", parameters_json(parameters)));
        return;
    }
    auto text = fmt::format("({} {})", operation.match_count,
                            operation.match_count == 1 ? "match" : "matches");
    text += with.empty() ? "" : fmt::format(" with={}", fmt::join(with, ","));
    text += without.empty() ? "" : fmt::format(" without={}", fmt::join(without, ","));
    text += filter.condition.empty() ? "" : " where=" + cut(json_string(filter.text));
    text += " assignments=" + cut(json_string(operation.assignments.text));
    text += parameters.empty() ? "" : " params=" + cut(parameters_json(parameters));
    printer.text("update", text);
}

}  // namespace ecsd::debugger
