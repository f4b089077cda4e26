#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/migration/migrating_server.hpp"

namespace ecsd::test {

/// The components of some declarations, in the namespace `g`.
std::vector<Component> declared(const std::string& declarations);

/// A struct of one handle, named `to`, with a policy.
std::string relation(const std::string& name, const std::string& policy);

/// A base, so that it is made before the server.
struct OwnDisk {
    FakeDisk own_disk;
};

/// A server on a disk of its own, with a schema.
class Realm : private OwnDisk, public MigratingServer {
public:
    explicit Realm(const std::string& declarations, const commands::Limits& limits = {});
    /// Starts from a copy of what the other has written.
    explicit Realm(Realm& other);

    Entity make(std::vector<model::Column> columns = {}, std::int64_t ttl_us = -1);
    /// The same for every entity: a struct of handles, or a collection of them.
    model::Column to(const std::string& name, const model::Handles& targets) const;
    /// The handles in such a component. Nothing if the entity lacks it.
    std::optional<model::Handles> targets(Entity holder, const std::string& name);

    bool is_alive(Entity entity) const { return store.world().entities().contains(entity); }
    std::size_t population() const { return store.world().entities().size(); }

    /// The request must be refused, and leave no trace. Gives `code in command: message`.
    std::string refusal_of(const model::Request& request);
    /// Requires that its files give the same world again.
    void check_recovery();

    std::vector<std::string> warnings;

private:
    void keep_warnings();
};

}  // namespace ecsd::test
