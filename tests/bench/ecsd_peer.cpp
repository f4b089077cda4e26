#include "ecsd_peer.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <optional>
#include <vector>

#include <ecsd/client.hpp>

#include "ecsd_world.hpp"

namespace bench {

/// Position, once it has gained a field.
struct WidePosition {
    Position old;
    float w;
};

}  // namespace bench

template <>
inline constexpr std::string_view ecsd::component_name<bench::WidePosition> = "bench.Position";

namespace bench {
namespace {

using BodyRows = ecsd::Rows<Position, Velocity>;

struct BodyColumns {
    BodyColumns(const Model& model, Indexes indexes) {
        for (const auto index : indexes) {
            positions.push_back(model[index].position);
            velocities.push_back(model[index].velocity);
        }
    }

    std::vector<Position> positions;
    std::vector<Velocity> velocities;
};

class EcsdPeer final : public Peer {
public:
    EcsdPeer(std::size_t entities, Durability durability) : Peer(entities) {
        if (durability == Durability::synced) {
            flags_ = {"--data", directory_.path().string()};
        }
        daemon_.emplace(flags_);
        connect();
        client_->define({float_component("bench.Position"), float_component("bench.Velocity")})
            .value();
    }

    std::string name() const override { return "ecsd"; }
    std::string version() const override { return client_->server().version; }
    pid_t process() override { return daemon_->process().pid(); }

    void load() override { spawn_all(); }

    Seconds spawn_all() {
        std::vector<std::uint32_t> all(model().size());
        std::iota(all.begin(), all.end(), 0U);
        const BodyColumns columns(model(), all);
        return time_of([&] {
            entities_ = client_->spawn(all.size(), {columns.positions, columns.velocities}).value();
        });
    }

    std::string tune_read_all() override { return "one query"; }

    Seconds read_all() override {
        BodyRows rows;
        const auto time = time_of([&] { rows = client_->query<Position, Velocity>().value(); });
        std::vector<bool> seen(model().size());
        for (const auto [entity, position, velocity] : rows) {
            const auto index = Model::index_of(position);
            check(index < seen.size() && entity == entities_[index] &&
                  Body{position, velocity} == model()[index]);
            seen[index] = true;
        }
        check(rows.size() == seen.size() && std::ranges::count(seen, false) == 0);
        return time;
    }

    Seconds get(Indexes indexes, std::size_t per_request) override {
        const auto handles = handles_of(indexes);
        std::vector<Body> bodies(indexes.size());
        const auto time = time_of([&] {
            for (std::size_t first = 0; first < handles.size(); first += per_request) {
                get_into(std::span(handles).subspan(first, per_request), &bodies[first]);
            }
        });
        check(std::ranges::equal(bodies, indexes, {}, {},
                                 [&](std::uint32_t index) { return model()[index]; }));
        return time;
    }

    Seconds set(Indexes indexes, std::size_t per_request, std::size_t depth) override {
        const auto handles = handles_of(indexes);
        const BodyColumns columns(model(), indexes);
        const auto set_from = [&](auto& commands, std::size_t first) {
            return commands.set(std::span(handles).subspan(first, per_request),
                                {std::span(columns.positions).subspan(first, per_request),
                                 std::span(columns.velocities).subspan(first, per_request)});
        };
        if (depth == 1) {
            return time_of([&] {
                for (std::size_t first = 0; first < handles.size(); first += per_request) {
                    set_from(*client_, first).value();
                }
            });
        }
        return time_of([&] {
            std::deque<ecsd::Ticket> in_flight;
            auto batch = client_->batch();
            for (std::size_t first = 0; first < handles.size(); first += per_request) {
                set_from(batch, first);
                in_flight.push_back(batch.send());
                const bool is_last = first + per_request >= handles.size();
                for (; in_flight.size() >= (is_last ? 1 : depth); in_flight.pop_front()) {
                    in_flight.front().receive().value();
                }
            }
        });
    }

    void compact() override { client_->snapshot().value(); }

    Seconds restart() override {
        client_.reset();
        daemon_.reset();
        const auto time = time_of([&] { daemon_.emplace(flags_); });
        connect();
        return time;
    }

    Seconds replay() {
        const auto hash = client_->hash().value();
        ecsd::test::Finished finished;
        const auto time = time_of([&] {
            finished = ecsd::test::run({ECSD_PROGRAM, "replay", directory_.path(), "--since", "0"});
        });
        check(finished.status == 0 && finished.out.find(hash) != std::string::npos);
        return time;
    }

    Seconds add_field() {
        const std::vector wider{float_component("bench.Position", {"x", "y", "z", "w"})};
        const auto time = time_of([&] { client_->migrate(wider).value(); });
        std::uint32_t index = 0;
        for (const auto [entity, position, velocity] :
             client_->get<WidePosition, Velocity>(entities_).value()) {
            check(Body{position.old, velocity} == model()[index++] && position.w == 0);
        }
        check(index == model().size());
        return time;
    }

private:
    void connect() {
        client_ = ecsd::connect({.address = daemon_->address(), .name = "bench"}).value();
    }

    std::vector<ecsd::Entity> handles_of(Indexes indexes) const {
        std::vector<ecsd::Entity> handles;
        for (const auto index : indexes) {
            handles.push_back(entities_[index]);
        }
        return handles;
    }

    // The copy is timed. Keeping every reply for the check would instead time page faults that a
    // real client, which drops each reply, does not have.
    void get_into(std::span<const ecsd::Entity> handles, Body* out) {
        for (const auto [entity, position, velocity] :
             client_->get<Position, Velocity>(handles).value()) {
            *out++ = {position, velocity};
        }
    }

    ecsd::test::TemporaryDirectory directory_;
    std::vector<std::string> flags_;
    std::optional<ecsd::test::Daemon> daemon_;
    std::optional<ecsd::Client> client_;
    std::vector<ecsd::Entity> entities_;
};

}  // namespace

std::unique_ptr<Peer> start_ecsd(std::size_t entities, Durability durability) {
    return std::make_unique<EcsdPeer>(entities, durability);
}

ReplayTimes write_and_replay(std::size_t entities, std::size_t batches, std::size_t depth,
                             const Cores& cores) {
    constexpr std::size_t per_request = 1000;
    pin_to(cores.servers);
    EcsdPeer peer(entities, Durability::synced);
    pin_to(cores.client);
    auto live = time_of([&] { peer.load(); });
    const auto indexes = peer.model().pick(batches * per_request);
    peer.model().change(indexes);
    live += peer.set(indexes, per_request, depth);
    return {live, peer.replay()};
}

MigrationTimes spawn_and_migrate(std::size_t entities, const Cores& cores) {
    pin_to(cores.servers);
    EcsdPeer peer(entities, Durability::none);
    pin_to(cores.client);
    const auto spawn = peer.spawn_all();
    return {spawn, peer.add_field()};
}

}  // namespace bench
