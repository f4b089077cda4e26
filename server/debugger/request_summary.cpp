#include "debugger/request_summary.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "debugger/change_record.hpp"
#include "debugger/command_printer.hpp"
#include "debugger/definition_printer.hpp"
#include "debugger/excerpt.hpp"

namespace ecsd::debugger {
namespace {

std::string within_line_limit(std::string_view line) {
    if (line.size() <= most_summary_line_bytes) {
        return std::string(line);
    }
    constexpr std::string_view ellipsis = "...";
    return std::string(start_of(line, most_summary_line_bytes - ellipsis.size())).append(ellipsis);
}

void summarise_redefinition(Printer& printer, const world::Redefinition& change,
                            std::span<const Component> earlier) {
    const auto from = std::ranges::find(earlier, change.from, &Component::id);
    if (from != earlier.end() && change.to) {
        print_redefinition(printer, *from, *change.to);
    } else if (from != earlier.end()) {
        print_definition(printer, "undefine", *from);
    } else if (change.to) {
        print_definition(printer, "redefine", *change.to);
    } else {
        printer.text("undefine", "a component, which `ecsd journal` names");
    }
}

void summarise_operation(Printer& printer, world::WorldTime now,
                         const records::Operation& operation, const replay::Player& player) {
    const Catalog& catalog = player.world().catalog();
    std::visit(
        Overloaded{[&](const records::Define& define) {
                       print_definition(printer, "define", define.definition);
                   },
                   [&](const records::Redefine& redefine) {
                       for (const auto& change : redefine.changes) {
                           summarise_redefinition(printer, change, player.earlier_components());
                       }
                   },
                   [&](const auto& command) {
                       if (records::check_operation(operation, catalog)) {
                           CommandPrinter(printer, catalog, now).print(command);
                       } else {
                           printer.text("change", "a component that this request then migrates");
                       }
                   }},
        operation);
}

}  // namespace

std::vector<std::string> summarise_request(const journal::Record& change,
                                           const replay::Player& player) {
    std::vector<std::string> lines;
    bool is_cut = false;
    Printer printer([&](std::string_view line) {
        is_cut = lines.size() == most_summary_lines;
        if (!is_cut) {
            lines.push_back(within_line_limit(line));
        }
    });
    std::size_t left_out = 0;
    const auto read = ChangeReader{}.for_each(change, [&](const auto& operation) {
        if (!is_cut) {
            summarise_operation(printer, change.world_time, operation, player);
        }
        left_out += is_cut ? 1 : 0;
        return Result<void>{};
    });
    if (!read) {
        lines.push_back(within_line_limit(printable(read.error().message)));
    } else if (is_cut) {
        lines.push_back(fmt::format("... and {} more, which `ecsd journal` lists", left_out));
    }
    return lines;
}

}  // namespace ecsd::debugger
