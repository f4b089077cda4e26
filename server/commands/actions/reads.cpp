#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/formulas.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"
#include "commands/replies/explanation.hpp"
#include "commands/replies/long_reply.hpp"
#include "commands/replies/row_writer.hpp"
#include "commands/rules/cascade.hpp"
#include "query/first_in_order.hpp"
#include "query/search.hpp"
#include "wire/wire_view.hpp"
#include "world/state_hash.hpp"

namespace ecsd::commands {
namespace {

/// Takes a query's matches, and either writes them or leaves them for a `LongReply`.
class QueryRows {
public:
    QueryRows(Context& context, const Selection& selection, bool ends_reply)
        : context_(context),
          selection_(selection),
          writer_(context.world, selection, context.now, context.reply),
          holds_back_(ends_reply && context.long_rows != nullptr &&
                      writer_.fixed_rows_per_part() > 0),
          held_(context.world.memory()) {}

    void add(const world::Run& run) {
        if (held_.size() == LongReply::most_runs) {
            write_held();
        }
        if (!holds_back_) {
            writer_.add(run);
        } else if (run.count > 0) {
            held_.push_back(run);
            held_rows_ += run.count;
        }
    }

    /// False if there were no rows.
    bool finish(std::size_t count) {
        const auto per_frame = writer_.fixed_rows_per_part();
        if (!holds_back_ || count < LongReply::least_frames * per_frame ||
            !context_.patience.lets_run_unwatched(writer_.fixed_bytes(count) *
                                                  Patience::byte_weight)) {
            write_held();
            return writer_.finish();
        }
        LongRows& rows = *context_.long_rows;
        rows.selection = selection_;
        for (; count > 0; count -= std::min(count, per_frame)) {
            rows.room.push_back(
                context_.reply.set_aside(writer_.fixed_bytes(std::min(count, per_frame))));
        }
        rows.runs.assign(held_.begin(), held_.end());
        rows.now = context_.now;
        rows.per_frame = per_frame;
        return true;
    }

private:
    void write_held() {
        writer_.add(held_, std::exchange(held_rows_, 0));
        held_.clear();
        holds_back_ = false;
    }

