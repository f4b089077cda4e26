#include <algorithm>
#include <string_view>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/formulas.hpp"
#include "commands/replies/explanation.hpp"
#include "commands/replies/group_rows.hpp"
#include "query/grouping.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::commands {
namespace {

/// Clients key the columns by their names.
Result<void> check_column_names(query::Nodes keys, query::Nodes aggregates) {
    std::vector<std::string_view> names;
    for (const query::Nodes terms : {keys, aggregates}) {
        for (const query::Nodes term : expressions::trees_of(terms)) {
            const std::string_view name = term.back().get<Field>().name;
            if (std::ranges::count(names, name) > 0) {
                return failure(ErrorCode::invalid_expression,
                               R"(two columns are named {}; rename one with "as")",
                               in_quotes(name));
            }
            names.push_back(name);
        }
    }
    if (names.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "there is nothing to compute; give an aggregate, such as count()");
    }
    return {};
}

}  // namespace

Result<void> run(Context& context, const wire::Aggregate& command) {
    const auto filter = read_filter(context, command.filter());
    ECSD_TRY(filter);
    const auto keys = compile(context, {Role::groups, view(command.by())});
    ECSD_TRY(keys);
    const auto aggregates = compile(context, {Role::aggregates, view(command.aggregates())});
    ECSD_TRY(aggregates);
    ECSD_TRY(check_column_names(*keys, *aggregates));

    query::Grouping grouping(context.setting(), *keys, *aggregates, context.limits.groups);
    const auto scan = filter->for_each_batch(context.work, [&](const query::Batch& batch) {
        grouping.add(batch);
        return true;
    });
    const auto columns = grouping.finish();
    ECSD_TRY(columns);
    write_groups(context.reply, *columns, grouping.size());
    if (command.explain()) {
        write_explanation(context, *filter, command.filter(), scan,
                          keys->empty() ? "aggregate all matches as one group"
                                        : fmt::format("aggregate {} groups by {}", grouping.size(),
                                                      printable(view(command.by()))));
    }
    return {};
}

}  // namespace ecsd::commands
