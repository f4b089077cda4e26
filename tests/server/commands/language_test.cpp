// Random texts against the model, in worlds where most entities have most components. The requests
// of model_test.cpp mostly meet values that are absent.

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <memory_resource>
#include <set>
#include <string>

#include "server/commands/test_store.hpp"
#include "support/model/random/choices.hpp"
#include "world/state_hash.hpp"

namespace ecsd::model::language_test {

/// Does each change again in a store of its own, from the bytes that a journal would keep.
struct Replica final : commands::CommitLog {
    bool keeps_records() const override { return true; }
    Result<void> append(Sequence /*sequence*/, std::optional<commands::WorldTime> /*time*/,
                        std::span<const std::byte> record) override {
        return store.replay(record);
    }

    commands::Store store{{}, std::pmr::new_delete_resource(), std::pmr::new_delete_resource()};
};

class Session {
public:
    /// Some entities lack each sparse component, and each whose id is below `gaps`.
    Session(std::uint64_t seed, std::uint32_t count, std::uint32_t gaps)
        : player_(seed), random_(seed) {
        store_.log_to(replica_);
        store_.pass_tick(player_);
        play({Define{sample_components()}, Define{variable_samples()}});
        play({Spawn{count}});
        all_ = player_.reply().answers.at(0).entities();
        play({Despawn{Handles{all_[1], all_[count / 2]}}});
        std::erase_if(all_, [&](Entity each) { return !player_.world().entities.contains(each); });
        play({Rename{Handles(all_.begin(), all_.begin() + 4), {"hero1", "hero2", "x", "épée"}},
              SetTtl{some(), {1'500'000}}, SetTtl{some(), {2'000'001}}});
        for (const Component& component : std::vector(player_.world().components)) {
            const auto id = static_cast<std::uint32_t>(component.id);
            fill(id);
            play({Remove{component.sparse || id < gaps ? some() : Handles{}, {id}}});
        }
    }

    void ask() {
        Choices choose(random_, player_.world(), 0);
        Query query{narrow(choose), Selection{}};
        if (random_.one_in(2)) {
            query.order = choose.order();
            query.offset = random_.one_in(2) ? random_.below(8U) : 0;
            query.limit = random_.one_in(4) ? -1 : random_.below(random_.one_in(2) ? 5 : 300);
        }
        play({query});
        note("query", player_.reply().error ? 0 : player_.reply().answers[0].count);
        auto aggregate = choose.aggregate();
        aggregate.filter = random_.one_in(2) ? Filter{} : narrow(choose);
        play({aggregate});
        note("groups", player_.reply().error ? 0 : player_.reply().answers[0].count - 1);
    }

    void update() {
        Choices choose(random_, player_.world(), 0);
        Handles listed = random_.one_in(2) ? all_ : Handles{};
        for (int left = random_.below(3); left > 0; --left) {
            const auto more = some();
            listed.insert(listed.end(), more.rbegin(), more.rend());
        }
        if (random_.one_in(2)) {
            listed.insert(listed.begin(), choose.bad_entity());
        }
        const auto whom = random_.one_in(2)   ? Target{listed}
                          : random_.one_in(2) ? Target{narrow(choose)}
                                              : Target{Filter{}};
        Update update = choose.update_of(whom, listed.size());
        update.skip = !random_.one_in(6);
        std::set<std::uint32_t> written;
        Query look{.selection = Selection{}};
        for (const Statement& statement : update.meaning) {
            if (written.insert(statement.target.component).second) {
                look.selection->optional.emplace_back(statement.target.component);
            }
        }
        INFO(update.assignments);
        play({update});
        note("update", player_.reply().error ? 0 : player_.reply().answers[0].count);
        play({look});
        // Values would otherwise all end as zeros, or as NaN.
        for (const auto id : written) {
            if (random_.one_in(3)) {
                check_replica();
                fill(id);
            }
        }
    }

    void check_replica() {
        REQUIRE(world::state_hash(replica_.store.world()) == world::state_hash(store_.world()));
    }

    /// How many commands of each kind have found something to do.
    std::map<std::string, int> tally;

private:
    void play(Request request) {
        require_predicted(player_, store_.execute(player_.play(std::move(request))).reply);
    }

    void note(const char* kind, std::uint64_t count) { tally[kind] += count > 0 ? 1 : 0; }

    /// About one in eight, scattered.
    Handles some() {
        Handles picked;
        std::ranges::copy_if(all_, std::back_inserter(picked),
                             [&](Entity) { return random_.one_in(8); });
        return picked;
    }

    static Filter narrow(Choices& choose) {
        auto filter = choose.filter();
        filter.none_of.clear();
        return filter.condition.empty() ? narrow(choose) : filter;
    }

    /// Gives new values to the entities that have the component, or to all if none has.
    void fill(std::uint32_t id) {
        Handles holders = all_;
        std::erase_if(holders, [&](Entity each) {
            return !player_.world().entities.at(each).values.contains(id);
        });
        holders = holders.empty() ? all_ : holders;
        Choices choose(random_, player_.world(), 0);
        Column column;
        do {
            column = choose.column(id, holders.size(), false);
        } while (column.uniform || !column.field.empty());
        play({Set{holders, {column}, true}});
    }

    Replica replica_;
    TestStore store_;
    Player player_;
    test::Random random_;
    Handles all_;
};

/// `ECSD_MORE_SEEDS` is how many to run after the first.
void play_sessions(std::uint32_t count, std::uint32_t gaps, int rounds) {
    const char* more = std::getenv("ECSD_MORE_SEEDS");
    for (std::uint64_t seed = 1; seed <= 1 + (more != nullptr ? std::stoull(more) : 0); ++seed) {
        CAPTURE(seed);
        Session session(seed, count, gaps);
        for (int round = 0; round < rounds; ++round) {
            session.ask();
            session.update();
        }
        session.check_replica();
        // The texts are worth little unless many of them find something to do.
        for (const auto& [kind, times] : session.tally) {
            CAPTURE(kind);
            CHECK((seed > 1 || times > rounds / 4));
        }
    }
}

TEST_CASE("random texts give what the model does, and their records replay to the same hash") {
    SECTION("in many small archetypes") {
        play_sessions(24, UINT32_MAX, 120);
    }
    SECTION("in a few archetypes") {
        play_sessions(40, 2, 250);
    }
    SECTION("in an archetype of several batches") {
        play_sessions(2 * world::chunk_rows - 200, 3, 6);
    }
}

}  // namespace ecsd::model::language_test
