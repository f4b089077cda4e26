#include "net/session.hpp"

#include <string>

#include "end_to_end/wire/incoming.hpp"
#include "end_to_end/wire/outgoing.hpp"
#include "server/net/link.hpp"
#include "server/net/service_fixture.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace ecsd::test::session_test {

using namespace std::chrono_literals;
using net::Session;

TEST_CASE("a Hello must be whole within its time however it trickles in") {
    ServiceFixture fixture;
    Link link(fixture);
    fixture.time += 5s - 1ns;
    link.send(hello_frame().substr(0, 9));
    CHECK(link.survives_check());

    fixture.time += 1ns;
    CHECK(!link.survives_check());
    CHECK(link.receive().code == "TimedOut");

    fixture.time += 5s - 1ns;
    CHECK(link.session.check_progress());
    fixture.time += 1ns;
    CHECK(!link.session.check_progress());
}

TEST_CASE("an idle session never times out and a frame that stops does") {
    ServiceFixture fixture;
    Link link(fixture);
    link.greet();
    fixture.time += 24h;
    CHECK(link.survives_check());

    for (const char byte : request_frame(1).substr(0, 6)) {
        link.send({&byte, 1});
        fixture.time += 60s - 1ns;
        CHECK(link.survives_check());
    }
    fixture.time += 1ns;
    CHECK(!link.survives_check());
    const auto error = link.receive();
    CHECK(error.code == "TimedOut");
    CHECK_THAT(error.error, contains("after 6 bytes"));
}

TEST_CASE("a staged request that stops is refused, and its session goes on") {
    ServiceFixture fixture;
    Link link(fixture);
    link.greet();
    const auto idle_bytes = link.session.memory_bytes();
    for (int part = 0; part < 2; ++part) {
        link.send(request_frame(1, {define_counter()}, {.more = true}));
        fixture.time += 60s - 1ns;
        CHECK(link.survives_check());
        CHECK(link.session.outbox().empty());
    }
    fixture.time += 1ns;
    CHECK(link.survives_check());
    CHECK(link.receive().code == "TimedOut");
    CHECK(link.session.memory_bytes() == idle_bytes);

    link.send(request_frame(1) + request_frame(2));
    const auto next = link.receive();
    CHECK(next.number == 2);
    CHECK(next.sequence == 0);
}

