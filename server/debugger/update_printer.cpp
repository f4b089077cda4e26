#include "debugger/update_printer.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "debugger/value_text.hpp"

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
    return std::ranges::any_of(assignments.list, [&](const Assignment& assignment) {
        return components == nullptr || components->contains(assignment.target.component);
    });
}

void print_update_of_matches(Printer& printer, const Catalog& catalog,
                             const records::UpdateMatches& operation) {
    const auto& filter = operation.filter;
    const auto with = component_names(catalog, filter.all_of);
    const auto without = component_names(catalog, filter.none_of);
    if (printer.wants_json()) {
        printer.json(printer.start("update")
                         .array("with", with, json_string)
                         .array("without", without, json_string)
                         .json("where", filter.condition ? json_string(filter.text) : "null")
                         .number("count", operation.match_count)
                         .text("assignments", operation.assignments.text));
        return;
    }
    auto text = fmt::format("({} {})", operation.match_count,
                            operation.match_count == 1 ? "match" : "matches");
    text += with.empty() ? "" : fmt::format(" with={}", fmt::join(with, ","));
    text += without.empty() ? "" : fmt::format(" without={}", fmt::join(without, ","));
    text += filter.condition ? " where=" + cut(json_string(filter.text)) : "";
    printer.text("update", text + " assignments=" + cut(json_string(operation.assignments.text)));
}

}  // namespace ecsd::debugger
