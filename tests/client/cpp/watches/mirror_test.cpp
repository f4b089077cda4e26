#include <csignal>
#include <filesystem>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "client/cpp/support/proxy.hpp"
#include "client/cpp/watching.hpp"
#include "support/random.hpp"

namespace ecsd::test::mirror_test {

using namespace std::chrono_literals;
using std::optional;

template <class T>
using Trail = optional<Elements<T, Position>>;

template <template <class...> class Of>
using EveryKind =
    Of<Position, optional<Health>, optional<game::Burning>, optional<Enemy>,
       optional<game::Selected>, optional<Text<game::Label>>, optional<Document<game::Quest>>,
       Trail<game::TrailQueue>, Trail<game::TrailFixedRing>, Trail<game::TrailFixedList>,
       Trail<game::TrailList>, Trail<game::TrailArrayRing>, Name>;

using State = std::map<Entity, std::vector<std::string>>;

/// The same for a value in a chunk and for its copy.
template <class Value>
std::string text_of(const Value& value) {
    if constexpr (std::same_as<Value, game::Quest>) {
        return value.title()->str() + std::to_string(value.reward());
    } else if constexpr (std::same_as<Value, OwnedDocument<game::Quest>>) {
        return text_of(*value);
    } else if constexpr (std::integral<Value>) {
        return std::to_string(+value);
    } else if constexpr (std::ranges::range<Value>) {
        return {reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]};
    } else if constexpr (requires { *value; }) {
        return value ? "+" + text_of(*value) : "-";
    } else {
        return {reinterpret_cast<const char*>(&value), sizeof value};
    }
}

template <class... Ts>
State state_of(const Mirror<Ts...>& mirror) {
    State state;
    for (const Entity entity : mirror.entities()) {
        state[entity] = {text_of(*mirror.template find<Ts>(entity))...};
    }
    return state;
}

Filter near() {
    return {.without = {"Static"}, .where = "Position.x < 7"};
}

template <class... Ts>
struct Reader {
    /// Runs the batch, and notes what the query then gives.
    void record(Batch& batch) {
        const auto rows = batch.query<Ts...>(near());
        const Reply reply = batch.execute().value();
        State& state = history[reply.sequence()] = {};
        for (const auto row : reply[rows]) {
            std::apply(
                [&](Entity entity, const auto&... values) { state[entity] = {text_of(values)...}; },
                row);
        }
    }

    /// Keeps `followed` in step, one entity at a time.
    Watch follow(Client& client) {
        const auto removed = [this](Entity entity, WatchEvent why, const auto&...) {
            REQUIRE(followed.erase(entity) == 1);
            reasons.insert(why);
        };
        const auto added = [this](Entity entity, const auto&... values) {
            REQUIRE(followed.emplace(entity, std::vector{text_of(values)...}).second);
        };
        const auto changed = [this](Entity entity, const auto&... values) {
            auto cell = followed.at(entity).begin();
            ((*cell = values ? text_of(*values) : *cell, ++cell), ...);
        };
        const auto updated = [this](const WatchUpdate<Ts...>& update) {
            REQUIRE(followed == history.at(update.position.sequence));
            resets += update.reset ? 1 : 0;
        };
        return client
            .watch<Ts...>(near(), {[this] { followed.clear(); }, removed, added, changed, updated})
            .value();
    }

    std::map<Sequence, State> history;
    State followed;
    std::set<WatchEvent> reasons;
    int resets = 0;
};

