#pragma once

#include "commands/context.hpp"
#include "expressions/scope.hpp"
#include "expressions/syntax/passage.hpp"
#include "query/filter.hpp"
#include "records/formulas/filter_spec.hpp"

// From a command's texts and parameters to typed trees.

namespace ecsd::commands {

using expressions::Role;

/// Makes them the context's.
Result<void> read_parameters(Context& context, const wire::Command& command);

expressions::Scope scope_of(Context& context);

/// Only an update must have some text. Any other that is empty gives no trees.
Result<query::Expression> compile(Context& context, const expressions::Passage& passage,
                                  const expressions::Scope& scope);

inline Result<query::Expression> compile(Context& context, const expressions::Passage& passage) {
    return compile(context, passage, scope_of(context));
}

/// An absent filter matches everything.
Result<records::FilterSpec> read_filter_spec(Context& context, const wire::Filter* filter);
Result<query::Filter> read_filter(Context& context, const wire::Filter* filter);

}  // namespace ecsd::commands
