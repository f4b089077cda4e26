#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"

namespace ecsd::commands {
namespace {

/// Says which part of a filter an entity fails.
Error mismatch(Context& context, const wire::Filter& filter, Entity entity) {
    const auto& world = context.world;
    const auto label = entity_label(world, entity);
    for (const bool wanted : {true, false}) {
        for (const auto* ref : elements(wanted ? filter.all_of() : filter.none_of())) {
            if (const ComponentId component{ref->id()};
                world.has(entity.slot, component) != wanted) {
                return failure(ErrorCode::expectation_failed, "expected {} {} have {}", label,
                               wanted ? "to" : "not to", world.catalog()[component].name);
            }
        }
    }
    return failure(ErrorCode::expectation_failed, "expected {} to match {}, but it does not", label,
                   in_quotes(view(filter.condition())));
}

std::string bounds(std::uint64_t least, std::int64_t most) {
    if (most < 0) {
        return fmt::format("at least {}", least);
    }
    return std::cmp_equal(least, most) ? fmt::format("exactly {}", least)
                                       : fmt::format("from {} to {}", least, most);
}

}  // namespace

Result<void> run(Context& context, const wire::Expect& command) {
    const auto filter = read_filter(context, command.filter());
    ECSD_TRY(filter);
    const auto targets = Targets::resolve(context, {command.target_type(), command.target()});
    ECSD_TRY(targets);
    world::RowMarks marks;
    for (auto rest = targets->entities(); command.filter() != nullptr && !rest.empty();) {
        const auto run = context.world.first_run(rest);
        filter->test(run, context.work, marks);
        const auto matching =
            std::find(marks.begin(), marks.begin() + run.count, 0) - marks.begin();
        if (std::cmp_less(matching, run.count)) {
            return mismatch(context, *command.filter(), rest[matching]);
        }
        rest = rest.subspan(run.count);
    }
    context.reply.add(targets->entities().size());
    return {};
}

Result<void> run(Context& context, const wire::ExpectCount& command) {
    const auto most = static_cast<std::uint64_t>(command.at_most());
    if (command.at_most() < -1 || command.at_least() > most) {
        return failure(ErrorCode::invalid_argument, "no count is at least {} and at most {}",
                       command.at_least(), command.at_most());
    }
    const auto filter = read_filter(context, command.filter());
    ECSD_TRY(filter);
    std::uint64_t count = 0;
    filter->for_each_run(context.work, [&](const world::Run& run) {
        count += run.count;
        return true;
    });
    if (count < command.at_least() || count > most) {
        return failure(ErrorCode::expectation_failed, "expected {} to match, but found {}",
                       bounds(command.at_least(), command.at_most()), count);
    }
    context.reply.add(count);
    return {};
}

}  // namespace ecsd::commands
