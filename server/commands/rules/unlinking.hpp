#pragma once

#include <functional>
#include <span>

#include "commands/rules/relations.hpp"
#include "records/recorded_transaction.hpp"
#include "world/budget.hpp"

namespace ecsd::commands {

/// Makes live holders let go of the targets that are `lost`, and leaves them their component. A
/// field gets null. A collection loses those elements or, with the policy `clear`, gets nulls.
void unlink(records::RecordedTransaction& transaction, const Relation& relation,
            std::span<const Entity> holders, records::Causes causes, world::Budget& work,
            const std::function<bool(Entity)>& is_lost);

}  // namespace ecsd::commands
