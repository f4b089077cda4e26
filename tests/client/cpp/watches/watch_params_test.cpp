#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cpp/support/proxy.hpp"
#include "client/cpp/watching.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::watch_params_test {

struct Spot {
    float x;
    float z;
};

struct Held {
    Entity by;
};

}  // namespace ecsd::test::watch_params_test

template <>
inline constexpr std::string_view ecsd::component_name<ecsd::test::watch_params_test::Spot> =
    "Spot";
template <>
inline constexpr std::string_view ecsd::component_name<ecsd::test::watch_params_test::Held> =
    "Held";

namespace ecsd::test::watch_params_test {

using namespace std::chrono_literals;
using At = Cut::At;
using Entities = std::vector<Entity>;
/// Each entity's `x`.
using Seen = std::map<Entity, float>;

/// Ten named entities in a row, 10 apart, and a client that reaches them through a proxy.
struct Street : RestartableWorld {
    Street() {
        writer.define(schema_components("tests/client/cpp/regions.fbs")).value();
        std::vector<Spot> spots(10);
        for (std::size_t i = 0; i < spots.size(); ++i) {
            spots[i] = {static_cast<float>(i * 10), 0};
        }
        all = writer.spawn(spots.size(), spots, numbered_names(spots.size())).value();
    }

    Options proxied() const { return {.address = proxy.address()}; }

    Seen query(const Filter& filter, const QueryOptions& order = {}, Entities* ranking = nullptr) {
        Seen seen;
        for (const auto [entity, spot] : writer.query<Spot>(filter, order).value()) {
            seen[entity] = spot.x;
            if (ranking != nullptr) {
                ranking->push_back(entity);
            }
        }
        return seen;
    }

    Client writer = connect();
    Proxy proxy{socket};
    Entities all;
};

template <class Centre>
Filter around(const Centre& me) {
    return {.where = "distance(Spot, $me->Spot) < 15", .params = {{"me", me}}};
}

/// Keeps what a watch says, and fails on an update that does not fit it.
struct Follower {
    void follow(Client& client, const Filter& filter, const WatchOptions& options = {}) {
        const auto updated = [this](const WatchUpdate<Spot>& update) {
            resets += update.reset ? 1 : 0;
            outdated += update.outdated ? 1 : 0;
            position = update.position;
            ranking.assign(update.ranking.begin(), update.ranking.end());
            if (then) {
                std::exchange(then, {})();
            }
        };
        const auto removed = [this](Entity entity, WatchEvent, Spot*) {
            REQUIRE(seen.erase(entity) == 1);
        };
        const auto added = [this](Entity entity, Spot& spot) {
            REQUIRE(seen.emplace(entity, spot.x).second);
            ++additions;
        };
        const auto changed = [this](Entity entity, Spot* spot) { seen.at(entity) = spot->x; };
        watch =
            client
                .watch<Spot>(filter, {[this] { seen.clear(); }, removed, added, changed, updated},
                             options)
                .value();
    }

