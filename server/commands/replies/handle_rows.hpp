#pragma once

#include <cstddef>
#include <span>

#include <ecsd/entity.hpp>

#include "commands/replies/reply_writer.hpp"

// Rows that are not read from the world.

namespace ecsd::commands {

/// Writes handles alone, as a Spawn's result.
void write_handles(ReplyWriter& reply, std::span<const Entity> entities);

/// Writes a Pop's result. Each entity has as many of the bytes as the others.
void write_popped(ReplyWriter& reply, wire::ComponentRef component,
                  std::span<const Entity> entities, std::span<const std::byte> elements);

}  // namespace ecsd::commands