void add_random_write(Batch& batch, const std::vector<Entity>& known, Random& random) {
    static const std::vector<std::string> trails{"TrailQueue", "TrailFixedRing", "TrailFixedList",
                                                 "TrailList", "TrailArrayRing"};
    static const std::vector<std::string> others{"Position", "Health", "Burning", "Enemy",
                                                 "Selected", "Static", "Label",   "Quest"};
    constexpr auto skip = IfUnable::skip;
    const std::vector some{random.pick(known), random.pick(known), random.pick(known)};
    const auto number = random.below(10);
    const Position point{static_cast<float>(number), static_cast<float>(random.below(99)), 0};
    const std::string text(random.below(40U), static_cast<char>('a' + number));
    flatbuffers::FlatBufferBuilder quest;
    quest.Finish(game::CreateQuestDirect(quest, text.c_str(), number));
    switch (random.below(12)) {
        case 0:
            batch.despawn(some[0], skip);
            break;
        case 1:
            batch.set_ttl(some[0], 0us, skip);
            break;
        case 2:
            batch.set(some, {Health{number, 9}, game::Burning{point.y()}}, skip);
            break;
        case 3:
            batch.set(some, Column::tag(random.pick(std::vector{"Enemy", "Selected", "Static"})),
                      skip);
            break;
        case 4:
            batch.set(some, Column::text("Label", text), skip);
            break;
        case 5:
            batch.set(some, Column::document("Quest", quest.GetBufferSpan()), skip);
            break;
        case 6:
        case 7:
            batch.push(some, random.pick(trails), point, {.if_unable = skip});
            break;
        case 8:
            batch.trim(some, random.pick(trails), number % 2, skip);
            break;
        case 9:
            batch.remove_raw(some, {random.pick(others), random.pick(trails)}, skip);
            break;
        case 10:
            batch.rename(some[0], number < 3 ? "" : "n" + std::to_string(random.bits()), skip);
            break;
        default:
            batch.set(some, point, skip);
    }
}

TEST_CASE("at each update a mirror equals the query, across stalls, cuts and restarts") {
    const auto seed = GENERATE(1U, 2U);
    CAPTURE(seed);
    Random random(seed);
    RestartableWorld world;
    std::array writers{world.connect(), world.connect()};
    std::array<Proxy, 2> proxies{Proxy(world.socket), Proxy(world.socket)};
    EveryKind<Reader> reader;
    auto known = writers[0].spawn(8, Position{}).value();
    auto first = writers[0].batch();
    reader.record(first);

    auto mirror = EveryKind<Mirror>::connect({.address = proxies[0].address()}, near()).value();
    auto client = connect({.address = proxies[1].address()}).value();
    const Watch watch = reader.follow(client);
    int resets = 0;
    const EveryKind<WatchCallbacks> checks{.updated = [&](const auto& update) {
        REQUIRE(mirror.position() == update.position);
        REQUIRE(state_of(mirror) == reader.history.at(update.position.sequence));
        resets += update.reset ? 1 : 0;
    }};
    const auto poll = [&](std::chrono::milliseconds time) {
        mirror.poll(time / 10, checks).value();
        client.poll(time / 10).value();
    };
    const auto catch_up = [&] {
        const State& latest = reader.history.rbegin()->second;
        poll_until(poll, [&] { return state_of(mirror) == latest && reader.followed == latest; });
    };

    constexpr int restarts = 2;
    constexpr int steps_each = 30;
    for (int step = 1, stall = 0; step < (restarts + 1) * steps_each; ++step) {
        CAPTURE(step);
        Client& writer = writers[random.below(writers.size())];
        auto batch = writer.batch();
        if (step % steps_each == 0) {
            world.daemon->stop(step == steps_each ? SIGKILL : SIGTERM);
            world.start();
        } else if (step % 10 == 3) {
            // Once the server has the watch again, it keeps it through the cut.
            catch_up();
            proxies[0].plan({{Cut::At::mid_update}});
            proxies[1].plan({{Cut::At::mid_update}});
        }
        if (random.one_in(3)) {
            known[random.below(known.size())] = writer.spawn(Position{1, 0, 0}).value();
            reader.record(batch);
        }
        for (auto count = 1 + random.below(4); count != 0; --count) {
            add_random_write(batch, known, random);
        }
        reader.record(batch);
        // What has expired takes a sequence number of its own.
        reader.record(batch);
        stall = stall == 0 && random.one_in(8) ? random.below(8) : std::max(stall - 1, 0);
        if (stall == 0) {
            poll(0ms);
        }
    }
    catch_up();
    CHECK(reader.reasons.size() == 3);
    CHECK(proxies[1].resumed_at().size() > std::size_t{2} * restarts);
    CHECK((resets <= 1 + restarts && reader.resets <= 1 + restarts));
}

