#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <ecsd/result.hpp>
#include <ecsd/small_list.hpp>

#include "commands/context.hpp"
#include "commands/rules/relations.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::commands {

/// Refuses a request that would leave a rule broken. It looks only at what the request changed.
/// Bounds are judged after each command. Keys and relations are judged after the last, so that two
/// entities can swap keys, and a field can point at a later spawn.
class Judge {
public:
    Judge(Context& context, world::Transaction& transaction) noexcept
        : context_(context), transaction_(transaction), changes_(transaction.ruled_changes()) {}

    Result<void> end_command(std::uint32_t command) {
        return changes_.all().size() > commands_.size() ? judge_bounds(command) : Result<void>{};
    }

    /// A refusal sets `command` to the one at fault, if that is known.
    Result<void> end_request(std::optional<std::uint32_t>& command) {
        return transaction_.changed() && !context_.world.catalog().ruled().empty()
                   ? judge_keys_and_relations(command)
                   : Result<void>{};
    }

private:
    using Change = world::RuledChanges::Change;

    std::span<const Rule> rules_written_by(const Change& change) const;

    Result<void> judge_bounds(std::uint32_t command);
    Result<void> judge_keys_and_relations(std::optional<std::uint32_t>& command);
    Result<void> judge_bound(const Change& change, const Rule& rule) const;
    Result<void> judge_key(const Change& change, const Rule& rule) const;
    Result<void> judge_targets(const Change& change, const Relation& relation) const;
    Result<void> judge_linked(std::optional<std::uint32_t>& command) const;
    Result<void> judge_despawned() const;

    Error duplicate(const Change& change, const world::OrderedIndex& index, std::uint32_t slot,
                    world::Ranks sharers) const;
    Error dangling(const Relation& relation, std::uint32_t slot, Entity target) const;
    Error discreetly(ComponentId component, Error refusal) const;
    std::string label_of(std::uint32_t slot) const;

    Context& context_;
    world::Transaction& transaction_;
    const world::RuledChanges& changes_;
    /// The one that made each change.
    SmallList<std::uint32_t, 8> commands_;
};

}  // namespace ecsd::commands
