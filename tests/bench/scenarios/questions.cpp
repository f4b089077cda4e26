#include <cstdint>
#include <cstring>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/harness/timing.hpp"
#include "bench/workloads/components.hpp"
#include "support/daemon/process.hpp"
#include "support/random.hpp"

namespace bench {
namespace {

constexpr std::size_t guild_count = 1000;
/// Both sides warm up with this many, and are then timed on as many again.
constexpr int calls = 10;

/// Half of them have `xp < gold * 50000`.
struct Players {
    explicit Players(std::size_t count) {
        ecsd::test::Random random(1);
        for (std::size_t i = 0; i < count; ++i) {
            xp.push_back(random.below(1'000'000'000));
            gold.push_back(random.below(20'000));
            guild.push_back(static_cast<std::int64_t>(random.below(guild_count)));
        }
    }

    std::string as_file() const {
        std::string bytes;
        for (const auto* column : {&xp, &gold, &guild}) {
            bytes.append(reinterpret_cast<const char*>(column->data()),
                         std::span{*column}.size_bytes());
        }
        return bytes;
    }

    std::vector<std::int64_t> xp;
    std::vector<std::int64_t> gold;
    std::vector<std::int64_t> guild;
};

/// A guild is an entity, as in a game.
void spawn_players(ecsd::Client& client, const Players& players) {
    client
        .define({one_field("Score", "xp", ecsd::FieldType::int64),
                 one_field("Wallet", "gold", ecsd::FieldType::int64),
                 one_field("Member", "guild", ecsd::FieldType::handle)})
        .value();
    const auto guilds = client.spawn(guild_count).value();
    std::vector<ecsd::Entity> members;
    members.reserve(players.guild.size());
    for (const auto guild : players.guild) {
        members.push_back(guilds.at(guild));
    }
    client
        .spawn(members.size(), {column_of("Score", players.xp), column_of("Wallet", players.gold),
                                column_of("Member", members)})
        .value();
}

// Each gives the same check on its answer as questions_peer.py does.

std::int64_t ask_top(ecsd::Client& client) {
    const auto rows =
        client.query_raw({}, {.components = {"Score"}}, {.limit = 100, .order_by = "Score.xp desc"})
            .value();
    std::int64_t check = 0;
    std::int64_t rank = 0;
    for (const auto& chunk : rows.chunks) {
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            std::int64_t xp = 0;
            std::memcpy(&xp, chunk.columns[0][row].data(), sizeof xp);
            check += xp * ++rank;
        }
    }
    return check;
}

std::int64_t ask_groups(ecsd::Client& client) {
    const auto groups =
        client
            .aggregate({.with = {"Member"}}, {"sum(Wallet.gold) as gold", "count() as n"},
                       {"Member.guild"})
            .value();
    const auto& gold = groups["gold"];
    const auto& counts = groups["n"];
    std::int64_t check = 0;
    for (std::size_t i = 0; i < groups.size(); ++i) {
        check += gold.at<std::int64_t>(i) * counts.at<std::uint32_t>(i);
    }
    return check;
}

std::int64_t ask_sum(ecsd::Client& client) {
    const ecsd::Filter filter{.where = "Score.xp < Wallet.gold * $rate",
                              .params = {{"rate", 50'000}}};
    return client.aggregate(filter, {"sum(Wallet.gold) as gold"})
        .value()["gold"]
        .at<std::int64_t>(0);
}

struct Question {
    const char* work;
    const char* name;
    std::int64_t (*ask)(ecsd::Client&);
};

constexpr Question questions[] = {{"Top 100 by one field", "top", ask_top},
                                  {"Sum and count in 1,000 groups", "groups", ask_groups},
                                  {"A sum where xp < gold * 50000", "sum", ask_sum}};

Seconds time_of_analyst(const Program& analyst, const Question& question, const std::string& file,
                        std::int64_t expected) {
    constexpr const char* script = ECSD_SOURCE_DIR "/tests/bench/peers/questions_peer.py";
    const auto finished = ecsd::test::run(
        {analyst.path, "-B", script, analyst.name, question.name, file, std::to_string(calls)});
    double seconds = 0;
    std::int64_t check = 0;
    if (!(std::istringstream(finished.out) >> seconds >> check)) {
        throw std::runtime_error(analyst.name + " failed: " + finished.err);
    }
    check_answer(check == expected, "ecsd or " + analyst.name);
    return Seconds{seconds};
}

}  // namespace

void measure_questions(Session& session) {
    session.stop_peers();
    const Players players(session.entities);
    const ecsd::test::TemporaryDirectory directory;
    const auto file = directory.write("players", players.as_file());
    EcsdWorld world(session.cores);
    spawn_players(world.client(), players);

    for (const Question& question : questions) {
        const auto expected = question.ask(world.client());
        const auto ask = [&] { check_answer(question.ask(world.client()) == expected, "ecsd"); };
        const auto rate = [&](Seconds time) { return millions_a_second(session.entities, time); };
        const auto sample = [&] {
            const auto ask_often = [&] {
                for (int call = 0; call < calls; ++call) {
                    ask();
                }
            };
            ask_often();
            return rate(time_of(ask_often) / calls);
        };
        std::vector<Variant> variants{{"ecsd", sample}};
        if (const auto& analyst = session.analyst) {
            variants.push_back(
                {analyst->name,
                 [&] { return rate(time_of_analyst(*analyst, question, file, expected)); }});
        }
        session.add_rows(question.work, "M entities/s", alternate(session.repetitions, variants),
                         {{"DuckDB", times(1.5)}});
    }
}

}  // namespace bench
