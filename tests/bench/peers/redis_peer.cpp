#include "bench/peers/redis_peer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "bench/peers/redis_server.hpp"
#include "bench/peers/resp_script.hpp"

namespace bench {
namespace {

constexpr std::size_t mget_sizes[] = {100, 1000, 10'000};
constexpr std::size_t pipeline_depths[] = {1, 4, 32};
constexpr std::size_t keys_per_trial = 100'000;

class RedisPeer final : public Store {
public:
    RedisPeer(const Program& program, const Cores& cores, std::size_t entities,
              Durability durability)
        : Store(entities), server_(program, cores, durability) {}

    std::string name() const override { return server_.name(); }
    pid_t process() override { return server_.process(); }

    void load() override { set(consecutive(0, model().size()), {.depth = 4}); }

    // Each trial reads the next part of the world, so that none finds its keys in a cache.
    std::string tune_read_all() override {
        const auto count = std::min(model().size(), keys_per_trial);
        std::size_t trials = 0;
        const auto trial = [&](const Pace& pace) {
            return get(consecutive(trials++ % (model().size() / count) * count, count), pace);
        };
        Seconds best = Seconds::max();
        for (const auto size : mget_sizes) {
            for (const auto depth : pipeline_depths) {
                const Pace pace{size, depth};
                if (const auto time = std::min(trial(pace), trial(pace)); time < best) {
                    best = time;
                    reading_ = pace;
                }
            }
        }
        return fmt::format("MGET of {} keys, {} in flight, the best of {} settings",
                           reading_.per_request, reading_.depth,
                           std::size(mget_sizes) * std::size(pipeline_depths));
    }

    Seconds read_all() override { return get(consecutive(0, model().size()), reading_); }

    Seconds get(Indexes indexes, const Pace& pace) override {
        return server_.play(resp::gets(model(), indexes, pace.per_request), pace);
    }

    Seconds set(Indexes indexes, const Pace& pace) override {
        return server_.play(resp::sets(model(), indexes, pace.per_request), pace);
    }

    void compact() override { server_.compact(); }
    Seconds restart() override { return server_.restart(); }

private:
    RedisServer server_;
    Pace reading_;
};

}  // namespace

std::unique_ptr<Store> start_redis(const Program& program, const Cores& cores, std::size_t entities,
                                   Durability durability) {
    return std::make_unique<RedisPeer>(program, cores, entities, durability);
}

}  // namespace bench
