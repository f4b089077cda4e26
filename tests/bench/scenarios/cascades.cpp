#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/workloads/components.hpp"
#include "bench/workloads/ruled_kinds.hpp"
#include "support/random.hpp"

namespace bench {
namespace {

constexpr std::size_t items_each = 50;

/// Players and their items, which lie at random among the other players' items.
class Inventories {
public:
    Inventories(const Cores& cores, std::size_t entities) : world_(cores) {
        const auto kind = parent_relation();
        world_.client().define({kind.component(kind.rule)}).value();
        spawn_players(std::max<std::size_t>(entities / (items_each + 1), 1));
    }

    /// The mean microseconds for a request that despawns one. Others then take their places.
    double despawn_some() {
        const auto count = std::min<std::size_t>(players_.size(), 100);
        Seconds time{};
        for (std::size_t i = 0; i < count; ++i) {
            std::swap(players_[random_.below(players_.size())], players_.back());
            time += time_of([&] { world_.client().despawn(players_.back()).value(); });
            players_.pop_back();
        }
        check_answer(world_.client().count().value() == players_.size() * (items_each + 1), "ecsd");
        spawn_players(count);
        return in_microseconds(time / count);
    }

private:
    void spawn_players(std::size_t count) {
        const auto spawned = world_.client().spawn(count, Position{}).value();
        players_.insert(players_.end(), spawned.begin(), spawned.end());
        std::vector<ecsd::Entity> parents(count * items_each);
        for (std::size_t i = 0; i < parents.size(); ++i) {
            parents[i] = spawned[i / items_each];
            std::swap(parents[i], parents[random_.below(i + 1)]);
        }
        world_.client().spawn(parents.size(), {column_of("Inside", parents), Position{}}).value();
    }

    EcsdWorld world_;
    ecsd::test::Random random_{1};
    std::vector<ecsd::Entity> players_;
};

enum class Family : std::uint8_t { chain, siblings };

/// Gives the root. Every other entity is under it.
ecsd::Entity spawn_family(ecsd::Client& client, Family family, std::size_t descendants,
                          const ecsd::Attributes& rule) {
    client.define({parent_relation().component(rule)}).value();
    const auto entities = client.spawn(descendants + 1, Position{}).value();
    auto parents = entities;
    parents.pop_back();
    if (family == Family::siblings) {
        std::ranges::fill(parents, entities.front());
    }
    client.set(std::span(entities).subspan(1), column_of("Inside", parents)).value();
    return entities.front();
}

void measure_family(Session& session, const std::string& name, Family family) {
    Series under{"ecsd"};
    Series cascade{"ecsd"};
    Series sweep{"No relation"};
    const auto despawn_all = [](ecsd::Client& client, const ecsd::Target& target) {
        const auto time = time_of([&] { client.despawn(target).value(); });
        check_answer(client.count().value() == 0, "ecsd");
        return in_milliseconds(time);
    };
    for (std::size_t round = 0; round < session.few_repetitions(); ++round) {
        EcsdWorld related(session.cores);
        ecsd::Client& client = related.client();
        const auto root = spawn_family(client, family, session.entities, parent_relation().rule);
        const ecsd::Filter below{.where = "under(Inside.parent, $root)",
                                 .params = {{"root", root}}};
        under.samples.push_back(in_milliseconds(time_of(
            [&] { check_answer(client.count(below).value() == session.entities, "ecsd"); })));
        cascade.samples.push_back(despawn_all(client, root));

        EcsdWorld plain(session.cores);
        spawn_family(plain.client(), family, session.entities, {});
        sweep.samples.push_back(despawn_all(plain.client(), ecsd::Filter{}));
    }
    session.report.rows.push_back({"Count all under " + name, "ms", under});
    session.add_rows("Despawn " + name, "ms", {cascade, sweep}, {});
}

}  // namespace

void measure_cascade(Session& session) {
    session.stop_peers();
    Inventories large(session.cores, 2 * session.entities);
    Inventories small(session.cores, 10'000);
    session.add_rows(
        "Despawn a player with 50 items", "us",
        alternate(session.repetitions, {{"ecsd", [&] { return large.despawn_some(); }},
                                        {"10000 entities", [&] { return small.despawn_some(); }}}),
        {{"10000 entities", at_most_times(2)}});
    session.report.notes.push_back(fmt::format(
        "Despawn a player: single round trips, in a world of {} entities.", 2 * session.entities));
}

void measure_large_cascades(Session& session) {
    session.stop_peers();
    measure_family(session, "the root of one long chain", Family::chain);
    measure_family(session, "the parent of everything", Family::siblings);
    session.report.notes.push_back(
        fmt::format("Large cascades: each sample has a new server. With no relation, a filter "
                    "despawns the same entities; {} runs.",
                    session.few_repetitions()));
}

}  // namespace bench
