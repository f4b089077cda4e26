#include <algorithm>

#include "actions.hpp"
#include "failure.hpp"
#include "references.hpp"
#include "row_writer.hpp"
#include "state_hash.hpp"
#include "targets.hpp"

namespace ecsd::commands {

Result<void> run(Context& context, const wire::Get& command) {
    const auto selection = Selection::read(context, command.selection());
    ECSD_TRY(selection);
    const auto targets = Targets::resolve(context, target_of(command, selection->required()));
    ECSD_TRY(targets);
    targets->report_skipped(context.reply);
    RowWriter rows(context.world, *selection, context.now, context.reply);
    rows.add(targets->entities());
    if (!rows.finish()) {
        context.reply.add(0);
    }
    return {};
}

Result<void> run(Context& context, const wire::Query& command) {
    if (command.limit() < -1) {
        return failure(ErrorCode::invalid_argument, "a query's limit cannot be {}",
                       command.limit());
    }
    const auto selection = Selection::read(context, command.selection());
    ECSD_TRY(selection);
    auto filter = read_filter(context, command.filter());
    ECSD_TRY(filter);
    for (const auto component : selection->required()) {
        filter->require(component);
    }

    const bool only_counts = command.selection() == nullptr;
    const auto limit = static_cast<std::uint64_t>(command.limit());
    auto to_pass = command.offset();
    std::uint64_t count = 0;
    RowWriter rows(context.world, *selection, context.now, context.reply);
    filter->for_each_run(context.work, [&](const world::Run& run) {
        const auto passed = static_cast<std::uint32_t>(std::min<std::uint64_t>(to_pass, run.count));
        const auto taken =
            static_cast<std::uint32_t>(std::min<std::uint64_t>(limit - count, run.count - passed));
        to_pass -= passed;
        count += taken;
        if (!only_counts) {
            rows.add({run.table, run.row + passed, taken});
        }
        return count < limit;
    });
    if (!rows.finish()) {
        context.reply.add(count);
    }
    return {};
}

Result<void> run(Context& context, const wire::Hash& /*command*/) {
    // Hashing reads every byte, and takes about as long for eight as a test does for a row.
    context.work.spend(context.world.memory_bytes() / 8 + context.world.catalog().size() * 100);
    const auto hash = world::state_hash(context.world);
    auto& builder = context.reply.prepare(hash.size()).builder();
    context.reply.add(0, wire::CreateDigestDirect(builder, hash.c_str()));
    return {};
}

}  // namespace ecsd::commands