    Context& context_;
    const Selection& selection_;
    RowWriter writer_;
    bool holds_back_;
    std::pmr::vector<world::Run> held_;
    std::size_t held_rows_ = 0;
};

/// Whether it asks for all that every entity has. Filler can make that far larger than the world.
bool is_export(const wire::Query& command) {
    const auto* filter = command.filter();
    const auto* selection = command.selection();
    return selection != nullptr && selection->others() && view(command.order_by()).empty() &&
           elements(selection->components()).size() + elements(selection->optional()).size() == 0 &&
           (filter == nullptr ||
            (elements(filter->all_of()).size() + elements(filter->none_of()).size() == 0 &&
             view(filter->condition()).empty()));
}

/// In the order in which the world holds them.
query::Scan read_as_stored(Context& context, const wire::Query& command,
                           const query::Filter& filter, const Selection& selection) {
    const auto limit = static_cast<std::uint64_t>(command.limit());
    auto to_pass = command.offset();
    std::uint64_t count = 0;
    QueryRows rows(context, selection, !command.explain());
    const auto scan = filter.for_each_run(context.work, [&](const world::Run& run) {
        const auto passed = static_cast<std::uint32_t>(std::min<std::uint64_t>(to_pass, run.count));
        const auto taken =
            static_cast<std::uint32_t>(std::min<std::uint64_t>(limit - count, run.count - passed));
        to_pass -= passed;
        count += taken;
        rows.add({run.table, run.row + passed, taken});
        return count < limit;
    });
    if (!rows.finish(count)) {
        context.reply.add(0);
    }
    return scan;
}

/// The offset and the limit together, or more than any world has.
std::uint64_t end_of_page(const wire::Query& command) {
    const auto limit = static_cast<std::uint64_t>(command.limit());
    return limit + std::min(command.offset(), UINT64_MAX - limit);
}

query::Scan read_in_order(Context& context, const wire::Query& command, const query::Filter& filter,
                          const Selection& selection, query::Nodes order) {
    query::Search search(filter, context.work);
    const auto entities =
        query::first_in_order(search, order, command.offset(), end_of_page(command));
    RowWriter rows(context.world, selection, context.now, context.reply);
    rows.add(entities);
    if (!rows.finish()) {
        context.reply.add(0);
    }
    return search.scan();
}

query::Scan count_matches(Context& context, const wire::Query& command,
                          const query::Filter& filter) {
    query::Search search(filter, context.work);
    const auto found = search.count(end_of_page(command));
    context.reply.add(found - std::min(found, command.offset()));
    return search.scan();
}

std::string last_step(const wire::Query& command) {
    const auto order = printable(view(command.order_by()));
    const bool is_sorted = !order.empty() && command.selection() != nullptr;
    if (command.limit() < 0) {
        return is_sorted ? "sort all matches by " + order : "take all matches";
    }
    return is_sorted ? fmt::format("keep the first {} by {}", end_of_page(command), order)
                     : fmt::format("stop after {} matches", end_of_page(command));
}

Result<void> run_query(Context& context, const wire::Query& command) {
    if (command.limit() < -1) {
        return failure(ErrorCode::invalid_argument, "a query's limit cannot be {}",
                       command.limit());
    }
    auto selection = Selection::read(context, command.selection());
    ECSD_TRY(selection);
    selection->handle_runs = command.handle_runs();
    auto filter = read_filter(context, command.filter());
    ECSD_TRY(filter);
    const auto order = compile(context, {Role::order, view(command.order_by())});
    ECSD_TRY(order);
    for (const auto component : selection->required()) {
        filter->require(component);
    }

    const auto scan = command.selection() == nullptr ? count_matches(context, command, *filter)
                      : order->empty()
                          ? read_as_stored(context, command, *filter, *selection)
                          : read_in_order(context, command, *filter, *selection, *order);
    if (command.explain()) {
        write_explanation(context, *filter, command.filter(), scan, last_step(command));
    }
    return {};
}

}  // namespace

Result<void> run(Context& context, const wire::Get& command) {
    const auto selection = Selection::read(context, command.selection());
    ECSD_TRY(selection);
    if (command.dependents() && !selection->required().empty()) {
        return failure(ErrorCode::invalid_argument,
                       "dependents may lack any component, so select them as optional");
    }
    const auto targets = Targets::resolve(context, target_of(command, selection->required()));
    ECSD_TRY(targets);
    targets->report_skipped(context.reply);
    RowWriter rows(context.world, *selection, context.now, context.reply);
    const auto family = command.dependents()
                            ? with_dependents(context.world, targets->entities(), context.work,
                                              context.sight.readable())
                            : std::vector<Entity>{};
    rows.add(command.dependents() ? family : targets->entities());
    if (!rows.finish()) {
        context.reply.add(0);
    }
    return {};
}

Result<void> run(Context& context, const wire::Query& command) {
    const auto query = [&] { return run_query(context, command); };
    return is_export(command) ? context.patience.excuse_once(query) : query();
}

Result<void> run(Context& context, const wire::Hash& /*command*/) {
    // In the time that a test takes for a row.
    constexpr std::size_t bytes_per_row = 8;
    constexpr std::size_t rows_per_definition = 100;
    context.work.spend(context.world.memory_bytes() / bytes_per_row +
                       context.world.catalog().size() * rows_per_definition);
    const auto hash = world::state_hash(context.world);
    auto& builder = context.reply.prepare(hash.size()).builder();
    context.reply.add(0, wire::CreateDigestDirect(builder, hash.c_str()));
    return {};
}

}  // namespace ecsd::commands
