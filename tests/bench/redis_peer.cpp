#include "redis_peer.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include "redis_server.hpp"
#include "resp_script.hpp"

namespace bench {
namespace {

constexpr std::size_t keys_per_load = 1000;
constexpr std::size_t mget_sizes[] = {100, 1000, 10'000};
constexpr std::size_t pipeline_depths[] = {1, 4, 32};

class RedisPeer final : public Peer {
public:
    RedisPeer(const std::string& program, std::size_t entities, Durability durability)
        : Peer(entities), server_(program, durability), all_(entities) {
        std::iota(all_.begin(), all_.end(), 0U);
    }

    std::string name() const override { return "Redis"; }
    std::string version() const override { return server_.version(); }
    pid_t process() override { return server_.process(); }

    void load() override { set(all_, keys_per_load, 1); }

    std::string tune_read_all() override {
        Seconds best = Seconds::max();
        for (const auto size : mget_sizes) {
            const auto script = RespScript::gets(model(), all_, size);
            for (const auto depth : pipeline_depths) {
                const auto time =
                    std::min({server_.play(script, depth), server_.play(script, depth),
                              server_.play(script, depth)});
                if (time < best) {
                    best = time;
                    mget_size_ = size;
                    depth_ = depth;
                }
            }
        }
        return fmt::format("MGET of {} keys, {} in flight, the best of {} settings", mget_size_,
                           depth_, std::size(mget_sizes) * std::size(pipeline_depths));
    }

    Seconds read_all() override {
        return server_.play(RespScript::gets(model(), all_, mget_size_), depth_);
    }

    Seconds get(Indexes indexes, std::size_t per_request) override {
        return server_.play(RespScript::gets(model(), indexes, per_request), 1);
    }

    Seconds set(Indexes indexes, std::size_t per_request, std::size_t depth) override {
        return server_.play(RespScript::sets(model(), indexes, per_request), depth);
    }

    void compact() override { server_.compact(); }
    Seconds restart() override { return server_.restart(); }

private:
    RedisServer server_;
    std::vector<std::uint32_t> all_;
    std::size_t mget_size_ = keys_per_load;
    std::size_t depth_ = 1;
};

}  // namespace

std::unique_ptr<Peer> start_redis(const std::string& program, std::size_t entities,
                                  Durability durability) {
    return std::make_unique<RedisPeer>(program, entities, durability);
}

}  // namespace bench
