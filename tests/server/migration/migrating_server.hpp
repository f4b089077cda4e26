#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/journal/test_server.hpp"

namespace ecsd::test {

/// The components of a schema's text, with their hints.
std::vector<Component> parsed(const std::string& fbs);

/// Fails the test with the message, if there is one.
void require_accepted(const std::optional<Error>& refusal);

struct Migration {
    std::vector<Component> components;
    std::vector<std::string> undefine;
    bool allow_loss = false;
    bool dry_run = false;
    /// The request's earlier and later commands.
    model::Request first;
    model::Request then;

    std::vector<Frame> encode(std::uint64_t number, bool is_retry = false) const;
};

/// What a plan says of one component, over all of its changes.
struct Planned {
    std::uint64_t entities = 0;
    std::uint64_t lossy_entities = 0;
    Entity first_lossy_entity{};
};

struct MigrationReply : model::Reply {
    std::map<std::string, Planned> plan;
};

/// A server that can be sent migrations, and whose components are named without their `g.`.
class MigratingServer : public TestServer {
public:
    using TestServer::TestServer;

    MigrationReply migrate(const Migration& migration);
    /// The request must succeed.
    model::Reply must_run(const model::Request& request);

    const Component& component(const std::string& name) const;
    model::Ref ref(const std::string& name) const;
    model::Column column(const std::string& name, const std::string& json) const;
    /// An entity's values in JSON, by component.
    std::map<std::string, std::string> values(Entity entity) const;
    /// As `values` would have it.
    std::string respelled(const std::string& name, const std::string& json) const;

    /// Validates the world. It covers descriptions, ids, values and the order of rows.
    std::string fingerprint();

private:
    /// Above those of `run`.
    std::uint64_t last_number_ = 2'000'000;
};

}  // namespace ecsd::test
