#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

#include "bench/harness/machine.hpp"
#include "bench/peers/peer.hpp"
#include "bench/workloads/bodies.hpp"
#include "support/daemon/daemon.hpp"

namespace bench {

/// A struct of floats.
ecsd::Component float_component(const std::string& name,
                                const std::vector<std::string>& fields = {"x", "y", "z"});

/// An `ecsd` on the servers' core that knows Position, Velocity and the tag Static, and a client.
class EcsdWorld {
public:
    explicit EcsdWorld(const Cores& cores, Durability durability = Durability::none,
                       const ecsd::Attributes& of_position = {},
                       std::vector<std::string> flags = {});

    ecsd::Client& client() { return *client_; }
    /// Another client.
    ecsd::Client connect() const;

    const std::string& address() const { return daemon_->address(); }
    /// Of the next `--listen` among the flags.
    std::string next_address() { return daemon_->next_address(); }
    pid_t process() { return daemon_->process().pid(); }
    std::string data_directory() const { return directory_.path().string(); }

    /// Fills the empty world with one request for each table. Tags tell the tables apart.
    Seconds spawn(std::span<const Position> positions, std::span<const Velocity> velocities,
                  std::size_t tables = 1);

    /// In the order of spawning.
    const std::vector<ecsd::Entity>& entities() const { return entities_; }
    /// Throws if it is not among `entities`.
    std::uint32_t index_of(ecsd::Entity entity) const;
    std::vector<std::uint32_t> indexes_of(const ecsd::RawRows& rows) const;

    /// Throws unless the rows are all the entities, once each, with the values of
    /// `expected[index]`.
    template <class Expected>
    void check(const ecsd::Rows<Position, Velocity>& rows, const Expected& expected) const {
        std::vector<bool> seen(entities_.size());
        for (const auto [entity, position, velocity] : rows) {
            const auto index = index_of(entity);
            check_answer(!seen[index] && Body{position, velocity} == expected[index], "ecsd");
            seen[index] = true;
        }
        check_answer(rows.size() == entities_.size(), "ecsd");
    }

    void check(const Bodies& expected) {
        check(client_->query<Position, Velocity>().value(), expected);
    }

    /// As in `Peer`.
    Seconds restart();

private:
    Seconds start();

    Cores cores_;
    ecsd::test::TemporaryDirectory directory_;
    std::vector<std::string> flags_;
    std::optional<ecsd::test::Daemon> daemon_;
    std::optional<ecsd::Client> client_;
    std::vector<ecsd::Entity> entities_;
    std::vector<std::uint32_t> index_by_slot_;
};

}  // namespace bench