std::multiset<float> xs_of(const Mirror<Position>& mirror) {
    std::multiset<float> xs;
    for (const Position& position : mirror.column<Position>()) {
        xs.insert(position.x());
    }
    return xs;
}

void await_xs(Mirror<Position>& mirror, const std::multiset<float>& xs) {
    poll_until([&](auto time) { mirror.poll(time).value(); }, [&] { return xs_of(mirror) == xs; });
}

TEST_CASE("a mirror starts afresh in another history or world, where a client stops") {
    RestartableWorld world;
    const auto first = world.connect().spawn(Position{1, 0, 0}).value();
    world.daemon.reset();
    std::filesystem::copy(world.folder.path() / "data", world.folder.path() / "earlier",
                          std::filesystem::copy_options::recursive);
    world.start();
    auto mirror = Mirror<Position>::connect(world.options()).value();
    auto client = world.connect();
    const auto watch = client.watch<Position>({}, {}).value();
    CHECK((mirror.empty() && !mirror.position() && next_poll(client).value() == 1));
    world.connect().spawn(Position{2, 0, 0}).value();
    await_xs(mirror, {1, 2});
    next_poll(client).value();

    world.daemon.reset();
    poll_until([&](auto time) { mirror.poll(time).value(); },
               [&] { return mirror.outage().has_value(); });
    CHECK(mirror.find<Position>(first)->x() == 1);
    world.start("earlier");
    await_xs(mirror, {1});
    CHECK(!mirror.outage());
    CHECK(error_of(next_poll(client)).code == ErrorCode::history_lost);

    world.start("other");
    poll_until(
        [&](auto time) { mirror.poll(time).value(); },
        [&] { return mirror.outage() && mirror.outage()->code == ErrorCode::unknown_component; });
    auto writer = world.connect();
    writer.define(game_components()).value();
    writer.spawn(2, Position{5, 0, 0}).value();
    await_xs(mirror, {5, 5});
    CHECK(mirror.find<Position>(Entity{first.slot, first.generation + 2}) == nullptr);
}

TEST_CASE("a mirror follows a replay as it seeks and steps") {
    RestartableWorld world;
    auto writer = world.connect();
    const auto first = writer.spawn(Position{1, 0, 0}).value();
    writer.spawn(Position{2, 0, 0}).value();
    writer.set(first, Position{3, 0, 0}).value();
    // So that moment has a sample of the position.
    writer.mark("moved").value();
    writer.despawn(first).value();
    world.daemon.reset();

    Process replay({ECSD_PROGRAM, "replay", world.folder.path() / "data", "--serve", "--listen",
                    "unix:" + world.socket});
    while (!replay.read_line().value().starts_with("listening on ")) {
    }
    auto mover = world.connect();
    auto mirror = Mirror<Position>::connect(world.options()).value();
    const auto shows = [&](const Result<Moment>& moment, const std::multiset<float>& xs) {
        await_xs(mirror, xs);
        CHECK(mirror.position()->sequence == moment.value().sequence);
    };
    await_xs(mirror, {2});
    shows(mover.seek("2"), {1});
    shows(mover.step(), {1, 2});
    shows(mover.step(), {3, 2});
    shows(mover.step(-1), {1, 2});
    shows(mover.seek("0"), {});
    shows(mover.seek("5"), {2});
    CHECK_FALSE(mover.seek("5").value().commands.empty());
}

}  // namespace ecsd::test::mirror_test
