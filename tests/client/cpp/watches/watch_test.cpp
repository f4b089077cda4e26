#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/support/fake_server.hpp"
#include "client/cpp/watching.hpp"
#include "types/description_codec.hpp"

namespace ecsd::test::watch_test {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;
using std::optional;

/// Writes down a watch of `Health` and an optional `Position`.
struct Diary {
    using Callbacks = WatchCallbacks<Health, optional<Position>>;

    static std::string cells(const Health* health, optional<Position*> place) {
        return (health != nullptr ? " hp" + std::to_string(health->hp()) : "") +
               (!place              ? ""
                : *place != nullptr ? " here"
                                    : " nowhere");
    }

    Callbacks callbacks() {
        return {
            .reset = [this] { lines.emplace_back("reset"); },
            .removed =
                [this](Entity, WatchEvent why, Health* health, optional<Position*> place) {
                    lines.push_back((why == WatchEvent::despawned ? "despawned" : "unmatched") +
                                    cells(health, place));
                },
            .added = [this](Entity, Health& health,
                            Position* place) { lines.push_back("added" + cells(&health, place)); },
            .changed =
                [this](Entity, Health* health, optional<Position*> place) {
                    lines.push_back("changed" + cells(health, place));
                }};
    }

    template <class Subject>
    Result<Watch> watch(Client& client, const Subject& subject, const WatchOptions& options = {}) {
        return client.watch<Health, optional<Position>>(subject, callbacks(), options);
    }

    Lines next(Client& client) {
        next_poll(client).value();
        return std::exchange(lines, {});
    }

