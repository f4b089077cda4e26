#include "commands/rights/permission.hpp"

#include "access/needs.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::commands {

Result<void> check_right(const Context& context, access::Right right, std::string_view what) {
    if (context.rights.may.has(right)) {
        return {};
    }
    return access::Needs{.may = {right}}.refusal(context.rights, what);
}

Result<void> check_writable(const Context& context, const Component& component) {
    if (context.sight.writes(component.id)) {
        return {};
    }
    return failure(ErrorCode::access_denied, "the token {} may read {}, but not write it",
                   in_quotes(context.rights.token), component.name);
}

Result<void> check_trees(const Context& context, query::Nodes trees) {
    using query::Op;
    for (std::size_t place = 0; place < trees.size(); ++place) {
        const query::Node& node = trees[place];
        if (node.source == query::Source::name) {
            ECSD_TRY(check_names_right(context));
        }
        if (node.op == Op::assign || node.op == Op::add_to || node.op == Op::subtract_from) {
            // The value's tree comes last, and the field just before it.
            const query::Node& field = trees[place - 1 - trees[place - 1].size];
            ECSD_TRY(check_writable(context, context.world.catalog()[field.component]));
        }
    }
    return {};
}

}  // namespace ecsd::commands
