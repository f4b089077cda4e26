#pragma once

#include <cstddef>

#include "query/vocabulary.hpp"
#include "records/bytes.hpp"

// Typed trees as bytes; docs/reference/formats.md gives the encoding.

namespace ecsd::records {

/// A record keeps no longer list than this. The values that changed are then likely to be less.
inline constexpr std::size_t max_stored_list = 1024;

/// Whether a record may hold it. Replaying it then needs only the entity's own components.
bool can_be_stored(query::Nodes nodes);

void write_expression(ByteWriter& out, query::Nodes nodes);

/// Gives whole trees, or fails `in`. They are still to be checked against a catalog.
query::Expression read_expression(ByteReader& in);

/// Moves `in` as `read_expression` would, and allocates nothing.
void skip_expression(ByteReader& in);

/// Adds a node that was read. It fails `in` unless the trees so far can be its operands, and stay
/// few enough. `trees` counts them.
void append_read(ByteReader& in, query::Expression& expression, std::size_t& trees,
                 query::Node node);

}  // namespace ecsd::records
