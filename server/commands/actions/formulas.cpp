#include "commands/actions/formulas.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "commands/actions/references.hpp"
#include "commands/rights/permission.hpp"
#include "types/parameters.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::commands {
namespace {

/// Parsing a byte costs far more than copying one. A text that has been kept is charged the same,
/// so that no answer depends on what came before.
constexpr std::size_t work_per_parsed_byte = 100;

}  // namespace

Result<void> read_parameters(Context& context, const wire::Command& command) {
    context.parameters.clear();
    for (const auto* table : elements(command.parameters())) {
        if (context.parameters.size() > max_parameters) {
            break;
        }
        context.decoded_bytes.spend(sizeof(Parameter) + view(table->name()).size() +
                                    view(table->data()).size() + view(table->as_typed()).size() +
                                    elements(table->offsets()).size() * sizeof(std::uint32_t));
        context.parameters.push_back(decode_parameter(*table));
    }
    context.work.spend(context.parameters.size() * context.parameters.size());
    return check_parameters(context.parameters);
}

expressions::Scope scope_of(Context& context) {
    return {context.sight.catalog(),
            [&context](std::string_view name) { return find_named(context, name); },
            context.parameters,
            context.planned,
            context.limits.nesting_limit(),
            [&context](std::size_t bytes) { context.work.spend(bytes); }};
}

Result<query::Expression> compile(Context& context, const expressions::Passage& passage,
                                  const expressions::Scope& scope) {
    if (passage.text.empty() && !passage.is_update()) {
        return query::Expression{};
    }
    context.decoded_bytes.spend(passage.text.size());
    context.work.spend(std::min(passage.text.size(), max_expression_bytes) * work_per_parsed_byte);
    auto trees = context.compiler.compile(passage, scope);
    if (trees) {
        ECSD_TRY(check_trees(context, *trees));
    }
    return trees;
}

Result<records::FilterSpec> read_filter_spec(Context& context, const wire::Filter* filter) {
    if (filter == nullptr) {
        return records::FilterSpec{};
    }
    auto all_of = find_components(context, filter->all_of(), Use::read);
    ECSD_TRY(all_of);
    auto none_of = find_components(context, filter->none_of(), Use::read);
    ECSD_TRY(none_of);
    const auto text = view(filter->condition());
    auto condition = compile(context, {Role::condition, text});
    ECSD_TRY(condition);
    return records::FilterSpec{std::move(*all_of), std::move(*none_of), std::move(*condition),
                               text};
}

Result<query::Filter> read_filter(Context& context, const wire::Filter* filter) {
    auto spec = read_filter_spec(context, filter);
    ECSD_TRY(spec);
    auto made = std::move(*spec).in(context.world, context.now);
    if (context.sight.hides_components()) {
        made.hide_row_order();
    }
    return made;
}

}  // namespace ecsd::commands
