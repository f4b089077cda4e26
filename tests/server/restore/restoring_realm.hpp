#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/restoration.hpp>

#include "commands/restore/restorer.hpp"
#include "server/rules/realm.hpp"

namespace ecsd::test {

/// A Restore, as a client sends it.
struct Wish {
    Entity entity;
    std::uint64_t at = 0;
    bool take_back = false;
    bool dry_run = false;
    std::string name{};
};

/// Restores as a session does, but reads the past in this process.
class RestoringRealm : public Realm {
public:
    using Realm::Realm;
    /// Starts from a copy of what the other has written.
    explicit RestoringRealm(RestoringRealm& other) : Realm(other) {}

    /// The first step, through the bytes that a reader would send.
    Result<commands::PastFamily> read_past(const Wish& wish);
    /// The second. A refusal or a dry run must leave no trace.
    Result<Restoration> apply(const Wish& wish, const commands::PastFamily& family);

    Result<Restoration> try_restore(const Wish& wish);
    /// It must succeed.
    Restoration restore(const Wish& wish);
    /// Sends one that was applied again, as after a lost reply.
    Restoration retry(const Wish& wish, std::uint64_t number);

    void move(Entity entity, Entity holder) {
        must_run({model::Set{model::Handles{entity}, {to("Inside", {holder})}}});
    }
    void kill(Entity entity) { must_run({model::Despawn{model::Handles{entity}}}); }
    void set(Entity entity, const std::string& name, const std::string& json) {
        must_run({model::Set{model::Handles{entity}, {column(name, json)}}});
    }
    void rename(Entity entity, const std::string& name) {
        must_run({model::Rename{model::Handles{entity}, {name}}});
    }
    Entity make_in(Entity holder) { return make({to("Inside", {holder})}); }
    Entity holder_of(Entity entity) { return targets(entity, "Inside").value().at(0); }

    /// Above those of its bases.
    std::uint64_t last_restore = 3'000'000;

private:
    commands::Restorer restorer_{store};
};

/// Such as `revived elsewhere`, in the report's order.
std::string outcomes(const Restoration& report);
/// Such as `dead_link 2v1 g.Target 5v1; `.
std::string remarks(const Restoration& report);

}  // namespace ecsd::test
