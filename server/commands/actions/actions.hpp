#pragma once

#include "commands/context.hpp"

// One function for each command about the world. Each adds at least one part to the reply.

namespace ecsd::commands {

// definitions.cpp
Result<void> run(Context& context, const wire::Define& command);
Result<void> run(Context& context, const wire::Migrate& command);
Result<void> run(Context& context, const wire::Describe& command);
/// The first part carries the whole count.
void write_descriptions(ReplyWriter& reply, std::span<const Component* const> components,
                        std::uint64_t count);

// changes.cpp
Result<void> run(Context& context, const wire::Spawn& command);
Result<void> run(Context& context, const wire::Despawn& command);
Result<void> run(Context& context, const wire::Set& command);
Result<void> run(Context& context, const wire::Remove& command);
Result<void> run(Context& context, const wire::Rename& command);
Result<void> run(Context& context, const wire::SetTtl& command);

// edits.cpp
Result<void> run(Context& context, const wire::Push& command);
Result<void> run(Context& context, const wire::Pop& command);
Result<void> run(Context& context, const wire::Trim& command);
Result<void> run(Context& context, const wire::SetAt& command);
Result<void> run(Context& context, const wire::Insert& command);
Result<void> run(Context& context, const wire::EraseAt& command);
Result<void> run(Context& context, const wire::EraseValue& command);

// update.cpp
Result<void> run(Context& context, const wire::Update& command);

// reads.cpp
Result<void> run(Context& context, const wire::Get& command);
Result<void> run(Context& context, const wire::Query& command);
Result<void> run(Context& context, const wire::Hash& command);

// aggregate.cpp
Result<void> run(Context& context, const wire::Aggregate& command);

// expectations.cpp
Result<void> run(Context& context, const wire::Expect& command);
Result<void> run(Context& context, const wire::ExpectCount& command);

// restore/restore.cpp
Result<void> run(Context& context, const wire::Restore& command);

}  // namespace ecsd::commands
