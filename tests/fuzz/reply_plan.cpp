#include "fuzz/reply_plan.hpp"

#include <memory>

#include "commands/command_table.hpp"
#include "fuzz/samples.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::fuzz {
namespace {

using detail::Answer;

Answer answer_to(wire::Action action) {
    switch (action) {
        using enum wire::Action;
        case Spawn:
        case Pop:
            return Answer::kept_rows;
        case Get:
        case Query:
            return Answer::rows;
        case Define:
        case Describe:
            return Answer::descriptions;
        case Migrate:
            return Answer::migration;
        case Hash:
            return Answer::digest;
        case Stats:
            return Answer::statistics;
        case ReadLog:
            return Answer::log_lines;
        case Snapshot:
        case Mark:
        case Unmark:
        case Seek:
        case Step:
            return Answer::moment;
        case Backup:
            return Answer::files;
        case Restore:
            return Answer::restoration;
        case ReadBackup:
            return Answer::bytes;
        default:
            return Answer::count;
    }
}

/// The client would refuse to ask for a component that it does not know.
void add_column(const wire::ComponentRef* ref, detail::PlannedCommand& planned) {
    const auto& catalog = sample_world().catalog;
    if (ref != nullptr && catalog.contains(ComponentId{ref->id()})) {
        const auto component = std::make_shared<Component>(catalog[ComponentId{ref->id()}]);
        planned.columns.push_back({component, component->document != nullptr});
    }
}

void add_selection(const wire::Selection* selection, detail::PlannedCommand& planned) {
    if (selection == nullptr) {
        return;
    }
    for (const auto* ref : elements(selection->components())) {
        add_column(ref, planned);
    }
    planned.required = planned.columns.size();
    for (const auto* ref : elements(selection->optional())) {
        add_column(ref, planned);
    }
    planned.others = selection->others();
}

}  // namespace

void plan_command(const wire::Command& command, detail::RequestPlan& plan) {
    detail::Piece piece{static_cast<std::uint32_t>(plan.commands.size())};
    detail::PlannedCommand planned{.answer = answer_to(command.action_type()),
                                   .writes = commands::is_write(command),
                                   .skips = true};
    if (const auto* spawn = command.action_as_Spawn()) {
        planned.skips = false;
        piece.targets = spawn->count();
    } else if (const auto* get = command.action_as_Get()) {
        add_selection(get->selection(), planned);
        if (const auto* list = get->target_as_HandleList()) {
            piece.targets = view(list->handles()).size();
        }
    } else if (const auto* query = command.action_as_Query()) {
        add_selection(query->selection(), planned);
        planned.answer = query->explain()                ? Answer::explanation
                         : query->selection() != nullptr ? Answer::rows
                                                         : Answer::count;
    } else if (const auto* aggregate = command.action_as_Aggregate()) {
        planned.answer = aggregate->explain() ? Answer::explanation : Answer::groups;
    } else if (const auto* pop = command.action_as_Pop()) {
        add_column(pop->component(), planned);
        planned.required = planned.columns.size();
    }
    plan.repeat = planned.writes ? detail::Repeat::by_receipt : plan.repeat;
    plan.commands.push_back(std::move(planned));
    plan.pieces.push_back(piece);
}

detail::WatchPlan plan_watch(const wire::Watch& watch) {
    detail::PlannedCommand planned;
    add_selection(watch.selection(), planned);
    return {.typed = watch.id() % 2 == 1 ? std::optional{planned.columns} : std::nullopt,
            .required = planned.required,
            .names = true,
            .ttls = true,
            .last_values = watch.last_values()};
}

}  // namespace ecsd::fuzz