    Lines lines;
};

TEST_CASE("a watch tells what was added, changed and removed, and resumes where it was") {
    TestWorld world;
    Client& writer = world.client;
    const auto hero = writer.spawn(Health{1, 9}, "hero").value();
    optional<Client> client = world.connect();
    Diary diary;
    const Filter weak{.where = "Health.hp < 5"};
    auto watch = diary.watch(*client, weak, {.last_values = true}).value();
    client->hash().value();
    CHECK((diary.lines.empty() && !watch.position()));
    CHECK(diary.next(*client) == Lines{"reset", "added hp1 nowhere"});

    writer.set(hero, Position{}).value();
    CHECK(diary.next(*client) == Lines{"changed here"});
    auto batch = writer.batch();
    batch.remove<Position>(hero);
    batch.set(hero, Health{2, 9});
    const auto pet = batch.spawn({Health{3, 3}, Position{}});
    const auto spawned = batch.execute().value()[pet];
    CHECK(diary.next(*client) == Lines{"added hp3 here", "changed hp2 nowhere"});
    CHECK(watch.position() == writer.position());
    CHECK(client->position() == writer.position());

    client.reset();
    poll_until([](auto) {}, [&] { return writer.stats().value().client_count == 1; });
    writer.despawn(spawned).value();
    writer.set(hero, Health{7, 9}).value();
    client = world.connect();
    watch = diary.watch(*client, weak, {.last_values = true, .resume = watch.position()}).value();
    CHECK(diary.next(*client) == Lines{"despawned hp3 here", "unmatched hp7"});

    const std::vector listed{hero, spawned};
    CHECK(error_of(diary.watch(*client, listed)).code == ErrorCode::stale_handle);
    watch = diary.watch(*client, listed, {.if_unable = IfUnable::skip}).value();
    CHECK(diary.next(*client) == Lines{"reset", "added hp7 nowhere"});
    watch = diary.watch(*client, "hero", {.interval = 1h, .resume = WorldPosition{}}).value();
    CHECK(diary.next(*client) == Lines{"reset", "added hp7 nowhere"});
    writer.despawn(hero).value();
    // The other is kept for the first client, since the second resumed a copy.
    CHECK(client->stats().value().watches == 2);
    CHECK(client->poll(20ms).value() == 0);
}

TEST_CASE("a client that does not poll holds few updates, and then catches up") {
    TestWorld world;
    Client& client = world.client;
    // Enough for the first update to span frames.
    const auto crowd = client.spawn(30'000, Health{}).value();
    std::vector<std::size_t> sizes;
    int hp = 0;
    const auto updated = [&](const WatchUpdate<Health>& update) {
        std::size_t& size = sizes.emplace_back();
        for (const auto& [entities, healths] : update.added) {
            size += healths.size();
        }
        for (const auto& [entities, healths] : update.changed) {
            size += entities.size();
            hp = healths->back().hp();
        }
    };
    const auto watch = client.watch<Health>({}, {.updated = updated}).value();
    for (int i = 1; i <= 20; ++i) {
        client.set(crowd[i], Health{i, i}).value();
    }
    CHECK(client.poll(0ms).value() == 2);
    CHECK(next_poll(client).value() == 1);
    CHECK(sizes == std::vector<std::size_t>{30'000, 1, 19});
    CHECK(hp == 20);
}

TEST_CASE("callbacks may make requests, cancel and throw") {
    TestWorld world;
    Client& client = world.client;
    client.spawn(3, Health{}).value();
    int calls = 0;
    Watch once;
    const auto tag_one = [&](Entity entity, Health&) {
        ++calls;
        client.set(entity, type<Enemy>).value();
        CHECK(error_of(client.poll(0ms)).code == ErrorCode::invalid_argument);
        once = {};
    };
    once = client.watch<Health>({}, {.added = tag_one}).value();
    const auto fail = [](const RawWatchUpdate& update) {
        if (!update.parts.empty()) {
            throw std::range_error("from the callback");
        }
    };
    const auto failing = client.watch_raw({.with = {"Enemy"}}, {}, fail).value();
    CHECK_THROWS_AS(poll_until([&](auto time) { client.poll(time).value(); }, [] { return false; }),
                    std::range_error);
    CHECK((calls == 1 && failing.error().has_value()));

    once = client.watch<Health>({}, {.added = tag_one}).value();
    auto batch = client.batch();
    batch.spawn(Health{});
    batch.stage().value();
    once.cancel();
    batch.execute().value();
    CHECK(client.poll(0ms).value() == 0);
    CHECK((calls == 1 && client.stats().value().watches == 0));
}

struct Span {
    std::int32_t low;
    std::int32_t high;
};

}  // namespace ecsd::test::watch_test

template <>
inline constexpr std::string_view ecsd::component_name<ecsd::test::watch_test::Span> = "test.Span";

namespace ecsd::test::watch_test {

Component span_component(const std::vector<std::string>& names) {
    std::vector<Field> fields;
    fields.reserve(names.size());
    for (const auto& name : names) {
        fields.push_back({name, FieldType::int32});
    }
    return value_component(detail::name_of<Span>(), fields);
}

TEST_CASE("a migration ends typed watches, and raw ones go on with its descriptions") {
    const bool while_away = GENERATE(false, true);
    CAPTURE(while_away);
    RestartableWorld world;
    auto client = world.connect();
    client.define({span_component({"low", "high"})}).value();
    const auto entity = client.spawn({Span{1, 2}, Health{3, 3}}).value();
    Lines seen;
    const auto note_first_field = [&](const RawWatchUpdate& update) {
        const RawColumn& column = update.parts.at(0).chunk.columns.at(0);
        seen.push_back((update.reset ? "reset " : "") +
                       update.components->at(column.id).layout->fields[0].name +
                       std::to_string(static_cast<int>(column[0][0])));
    };
    const auto raw = client.watch_raw({}, {.components = {type<Span>}}, note_first_field).value();
    const auto typed =
        client.watch<Span>({}, {.added = [](Entity, Span& span) { CHECK(span.low == 1); }}).value();
    auto mirror = Mirror<Span>::connect(world.options()).value();
    next_poll(mirror).value();
    poll_until([&](auto time) { client.poll(time).value(); },
               [&] { return typed.position() && raw.position(); });

    if (while_away) {
        world.daemon.reset();
        world.start();
    }
    auto admin = world.connect();
    const auto dry = admin.migrate({span_component({"low"})}, {.dry_run = true}).value();
    REQUIRE(dry.plan.size() == 1);
    CHECK((dry.plan[0].lossy_entities == 1 && dry.plan[0].first_lossy_entity == entity &&
           dry.components.empty()));
    CHECK(error_of(admin.migrate({span_component({"low"})})).code == ErrorCode::data_loss);
    // The size stays, so only the descriptions can tell.
    CHECK(admin.migrate({span_component({"high", "low"})}).value().components.at(0).revision == 2);

    CHECK(error_of(next_poll(mirror)).code == ErrorCode::schema_changed);
    CHECK(error_of(mirror.poll(0ms)).code == ErrorCode::schema_changed);
    CHECK(mirror.find<Span>(entity)->low == 1);
    int failures = 0;
    poll_until([&](auto time) { failures += client.poll(time) ? 0 : 1; },
               [&] { return typed.error() && seen.size() == 2; });
    CHECK((failures == 1 && typed.error()->code == ErrorCode::schema_changed));
    CHECK(error_of(client.set(entity, Span{})).code == ErrorCode::schema_changed);
    CHECK(error_of(client.watch<Span>({}, {})).code == ErrorCode::schema_changed);

    admin.migrate({span_component({"low"})}, {.allow_loss = true}).value();
    next_poll(client).value();
    CHECK(seen == Lines{"reset low1", "reset high2", "reset low1"});
}

struct BadUpdate {
    std::string complaint;
    bool reset = true;
    wire::WatchEvent event = wire::WatchEvent::Entered;
    std::uint32_t column_id = 0;
    std::size_t bytes = sizeof(Span);
    std::vector<std::uint8_t> present{};
    int copies = 1;
    std::vector<wire::Handle> causes{};
};

void send_update(Peer& peer, const Component& component, const BadUpdate& update) {
    peer.send_message([&](Builder& builder) {
        const wire::ComponentRef reference{update.column_id, 1};
        const std::vector<std::uint8_t> data(update.bytes);
        const std::vector handles{wire::Handle{0, 1}};
        const std::vector columns{
            wire::CreateColumnDirect(builder, &reference, &data, nullptr, false, &update.present)};
        const std::vector parts{wire::CreateWatchPartDirect(
            builder, update.event, wire::CreateRowsDirect(builder, &handles, &columns), false,
            false, &update.causes)};
        const std::vector descriptions{encode_description(builder, component)};
        return wire::CreateWatchUpdateDirect(builder, 1, 5, update.reset, &descriptions, &parts);
    });
}

TEST_CASE("an update that breaks the protocol closes the client") {
    const auto bad = GENERATE(values<BadUpdate>({
        {.complaint = "not a reset", .reset = false},
        {.complaint = "out of order", .event = wire::WatchEvent::Changed},
        {.complaint = "unknown kind", .event = static_cast<wire::WatchEvent>(7)},
        {.complaint = "not described", .column_id = 3},
        {.complaint = "size", .bytes = 4},
        {.complaint = "lacks", .present = {0}},
        {.complaint = "window", .copies = 3},
        {.complaint = "causes", .causes = {{1, 1}}},
    }));
    Component component = span_component({"low", "high"});
    component.revision = 1;
    const FakeServer server([&](Peer& peer) {
        peer.welcome();
        peer.describe(component);
        peer.reply(peer.read_number(), counts({1}));
        peer.read();
        for (int i = 0; i < bad.copies; ++i) {
            send_update(peer, component, bad);
        }
        peer.await_hang_up();
    });
    auto client = server.connect();
    const auto watch = client.watch<Span>({}, {}).value();
    const Error error = error_of(client.hash());
    CHECK((error.code == ErrorCode::malformed && !client.is_open()));
    CHECK_THAT(error.message, contains(bad.complaint));
}

TEST_CASE("polls return while the server is away, and go on when it is back") {
    RestartableWorld world;
    auto options = world.options();
    options.reconnect_timeout = 1h;
    auto client = ecsd::connect(options).value();
    Diary diary;
    const auto watch = diary.watch(client, Filter{}).value();
    CHECK(diary.next(client) == Lines{"reset"});
    auto feed = client.feed().value();

    world.daemon.reset();
    for (const auto time : {0ms, 0ms, 30ms, 0ms}) {
        CHECK(client.poll(time).value() == 0);
        CHECK_FALSE(feed.next(time).value());
    }
    world.start();
    // Either kind of call ends the outage.
    auto other = world.connect();
    (GENERATE(false, true) ? client : other).spawn(Health{1, 9}).value();
    poll_until([&](auto /*time*/) { client.poll(0ms).value(); },
               [&] { return std::ranges::count(diary.lines, "added hp1 nowhere") > 0; });
    CHECK(feed.next().value());
}

TEST_CASE("polls give up on a server that stays away") {
    RestartableWorld world;
    auto options = world.options();
    options.reconnect_timeout = 100ms;
    auto client = ecsd::connect(options).value();
    world.daemon.reset();
    CHECK_THAT(error_of(next_poll(client)).message,
               contains("100 ms of reconnecting did not help"));
}

}  // namespace ecsd::test::watch_test