TEST_CASE("a full outbox holds requests back without timing them out") {
    ServiceFixture fixture;
    Link link(fixture);
    link.greet();
    link.send(request_frame(1, {define_counter()}));
    const auto counter = link.receive().defined;
    link.send(request_frame(2, {counter.spawn(200'000)}) + request_frame(3));
    CHECK(link.session.counters().requests == 2);
    CHECK(!link.session.wants_input());
    fixture.time += 24h;
    CHECK(link.survives_check());

    CHECK(link.receive().number == 2);
    link.run();
    CHECK(link.receive().number == 3);
    CHECK(link.session.wants_input());
}

TEST_CASE("an ending session is cut off only once its client stops reading") {
    ServiceFixture fixture;
    Link link(fixture);
    link.send(hello_frame() + request_frame(1));
    fixture.time += 24h;
    link.session.end({ErrorCode::shutting_down, "goodbye"});
    fixture.time += 59s;
    CHECK(link.session.check_progress());

    link.receive();
    fixture.time += 59s;
    CHECK(link.session.check_progress());
    fixture.time += 1s;
    CHECK(!link.session.check_progress());
}

TEST_CASE("a turn ends after a number of frames or a length of time") {
    ServiceFixture fixture;
    Link link(fixture);
    link.greet();
    link.deliver(repeated(request_frame(0), Session::frames_per_turn + 1));

    SECTION("quick requests") {
        link.session.take_turn();
        CHECK(link.session.counters().requests == Session::frames_per_turn);
    }
    SECTION("slow requests") {
        fixture.tick = Session::turn_length;
        link.session.take_turn();
        CHECK(link.session.counters().requests == 1);
    }
    CHECK(link.session.has_work());
    link.run();
    CHECK(link.session.counters().requests == Session::frames_per_turn + 1);
}

TEST_CASE("a follower that is always behind the log still gets its requests run") {
    ServiceFixture fixture;
    Link link(fixture);
    link.greet();
    link.send(request_frame(1, {read_log({.follow = true})}));
    link.receive();
    for (int i = 0; i < 2000; ++i) {
        fixture.log.write(log::Level::info, std::string(2000, '.'));
    }
    link.session.take_turn();
    REQUIRE(link.session.outbox().is_full());

    link.send(request_frame(2));
    for (int page = 0; page < 3; ++page) {
        link.receive();
        link.run();
    }
    CHECK(link.session.counters().requests == 2);
    CHECK(link.session.outbox().is_full());
}

TEST_CASE("tiny staged frames count for the memory that they hold") {
    ServiceFixture fixture({.request_bytes = 256 * kibibyte});
    Link link(fixture);
    link.greet();
    const auto idle_bytes = fixture.buffers.used_bytes();
    for (int i = 0; i < 256; ++i) {
        link.send(request_frame(1, {}, {.more = true}));
    }
    CHECK(link.session.memory_bytes() == fixture.buffers.used_bytes());
    CHECK(link.session.outbox().empty());

    link.send(request_frame(1, {}, {.more = true}));
    CHECK_THAT(link.receive().error, contains("--max-request-bytes"));
    CHECK(fixture.buffers.used_bytes() == idle_bytes);
}

TEST_CASE("statistics give the uptime and the percentiles of the time that requests took") {
    ServiceFixture fixture;
    Link link(fixture);
    link.greet();
    const std::vector<std::pair<int, std::chrono::nanoseconds>> runs{
        {500, 3ns}, {400, 5ns}, {90, 7ns}, {9, 11ns}, {1, 13ns}};
    const auto ping = request_frame(1);
    for (const auto& [count, duration] : runs) {
        fixture.tick = duration;
        for (int i = 0; i < count; ++i) {
            link.send(ping);
            link.receive();
        }
    }
    fixture.time += 2s;
    link.send(request_frame(2, {stats()}));
    const auto statistics = link.receive().statistics;
    CHECK(statistics.latency_ns == std::vector<std::uint64_t>{3, 5, 7, 11, 13});
    CHECK(statistics.uptime_ms == 2000);
}

/// A journal whose disk finishes when the test says.
struct SlowHistory final : commands::CommitLog, commands::Durability {
    Result<void> append(Sequence sequence, std::optional<commands::WorldTime> /*time*/,
                        std::span<const std::byte> /*record*/) override {
        appended = static_cast<std::uint64_t>(sequence);
        return {};
    }
    commands::Ticket awaited() const override { return commands::Ticket{appended}; }
    commands::Ticket released() const override { return commands::Ticket{synced}; }
    bool is_congested() const override { return appended - synced >= most_unsynced; }

    std::uint64_t appended = 0;
    std::uint64_t synced = 0;
    std::uint64_t most_unsynced = 3;
};

TEST_CASE("nothing that shows a change is sent before the change is durable") {
    SlowHistory history;
    ServiceFixture fixture;
    fixture.store.attach({.log = &history, .durability = &history});
    Link writer(fixture);
    Link reader(fixture);
    writer.greet();
    reader.greet();

    reader.send(request_frame(1, {count_entities()}));
    writer.send(request_frame(1, {define_counter()}));
    reader.send(request_frame(2, {count_entities()}));
    Link newcomer(fixture);
    newcomer.send(hello_frame());

    CHECK(reader.receive().sequence == 0);
    for (const Link* link : {&writer, &reader, &newcomer}) {
        CHECK(link->session.outbox().has_held());
        CHECK(!link->session.outbox().has_ready());
    }
    history.synced = 1;
    CHECK(writer.receive().sequence == 1);
    CHECK(reader.receive().sequence == 1);
    CHECK(newcomer.receive().welcome.position[1] == 1);
}

TEST_CASE("requests run while the disk is busy until too much is unsynced") {
    SlowHistory history;
    ServiceFixture fixture;
    fixture.store.attach({.log = &history, .durability = &history});
    Link link(fixture);
    link.greet();

    std::string frames;
    for (std::uint64_t number = 1; number <= 5; ++number) {
        frames += request_frame(number, {define_counter("C" + std::to_string(number))});
    }
    link.send(frames);
    CHECK(history.appended == history.most_unsynced);
    CHECK(!link.session.wants_input());

    history.synced = history.appended;
    link.run();
    CHECK(history.appended == 5);
}

/// A journal on a full disk, which starts to make room whenever it turns a record down.
struct CrampedHistory final : commands::CommitLog, commands::Durability {
    Result<void> append(Sequence /*sequence*/, std::optional<commands::WorldTime> /*time*/,
                        std::span<const std::byte> /*record*/) override {
        makes_room = !has_room;
        return has_room ? Result<void>{} : Error{ErrorCode::disk_full, "no room"};
    }
    bool is_congested() const override { return makes_room; }

    bool has_room = false;
    bool makes_room = false;
};

TEST_CASE("a request that finds the disk full waits once for room and keeps its place") {
    CrampedHistory history;
    ServiceFixture fixture;
    fixture.store.attach({.log = &history, .durability = &history});
    Link link(fixture);
    link.greet();
    link.send(request_frame(1, {define_counter()}) + request_frame(2, {count_entities()}));
    CHECK(link.session.outbox().empty());

    history.has_room = GENERATE(false, true);
    for (int wait = 0; wait < 2; ++wait) {
        history.makes_room = false;
        link.run();
    }
    const auto first = link.receive();
    CHECK(first.number == 1);
    CHECK(first.code == (history.has_room ? "" : "DiskFull"));
    CHECK(link.receive().sequence == (history.has_room ? 1U : 0U));
}

}  // namespace ecsd::test::session_test
