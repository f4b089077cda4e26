#include <chrono>
#include <optional>

#include "server/replication/sites.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::test::clients_test {

using namespace std::chrono_literals;
using watching::encode_request;

/// A replica that has caught up, and a client of it.
struct Served {
    Served() {
        leader->populate(3);
        follower.follow(leader->site);
        welcome = client.receive().value();
    }

    void restart_leader() {
        follower.disconnect();
        leader.emplace(leaders_disk);
    }

    /// As the server does once a second.
    void wait(Visitor& visitor, std::chrono::seconds time) {
        follower.clock.advance(time);
        REQUIRE(visitor.plug.session.check_progress());
    }

    FakeDisk leaders_disk;
    FakeDisk disk;
    std::optional<Leader> leader{std::in_place, leaders_disk};
    Follower follower{disk};
    /// It comes before the replica has a world.
    Visitor client{follower.site};
    Frame welcome;
};

WorldPosition later(WorldPosition position, std::uint64_t changes) {
    return {position.epoch, Sequence{number(position.sequence) + changes}};
}

TEST_CASE_METHOD(Served, "a replica names its leader, and refuses whatever would write") {
    const auto& greeting = *welcome.message().body_as_Welcome();
    CHECK(view(greeting.leader()) == "there:7340");
    CHECK(greeting.read_only());
    CHECK(greeting.world()->low() == leader->journal().manifest().world.low);
    CHECK(greeting.position()->epoch() == leader->position().epoch);
    CHECK(greeting.position()->sequence() == 1);

    for (const watching::Request& request : std::vector<watching::Request>{
             {model::Query{}, model::Spawn{1}},
             {model::Despawn{model::Filter{}}},
             {watching::Migrate{.undefine = {"Health"}}},
             {watching::Mark{"a"}},
             {watching::Unmark{"a"}},
             {watching::Restore{{0, 1}, "1"}},
         }) {
        client.send(encode_request(request));
        const auto error = client.error();
        CHECK(error.code == ErrorCode::not_leader);
        CHECK(error.leader == "there:7340");
        CHECK_THAT(error.message, contains("there:7340"));
    }
    require_same_world(follower, *leader);
}

TEST_CASE_METHOD(Served, "a replica recalls a retry that it has, and knows nothing of any other") {
    const auto seen = leader->position();
    const Id id{5, 5};
    Visitor writer(leader->site, id);
    writer.send(encode_request({model::Spawn{1}}, 1));
    follower.settle();
    follower.disconnect();
    writer.send(encode_request({model::Spawn{1}}, 2));

    Visitor resumed(follower.site, id, seen);
    resumed.receive();
    resumed.send(encode_request({model::Spawn{1}}, 1, true));
    CHECK(resumed.reply().recalled);
    resumed.send(encode_request({model::Spawn{1}}, 2, true));
    const auto error = resumed.error();
    CHECK(error.code == ErrorCode::outcome_unknown);
    CHECK(error.leader == "there:7340");
    resumed.send(encode_request({model::Query{}}, 3, true));
    CHECK(resumed.reply().answers.at(0).count == 4);
}

TEST_CASE_METHOD(Served, "a replica holds a request until it has the position, and only that one") {
    follower.disconnect();
    leader->change();
    client.count_at(leader->position());
    CHECK_FALSE(client.receive());
    Visitor other(follower.site, {1, 1});
    other.receive();
    other.send(encode_request({model::Query{}}));
    CHECK(other.reply().answers.at(0).count == 3);
    wait(client, 4s);
    CHECK_FALSE(client.receive());

    SECTION("it comes") {
        follower.follow(leader->site);
        CHECK(client.reply().answers.at(0).count == 4);
    }
    SECTION("it does not come") {
        wait(client, 1s);
        CHECK(client.error().code == ErrorCode::behind);
        client.send(encode_request({model::Query{}}));
        CHECK(client.reply().answers.at(0).count == 3);
    }
}

TEST_CASE_METHOD(Served,
                 "a position that is not in the history is refused, by either kind of server") {
    const auto old = leader->position();
    restart_leader();
    leader->change();
    follower.follow(leader->site);
    const auto now = leader->position();
    for (Site* site : {&leader->site, &follower.site}) {
        for (const auto& [position, code] :
             {std::pair{old, ErrorCode::unknown}, std::pair{now, ErrorCode::unknown},
              std::pair{later(old, 1), ErrorCode::history_lost},
              std::pair{later(now, 1), ErrorCode::history_lost},
              std::pair{WorldPosition{77, {}}, ErrorCode::history_lost}}) {
            CAPTURE(to_string(position), site == &follower.site);
            Visitor asker(*site);
            asker.receive();
            asker.count_at(position);
            Visitor resumer(*site, {1, 1}, position);
            follower.settle();
            CHECK(asker.error().code == code);
            CHECK(resumer.error().code == code);
        }
    }
}

