#include "bench/ecsd_drivers/ecsd_peer.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace bench {
namespace {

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

}  // namespace

template <class Command, class Take>
Seconds EcsdPeer::exchange(std::size_t entities, const Pace& pace, const Command& command,
                           const Take& take) {
    const auto count_from = [&](std::size_t first) {
        return std::min(pace.per_request, entities - first);
    };
    const auto most_in_flight = pace.depth * pace.connections;
    if (most_in_flight == 1) {
        return time_of([&] {
            for (std::size_t first = 0; first < entities; first += pace.per_request) {
                take(command(world_.client(), first, count_from(first)).value(), first);
            }
        });
    }
    std::vector<ecsd::Batch> batches;
    for (std::size_t i = 0; i < pace.connections; ++i) {
        if (i == more_clients_.size()) {
            more_clients_.push_back(world_.connect());
        }
        batches.push_back(more_clients_[i].batch());
    }
    return time_of([&] {
        std::deque<std::pair<decltype(command(batches[0], 0, 0)), ecsd::Ticket>> in_flight;
        std::size_t answered = 0;
        for (std::size_t first = 0, turn = 0; first < entities; first += pace.per_request) {
            auto& batch = batches[turn++ % batches.size()];
            const auto promised = command(batch, first, count_from(first));
            in_flight.emplace_back(promised, batch.send());
            const bool is_last = first + pace.per_request >= entities;
            for (; in_flight.size() >= (is_last ? 1 : most_in_flight); in_flight.pop_front()) {
                auto& [oldest, ticket] = in_flight.front();
                take(ticket.receive().value()[oldest], answered++ * pace.per_request);
            }
        }
    });
}

Seconds EcsdPeer::spawn_all() {
    const BodyColumns columns(model(), consecutive(0, model().size()));
    return world_.spawn(columns.positions, columns.velocities, tables_);
}

Seconds EcsdPeer::read_all() {
    ecsd::Rows<Position, Velocity> rows;
    const auto time = time_of([&] { rows = world_.client().query<Position, Velocity>().value(); });
    world_.check(rows, model());
    return time;
}

// The copy is timed. Keeping every reply for the check would instead time page faults that a real
// client, which drops each reply, does not have.
Seconds EcsdPeer::get(Indexes indexes, const Pace& pace) {
    const auto handles = handles_of(indexes);
    std::vector<Position> positions(indexes.size());
    std::vector<Velocity> velocities(indexes.size());
    const auto time = exchange(
        indexes.size(), pace,
        [&](auto& commands, std::size_t first, std::size_t count) {
            return commands.template get<Position, Velocity>(
                std::span(handles).subspan(first, count));
        },
        [&](const ecsd::Rows<Position, Velocity>& rows, std::size_t first) {
            check_answer(rows.size() <= handles.size() - first, "ecsd");
            for (const auto& [entities, some_positions, some_velocities] : rows.chunks()) {
                std::ranges::copy(some_positions, positions.data() + first);
                std::ranges::copy(some_velocities, velocities.data() + first);
                first += entities.size();
            }
        });
    const BodyColumns expected(model(), indexes);
    check(positions == expected.positions && velocities == expected.velocities);
    return time;
}

Seconds EcsdPeer::set(Indexes indexes, const Pace& pace) {
    const auto handles = handles_of(indexes);
    const BodyColumns columns(model(), indexes);
    return exchange(
        indexes.size(), pace,
        [&](auto& commands, std::size_t first, std::size_t count) {
            return commands.set(std::span(handles).subspan(first, count),
                                {std::span(columns.positions).subspan(first, count),
                                 std::span(columns.velocities).subspan(first, count)});
        },
        [](const ecsd::Applied&, std::size_t) {});
}

Seconds EcsdPeer::write_back(std::size_t first, std::size_t count) {
    auto& client = world_.client();
    auto rows = client.query<Position, Velocity>({}, {.offset = first, .limit = count}).value();
    std::vector<std::uint32_t> indexes;
    for (auto [entity, position, velocity] : rows) {
        const auto index = indexes.emplace_back(world_.index_of(entity));
        check_answer(Body{position, velocity} == model()[index], "ecsd");
        model().change({&index, 1});
        position = model()[index].position;
        velocity = model()[index].velocity;
    }
    check(indexes.size() == count);
    const auto time = time_of([&] { client.set<Position, Velocity>(rows).value(); });
    get(indexes, {});
    return time;
}

Seconds EcsdPeer::restart() {
    more_clients_.clear();
    return world_.restart();
}

std::vector<ecsd::Entity> EcsdPeer::handles_of(Indexes indexes) const {
    std::vector<ecsd::Entity> handles;
    handles.reserve(indexes.size());
    for (const auto index : indexes) {
        handles.push_back(world_.entities()[index]);
    }
    return handles;
}

}  // namespace bench