    Watch watch;
    Seen seen;
    Entities ranking;
    WorldPosition position;
    int resets = 0;
    int outdated = 0;
    int additions = 0;
    /// Runs once, inside the next update.
    std::function<void()> then;
};

/// Polls until `positioned` has had an update for its present parameters.
template <class Polled, class Positioned>
void settle(Polled& polled, const Positioned& positioned) {
    poll_until([&](auto time) { polled.poll(time).value(); },
               [&] { return positioned.position().has_value(); });
}

Seen seen_in(const Mirror<Spot>& mirror) {
    Seen seen;
    for (const Entity entity : mirror.entities()) {
        seen[entity] = mirror.find<Spot>(entity)->x;
    }
    return seen;
}

TEST_CASE("new parameters bring only the difference, and refused ones change nothing") {
    Street street;
    Client client = street.connect();
    Follower near;
    near.follow(client, around(street.all[2]));
    settle(client, near.watch);

    near.watch.set_params({{"me", "entity 3"}}).value();
    CHECK_FALSE(near.watch.position());
    settle(client, near.watch);
    CHECK(near.seen == street.query(around(street.all[3])));
    CHECK((near.resets == 1 && near.additions == 4));

    CHECK(error_of(near.watch.set_params({{"me", "nobody"}})).code == ErrorCode::unknown_name);
    CHECK_FALSE(near.watch.set_params({}));
    CHECK(near.watch.position() == near.position);
    street.writer.set(street.all[3], Spot{80, 0}).value();
    next_poll(client).value();
    CHECK(near.seen == street.query(around(street.all[8])));

    street.writer.despawn(street.all[3]).value();
    next_poll(client).value();
    CHECK((near.seen.empty() && near.resets == 1));
    near.watch.cancel();
    CHECK_FALSE(near.watch.set_params({{"me", street.all[0]}}));
}

TEST_CASE("a position stored around a change of parameters leaves no gap in another client") {
    Street street;
    // The rows for the new parameters come in the second update.
    for (const int updates : {1, 2}) {
        Client client = street.connect();
        const auto sent = client.stats().value().watch_updates;
        Follower near;
        near.follow(client, around(street.all[1]));
        // The first update arrives meanwhile, and waits for a poll.
        while (client.stats().value().watch_updates == sent) {
        }
        near.watch.set_params({{"me", street.all[7]}}).value();
        Seen stored;
        WorldPosition position;
        near.then = [&] {
            stored = near.seen;
            position = near.position;
            CHECK_FALSE(near.watch.position());
        };
        settle(client, near.watch);
        REQUIRE(near.outdated == 1);
        client.close();

        Client later = street.connect();
        Follower resumed;
        resumed.seen = updates == 1 ? stored : near.seen;
        resumed.follow(later, around(street.all[7]),
                       {.resume = updates == 1 ? position : near.position});
        next_poll(later).value();
        CHECK(resumed.seen == street.query(around(street.all[7])));
        CHECK(resumed.resets == (updates == 1 ? 1 : 0));
    }
}

TEST_CASE("a watch goes on as it was if new parameters are refused after a lost connection") {
    Street street;
    Client client = ecsd::connect(street.proxied()).value();
    Follower near;
    near.follow(client, around(street.all[1]));
    settle(client, near.watch);
    street.proxy.plan({{At::before_request}});
    CHECK(error_of(near.watch.set_params({{"me", "nobody"}})).code == ErrorCode::unknown_name);
    street.writer.set(street.all[1], Spot{50, 0}).value();
    settle(client, near.watch);
    CHECK(near.seen == street.query(around(street.all[1])));
}

TEST_CASE("a callback may change the parameters, and a connection may be lost before they show") {
    Street street;
    Client client = ecsd::connect(street.proxied()).value();
    for (const At at : {At::mid_update, At::before_reply}) {
        Follower near;
        near.then = [&] {
            street.proxy.plan({{at}});
            near.watch.set_params({{"me", street.all[7]}}).value();
        };
        near.follow(client, around(street.all[1]));
        next_poll(client).value();
        // These would overflow the window, if the old update had counted for the new start.
        for (const float z : {1.0F, 2.0F, 3.0F, 4.0F}) {
            street.writer.set(street.all[7], Spot{70, z}).value();
            client.hash().value();
        }
        settle(client, near.watch);
        CHECK(near.seen == street.query(around(street.all[7])));
        CHECK(near.resets == 2);
    }
}

TEST_CASE("a mirror keeps parameters that are set in an outage") {
    Street street;
    auto mirror = Mirror<Spot>::connect(street.options(), around(street.all[1])).value();
    settle(mirror, mirror);
    street.daemon.reset();
    mirror.set_params({{"me", street.all[4]}}).value();
    CHECK(mirror.outage());
    mirror.set_params({{"me", "entity 7"}}).value();
    street.start();
    settle(mirror, mirror);
    CHECK(seen_in(mirror) == street.query(around(street.all[7])));
    CHECK_FALSE(mirror.set_params({{"me", "nobody"}}));
    CHECK(mirror.position());
}

TEST_CASE("a mirror of what is under an entity follows the links between") {
    Street street;
    const Entities& all = street.all;
    street.writer.set(all[1], Held{all[0]}).value();
    street.writer.set(all[2], Held{all[1]}).value();
    const Filter owned{.where = "under(Held.by, $me)", .params = {{"me", "entity 0"}}};
    auto mirror = Mirror<Spot>::connect(street.options(), owned).value();
    settle(mirror, mirror);
    CHECK(mirror.size() == 2);
    street.writer.set(all[1], Held{all[5]}).value();
    next_poll(mirror).value();
    CHECK(mirror.empty());
    mirror.set_params({{"me", all[5]}}).value();
    settle(mirror, mirror);
    CHECK(seen_in(mirror) == Seen{{all[1], 10.0F}, {all[2], 20.0F}});
}

TEST_CASE("a list can be ranked, and an order needs a limit") {
    Street street;
    const Entities three{street.all[0], street.all[4], street.all[9]};
    WatchOptions options{.order_by = "distance(Spot, $me->Spot)", .params = {{"me", three[2]}}};
    Entities ranking;
    const auto note = [&](const RawWatchUpdate& update) { ranking = *update.ranking; };
    CHECK(error_of(street.writer.watch_raw(three, {}, note, options)).code ==
          ErrorCode::invalid_argument);
    options.limit = 2;
    const Watch watch = street.writer.watch_raw(three, {}, note, options).value();
    settle(street.writer, watch);
    CHECK(ranking == Entities{three[2], three[1]});
}

TEST_CASE("watches and mirrors equal their query through changed parameters and lost connections") {
    const auto seed = GENERATE(range(0, if_optimised(6, 2)));
    CAPTURE(seed);
    Random random(static_cast<std::uint64_t>(seed));
    Street street;
    Proxy second(street.socket);
    QueryOptions order;
    if (seed % 2 == 1) {
        order = {.limit = 2, .order_by = "Spot.x desc, @name"};
    }
    const WatchOptions options{.order_by = order.order_by, .limit = order.limit};
    Filter filter = around(street.all[0]);
    Client client = ecsd::connect(street.proxied()).value();
    Follower near;
    near.follow(client, filter, options);
    auto mirror = Mirror<Spot>::connect({.address = second.address()}, filter, options).value();

    constexpr std::array moments{At::before_request, At::mid_request, At::before_reply,
                                 At::mid_reply, At::mid_update};
    for (int step = 0; step < 150; ++step) {
        CAPTURE(step);
        if (random.one_in(4)) {
            (random.one_in(2) ? street.proxy : second).plan({{random.pick(moments)}});
        }
        if (random.one_in(2)) {
            street.writer
                .set(random.pick(street.all), Spot{static_cast<float>(random.below(60)), 0})
                .value();
        }
        if (random.one_in(2)) {
            const auto me = random.below(street.all.size());
            filter =
                random.one_in(2) ? around(street.all[me]) : around("entity " + std::to_string(me));
            near.watch.set_params(filter.params).value();
            mirror.set_params(filter.params).value();
        }
        if (random.one_in(2)) {
            client.poll(0ms).value();
            mirror.poll(0ms).value();
        }
        if (random.one_in(4)) {
            Entities ranking;
            const Seen expected = street.query(filter, order, order.limit ? &ranking : nullptr);
            poll_until([&](auto time) { client.poll(time).value(); },
                       [&] {
                           return near.watch.position() && near.seen == expected &&
                                  near.ranking == ranking;
                       });
            poll_until([&](auto time) { mirror.poll(time).value(); },
                       [&] {
                           return mirror.position() && seen_in(mirror) == expected &&
                                  std::ranges::equal(mirror.ranking(), ranking);
                       });
        }
    }
    CHECK((near.resets > 1 && near.outdated > 0));
}

}  // namespace ecsd::test::watch_params_test
