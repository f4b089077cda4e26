#include <map>
#include <set>

#include <fmt/format.h>

#include "server/debugger/desk.hpp"
#include "support/catch.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::model_test {

/// The entities that are alive.
using State = std::map<Entity, std::optional<Health>>;

std::string text_of(const std::optional<Health>& health) {
    return health ? fmt::format("{{hp:{},max:{}}}", health->hp, health->max) : "null";
}

std::string change(std::string_view kind, Entity entity, const std::optional<Health>& before,
                   const std::optional<Health>& after) {
    return fmt::format("{},entity:{},component:game.Health,old:{},new:{}", kind, to_string(entity),
                       text_of(before), text_of(after));
}

std::string_view kind_of(const std::optional<Health>& before, const std::optional<Health>& after) {
    return !before ? "add" : after ? "set" : "remove";
}

/// Makes random requests, and keeps its own account of them.
class Game {
public:
    Game(const Desk& desk, std::uint64_t seed) : client_(desk.connect("game")), random_(seed) {}

    /// By sequence number. The first request defined the components.
    std::vector<State> states{{}, {}};
    std::map<Entity, Lines> histories;

    void play_request() {
        states.push_back(states.back());
        auto batch = client_.batch();
        for (auto count = states.back().empty() ? 0 : 1 + random_.below(3); count > 0; --count) {
            add_command(batch);
        }
        const std::vector values{any_health(), any_health()};
        const auto spawned = batch.spawn(values.size(), values);
        const auto reply = batch.execute().value();
        for (std::size_t i = 0; i < values.size(); ++i) {
            const Entity entity = reply[spawned][i];
            states.back()[entity] = values[i];
            note(entity, change("spawn", entity, {}, values[i]));
        }
    }

private:
    Health any_health() { return {random_.below(6), random_.below(20)}; }

    void note(Entity entity, const std::string& line) {
        histories[entity].push_back(fmt::format("{} game {}", states.size() - 1, line));
    }

    void write(Entity entity, const std::optional<Health>& after) {
        if (auto& health = states.back().at(entity); health != after) {
            note(entity, change(kind_of(health, after), entity, health, after));
            health = after;
        }
    }

    void add_command(Batch& batch) {
        auto& state = states.back();
        const Entity entity = random_.pick(state).first;
        const Entity other = random_.pick(state).first;
        const std::vector values{any_health(), any_health()};
        const auto choice = random_.below(7);
        if (choice == 0) {
            batch.remove_raw(entity, {"Health"});
            write(entity, {});
        } else if (choice == 1) {
            batch.set({entity, other}, values);
            write(entity, values[0]);
            write(other, values[1]);
        } else if (choice == 2) {
            batch.set(Filter{.where = fmt::format("Health.hp < {}", values[0].hp)},
                      Column::field("Health", "max", values[0].max));
            for (const auto& [each, health] : state) {
                if (health && health->hp < values[0].hp) {
                    write(each, Health{health->hp, values[0].max});
                }
            }
        } else if (choice == 3) {
            batch.update(Filter{.where = fmt::format("Health.max > {}", values[0].max)},
                         "Health.max /= 2; Health.hp = min(Health.hp + 1, 5)");
            for (const auto& [each, health] : state) {
                if (health && health->max > values[0].max) {
                    write(each, Health{std::min(health->hp + 1, 5), health->max / 2});
                }
            }
        } else if (choice == 4 && state.at(entity)) {
            batch.update({entity, entity}, "Health.max = max(Health.max - Health.hp, 0)");
            for (int twice = 0; twice < 2; ++twice) {
                const auto [hp, max] = *state.at(entity);
                write(entity, Health{hp, std::max(max - hp, 0)});
            }
        } else if (state.size() > 1) {
            batch.despawn(entity);
            note(entity, change("despawn", entity, state.at(entity), {}));
            state.erase(entity);
        }
    }

    Client client_;
    Random random_;
};

std::multiset<std::string> differences(const State& from, const State& to) {
    const auto whole = [](const std::optional<Health>& health) {
        return health ? "{game.Health:" + text_of(health) + '}' : "{}";
    };
    std::multiset<std::string> lines;
    for (const auto& [entity, before] : from) {
        if (!to.contains(entity)) {
            lines.insert(
                fmt::format("despawn,entity:{},old:{},new:null", to_string(entity), whole(before)));
        } else if (const auto& after = to.at(entity); after != before) {
            lines.insert(change(kind_of(before, after), entity, before, after));
        }
    }
    for (const auto& [entity, after] : to) {
        if (!from.contains(entity)) {
            lines.insert(
                fmt::format("spawn,entity:{},old:null,new:{}", to_string(entity), whole(after)));
        }
    }
    return lines;
}

std::string first_with(const std::vector<State>& states, Health wanted) {
    for (std::size_t sequence = 0; sequence < states.size(); ++sequence) {
        for (const auto& [entity, health] : states[sequence]) {
            if (health == wanted) {
                return fmt::format("{} {}", sequence, to_string(entity));
            }
        }
    }
    return " ";
}

/// The lines of the first, or the last, so many sequence numbers.
Lines at_one_end(Lines lines, std::size_t count, bool is_tail) {
    std::set<std::size_t> sequences;
    for (const auto& line : lines) {
        sequences.insert(std::stoul(line));
    }
    while (sequences.size() > count) {
        sequences.erase(is_tail ? *sequences.begin() : *sequences.rbegin());
    }
    std::erase_if(lines, [&](const auto& line) { return !sequences.contains(std::stoul(line)); });
    return lines;
}

TEST_CASE("history and diff and find agree with what a random game wrote") {
    const std::uint64_t seed = GENERATE(range(1, if_optimised(3, 2)));
    CAPTURE(seed);
    const Desk desk;
    desk.out("ecsctl define game.fbs");
    Game game(desk, seed);
    for (int request = 0; request < 40; ++request) {
        game.play_request();
        if (request % 7 == 6) {
            desk.out("ecsctl snapshot");
        }
    }

    Random random(seed);
    const auto any_sequence = [&] { return 1 + random.below(game.states.size() - 1); };
    for (int round = 0; round < if_optimised(15, 6); ++round) {
        auto [entity, history] = random.pick(game.histories);
        const auto since = round % 2 == 0 ? 0 : std::stoul(random.pick(history));
        std::erase_if(history, [&](const auto& line) { return std::stoul(line) < since; });
        CHECK(desk.brief(fmt::format("ecsd history world {} Health --since {}", to_string(entity),
                                     since)) == history);

        const auto count = 1 + random.below(4U);
        for (const bool is_tail : {false, true}) {
            CHECK(desk.brief(fmt::format("ecsd history world {} Health --since {} --{} {}",
                                         to_string(entity), since, is_tail ? "tail" : "limit",
                                         count)) == at_one_end(history, count, is_tail));
        }

        const auto from = any_sequence();
        const auto to = any_sequence();
        const auto lines = desk.brief(fmt::format("ecsd diff world {} {}", from, to));
        CHECK(std::multiset(lines.begin(), lines.end()) ==
              differences(game.states[from], game.states[to]));

        const Health wanted{random.below(6), random.below(20)};
        const auto line =
            desk.run(fmt::format("ecsd find world --where 'Health.hp = {} and Health.max = {}'",
                                 wanted.hp, wanted.max))
                .out;
        CHECK(member(line, "sequence") + ' ' + member(line, "entity") ==
              first_with(game.states, wanted));
    }
}

}  // namespace ecsd::test::model_test
