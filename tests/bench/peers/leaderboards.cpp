#include "bench/peers/leaderboards.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/peers/redis_server.hpp"
#include "bench/peers/resp_script.hpp"
#include "bench/workloads/components.hpp"

namespace bench {

struct Score {
    std::int64_t xp;
};

namespace {

class EcsdLeaderboard final : public Leaderboard {
public:
    EcsdLeaderboard(const Cores& cores, std::size_t players) : Leaderboard(players), world_(cores) {
        const auto score =
            one_field("bench.Score", "xp", ecsd::FieldType::int64, {{"ecsd_index", ""}});
        world_.client().define({score}).value();
        entities_ = world_.client().spawn(players, scores_of(consecutive(0, players))).value();
    }

    std::string name() const override { return "ecsd"; }

    Seconds read_top(std::size_t requests) override {
        const ecsd::QueryOptions best{.limit = top_length, .order_by = "Score.xp desc"};
        const auto expected = model().top(top_length);
        Seconds time{};
        for (std::size_t request = 0; request < requests; ++request) {
            ecsd::Rows<Score> rows;
            time += time_of([&] { rows = world_.client().query<Score>({}, best).value(); });
            check_answer(rows.size() == expected.size(), name());
            for (auto xp = expected.begin(); const auto [entity, score] : rows) {
                check_answer(score.xp == *xp++ && entity == entities_[model().index_of(score.xp)],
                             name());
            }
        }
        return time;
    }

    Seconds read_ranks(Indexes indexes) override {
        Seconds time{};
        for (const auto index : indexes) {
            const auto expected = model().rank_of(index);
            const ecsd::Filter better{.where = "Score.xp > $me->Score.xp",
                                      .params = {{"me", entities_[index]}}};
            std::uint64_t rank = 0;
            time += time_of([&] { rank = world_.client().count(better).value(); });
            check_answer(rank == expected, name());
        }
        return time;
    }

    Seconds write(Indexes indexes) override {
        Seconds time{};
        while (!indexes.empty()) {
            const auto some = indexes.first(std::min(changes_per_request, indexes.size()));
            const auto targets = elements_at(entities_, some);
            const auto scores = scores_of(some);
            time += time_of([&] { world_.client().set(targets, scores).value(); });
            indexes = indexes.subspan(some.size());
        }
        return time;
    }

private:
    std::vector<Score> scores_of(Indexes indexes) {
        std::vector<Score> scores;
        scores.reserve(indexes.size());
        for (const auto index : indexes) {
            scores.push_back({model()[index]});
        }
        return scores;
    }

    EcsdWorld world_;
    std::vector<ecsd::Entity> entities_;
};

class RedisLeaderboard final : public Leaderboard {
public:
    RedisLeaderboard(const Program& program, const Cores& cores, std::size_t players)
        : Leaderboard(players), server_(program, cores, Durability::none) {
        server_.play(resp::new_scores(model(), changes_per_request), {.depth = 4});
    }

    std::string name() const override { return server_.name(); }

    Seconds read_top(std::size_t requests) override {
        return server_.play(resp::tops(model(), top_length, requests), {});
    }

    Seconds read_ranks(Indexes indexes) override {
        return server_.play(resp::ranks(model(), indexes), {});
    }

    Seconds write(Indexes indexes) override {
        return server_.play(resp::changed_scores(model(), indexes, changes_per_request), {});
    }

private:
    RedisServer server_;
};

}  // namespace

std::unique_ptr<Leaderboard> start_ecsd_leaderboard(const Cores& cores, std::size_t players) {
    return std::make_unique<EcsdLeaderboard>(cores, players);
}

std::unique_ptr<Leaderboard> start_redis_leaderboard(const Program& program, const Cores& cores,
                                                     std::size_t players) {
    return std::make_unique<RedisLeaderboard>(program, cores, players);
}

}  // namespace bench
