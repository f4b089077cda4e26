#pragma once

#include <ecsd/restoration.hpp>

#include "commands/replies/reply_writer.hpp"
#include "records/bytes.hpp"

// A restore's report in a reply, and as it is kept for a retry.

namespace ecsd::commands {

/// Adds its part.
void write_report(ReplyWriter& reply, const Restoration& report);

void store_report(records::ByteWriter& out, const Restoration& report);
/// Bytes that cannot be read leave `in` failed.
Restoration load_report(records::ByteReader& in);

}  // namespace ecsd::commands
