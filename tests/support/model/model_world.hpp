#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "support/model/model_reply.hpp"
#include "support/model/model_request.hpp"

namespace ecsd::model {

using EntitiesByName = std::map<std::string, Entity>;

/// What a world should hold, in plain maps. Copy it to remember a moment.
struct World {
    /// By id. One that a migration has retired has no name, and revision 0.
    std::vector<Component> components;
    std::map<Entity, Row> entities;
    EntitiesByName names;
    /// Every entity that has been despawned.
    std::set<Entity> gone;
    std::uint64_t sequence = 0;
    /// World time in microseconds, if it is known.
    std::optional<std::int64_t> now_us;
    /// If not, only `expire` takes away what is due.
    bool expires_by_itself = true;
    /// Where the last change took handles out of relations: the components and their holders.
    std::set<std::pair<std::uint32_t, Entity>> unlinked;

    /// By its full or short name, or null.
    const Component* component(const std::string& name) const;
};

/// Despawns the due entities that are free to go, as one change, and gives them. Their dependents
/// go too.
Handles expire(World& world);

/// Runs a request, all or nothing, and gives the reply that a server should, limits aside.
/// What is due expires first.
///
/// `spawned` has a handle for each entity that the request spawns. Errors have no message, and
/// hashes are empty. A query's rows are all its matches, whatever its offset and limit. A refusal
/// that is judged after the last command has the number of commands as its own.
///
/// An update that leaves every value as it was may take a sequence number, or not. Here it does,
/// unless that would pass `last_sequence`.
Reply predict(World& world, const Request& request, std::span<const Entity> spawned,
              std::uint64_t last_sequence = UINT64_MAX);

/// Says how a server's reply differs from the prediction. Empty if it does not.
std::string compare_replies(const Request& request, Reply wanted, const Reply& reply);

/// Runs a request with the handles that a server's reply issued, and says how that reply differs
/// from the prediction. Empty if it does not.
std::string check_reply(World& world, const Request& request, const Reply& reply);

}  // namespace ecsd::model
