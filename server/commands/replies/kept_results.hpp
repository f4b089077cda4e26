#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "commands/replies/reply_writer.hpp"
#include "commands/rights/sight.hpp"
#include "records/bytes.hpp"

namespace ecsd::commands {

/// Stores what a reply says about the commands in `kept`, which ascend: their counts, and the
/// handles that they spawned, the targets that they skipped, the elements that they popped, the
/// components that they defined and a restore's report.
void write_results(records::ByteWriter& out, const Frames& reply,
                   std::span<const std::uint32_t> kept);

/// Puts those into a reply again, unless the token may no longer read them.
Result<void> recall_results(std::span<const std::byte> results, const Sight& sight,
                            ReplyWriter& reply);

}  // namespace ecsd::commands
