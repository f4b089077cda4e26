#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ecsd/restoration.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/wording.hpp"
#include "notation/restoration_json.hpp"
#include "spelling/entity_reference.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::cli {
namespace {

std::string handle_and_name(Entity handle, const std::string& name) {
    return to_string(handle) + (name.empty() ? "" : ' ' + in_quotes(name));
}

/// `in 7v1 in 2v1 "thief"`.
std::string whereabouts(const RestoredEntity& entity) {
    std::string text;
    for (const auto& [handle, name] : entity.holders) {
        text += (text.empty() ? "in " : " in ") + handle_and_name(handle, name);
    }
    return text.empty() ? "in nothing" : text;
}

std::string restore_details(const RestoredEntity& entity) {
    using enum RestoredEntity::Outcome;
    std::vector<std::string> parts;
    if (entity.taken_back) {
        parts.push_back("taken back, was " + whereabouts(entity));
    } else if (entity.outcome == elsewhere || entity.outcome == acquired) {
        parts.push_back("left " + whereabouts(entity));
    } else if (entity.outcome == gone) {
        parts.push_back("despawned while " + whereabouts(entity));
    }
    if (!entity.changed.empty()) {
        parts.push_back(fmt::format("sets {}", fmt::join(entity.changed, ", ")));
    }
    if (!entity.removed.empty()) {
        parts.push_back(fmt::format("removes {}", fmt::join(entity.removed, ", ")));
    }
    return fmt::format("{}", fmt::join(parts, "; "));
}

void print_restoration(const Restoration& report, Output& output) {
    using enum RestoredEntity::Outcome;
    const auto count = [&](RestoredEntity::Outcome outcome) -> std::uint64_t {
        return std::ranges::count(report.entities, outcome, &RestoredEntity::outcome);
    };
    const auto cell = [](Entity entity) { return entity ? to_string(entity) : "-"; };
    Table table({"OUTCOME", "THEN", "NOW", "NAME", "DETAILS"});
    for (const auto& entity : report.entities) {
        if (entity.outcome != unchanged) {
            table.add({std::string(to_string(entity.outcome)), cell(entity.past),
                       cell(entity.present), entity.name, restore_details(entity)});
        }
    }
    table.print(output);
    for (const auto& remark : report.remarks) {
        output.line(fmt::format("{}: {}", to_string(remark.entity), printable(remark.text)));
    }
    if (report.unlisted > 0) {
        output.line(fmt::format("({} more remarks and acquired entities are not listed)",
                                with_commas(report.unlisted)));
    }
    output.line(fmt::format(
        "{} {} to sequence {}, {}{}.", report.dry_run ? "Would restore" : "Restored",
        entity_count(count(reverted) + count(revived)), number(report.sequence),
        to_rfc_3339(report.time),
        count(unchanged) > 0 ? fmt::format("; {} unchanged", with_commas(count(unchanged))) : ""));
    if (const auto left = count(elsewhere) + count(gone); left > 0) {
        output.line(fmt::format("{} changed hands; --take-back restores {} too.",
                                entity_count(left), left == 1 ? "it" : "them"));
    }
}

}  // namespace

Result<void> run_restore(const Arguments& arguments, Output& output) {
    if (arguments.restore_at.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "restore needs --at MOMENT: a sequence number, a label, a time, or a "
                       "duration such as 1h");
    }
    const auto entity = parse_reference(arguments.operands.front());
    ECSD_TRY(entity);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const RestoreOptions options{.take_back = arguments.take_back, .dry_run = arguments.dry_run};
    const auto report = entity->name.empty()
                            ? client->restore(entity->handle, arguments.restore_at, options)
                            : client->restore(entity->name, arguments.restore_at, options);
    ECSD_TRY(report);
    if (output.wants_json()) {
        output.line(restoration_json(*report));
    } else {
        print_restoration(*report, output);
    }
    return {};
}

}  // namespace ecsd::cli