TEST_CASE_METHOD(Served,
                 "a client that resumes ahead of a replica is not told that history is lost") {
    FakeDisk lasts_disk;
    Follower last(lasts_disk);
    last.follow(follower.site);
    follower.disconnect();
    if (GENERATE(false, true)) {
        restart_leader();
    }
    leader->change();
    Site& site = GENERATE(false, true) ? last.site : follower.site;
    Visitor patient(site, {1, 1}, leader->position());
    last.settle();
    CHECK_FALSE(patient.receive());

    Visitor hasty(follower.site, {2, 2}, leader->position());
    follower.site.service.limits.lag_wait = 1s;
    Visitor hastier(follower.site, {3, 3}, leader->position());
    wait(hastier, 1s);
    CHECK(hastier.error().code == ErrorCode::behind);

    follower.follow(leader->site);
    last.settle();
    for (Visitor* visitor : {&patient, &hasty}) {
        const auto frame = visitor->receive().value();
        REQUIRE(frame.message().body_as_Welcome() != nullptr);
        CHECK(frame.message().body_as_Welcome()->position()->sequence() == 2);
    }
    last.disconnect();
}

TEST_CASE_METHOD(Served, "a replica's clients connect again when its leader has restarted") {
    client.send(
        encode_request({watching::Watch{.selection = {.components = {SampledWorld::health}}}}));
    client.reply();
    CHECK(client.update().reset);
    const auto seen = leader->position();
    restart_leader();
    follower.follow(leader->site);
    CHECK(client.error().code == ErrorCode::shutting_down);

    Visitor resumed(follower.site, {9, 9}, seen);
    CHECK(resumed.receive().value().message().body_as_Welcome()->position()->epoch() ==
          leader->position().epoch);
    resumed.send(encode_request(
        {watching::Watch{.selection = {.components = {SampledWorld::health}}, .resume = seen}}));
    resumed.reply();
    CHECK_FALSE(resumed.update().reset);
    leader->send(SampledWorld::update_all("Health.hp = 4"));
    follower.settle();
    CHECK(resumed.update().summary() == "Changed 0v1 1v1 2v1");
}

TEST_CASE_METHOD(Served, "a watch on a replica is told of a sample that comes after its change") {
    const watching::Watch watch{.target = model::Filter{.condition = "Place.x > 0"},
                                .selection = {.components = {SampledWorld::place}}};
    leader->move(0);
    leader->tick();
    leader->move(0);
    leader->move(2);
    follower.settle();
    client.send(encode_request({watch}));
    client.reply();
    CHECK(client.update().summary() == "reset; Entered 0v1");

    // The leader would take this watcher to have the values that it has itself.
    Visitor moved(leader->site, {9, 9}, leader->position());
    moved.receive();
    auto resumed = watch;
    resumed.resume = leader->position();
    moved.send(encode_request({resumed}));
    moved.reply();
    CHECK(moved.update().summary() == "reset; Entered 0v1 2v1");

    leader->tick();
    follower.settle();
    const auto update = client.update();
    CHECK(update.summary() == "Entered 2v1; Changed 0v1");
    CHECK(update.sequence == leader->sequence());
    leader->change();
    follower.settle();
    CHECK_FALSE(client.receive());
}

TEST_CASE_METHOD(Served,
                 "a replica counts times to live down with its leader, and expires nothing") {
    const auto ttl = [&] {
        const auto reply = follower.run({model::Get{model::Handles{{3, 1}}, {.ttls = true}}});
        return std::chrono::microseconds{reply.answers.at(0).rows.at(0).ttl_us};
    };
    leader->clock.advance(1h);
    leader->send({model::Spawn{.count = 1, .ttls_us = {10'000'000}}});
    follower.settle();
    CHECK(ttl() == 10s);
    follower.clock.advance(300ms);
    CHECK(ttl() == 9700ms);

    // A leader that is down keeps its time too.
    follower.clock.advance(1min);
    CHECK(ttl() == 10s - replication::Replica::longest_guess);
    leader->clock.advance(11s);
    leader->tick();
    follower.tick();
    CHECK_FALSE(follower.store.next_expiry());
    CHECK_FALSE(follower.store.expire());
    CHECK(ttl() == 0s);

    REQUIRE(leader->store.expire());
    follower.settle();
    require_same_world(follower, *leader);
}

}  // namespace ecsd::test::clients_test
