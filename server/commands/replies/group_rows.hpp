#pragma once

#include <cstddef>
#include <span>

#include "commands/replies/reply_writer.hpp"
#include "query/grouping.hpp"

namespace ecsd::commands {

/// Writes an Aggregate's result, in at least one part, so that even no groups have their columns.
void write_groups(ReplyWriter& reply, std::span<const query::GroupColumn> columns,
                  std::size_t count);

}  // namespace ecsd::commands
