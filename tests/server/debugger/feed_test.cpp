#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "server/debugger/desk.hpp"
#include "support/catch.hpp"
#include "support/daemon/children.hpp"
#include "support/random.hpp"

namespace ecsd::test::feed_test {

using events::Kind;

/// `4 set`, for each event but notes, until one that is `last`.
Lines read_to(EventStream& feed, const std::string& last) {
    Lines lines;
    while (lines.empty() || lines.back() != last) {
        const auto event = feed.next(std::chrono::minutes{1}).value();
        CAPTURE(lines, last);
        REQUIRE(event);
        if (event->kind != Kind::remark) {
            lines.push_back(fmt::format("{} {}", number(event->heading->sequence),
                                        events::to_string(event->kind)));
        }
    }
    return lines;
}

/// A desk whose daemon comes back at the same address.
struct FixedDesk {
    std::string address() const { return "unix:" + (sockets.path() / "s").string(); }
    Client connect() const { return ecsd::connect({.address = address()}).value(); }

    TemporaryDirectory sockets;
    Desk desk{{"--listen", address()}};
};

TEST_CASE("a slow reader of the feed sees all 200 of 200 expiries") {
    const Desk desk;
    auto client = desk.connect("game");
    auto feed = client.feed({.client = "ecsd"}).value();
    std::set<Entity> doomed;
    for (int i = 0; i < 200; ++i) {
        doomed.insert(client.spawn({}, {}, std::chrono::microseconds{1 + 50 * i}).value());
    }
    while (client.count().value() != 0) {
    }

    std::multiset<Entity> expired;
    for (const auto& event : feed) {
        REQUIRE(event.command()->expired);
        expired.insert(event.command()->entities.begin(), event.command()->entities.end());
        if (expired.size() >= doomed.size()) {
            break;
        }
    }
    CHECK(expired == std::multiset(doomed.begin(), doomed.end()));
}

TEST_CASE("a feed gives each change once, across snapshots, restarts and its own resumptions") {
    const std::uint64_t seed = GENERATE(1, 2);
    CAPTURE(seed);
    Random random(seed);
    FixedDesk fixed;
    auto client = fixed.connect();
    client.spawn().value();
    auto feed = client.feed().value();

    Lines written;
    Lines read;
    std::uint64_t sequence = 1;
    const auto spawn = [&] {
        client.spawn({}, {}, std::chrono::hours{1}).value();
        written.push_back(fmt::format("{} spawn", ++sequence));
        written.push_back(fmt::format("{} set_ttl", sequence));
    };
    const auto catch_up = [&] {
        if (read.size() < written.size()) {
            const auto more = read_to(feed, written.back());
            read.insert(read.end(), more.begin(), more.end());
        }
    };
    for (int turn = 0; turn < 40; ++turn) {
        spawn();
        if (const auto choice = random.below(10); choice < 2) {
            client.snapshot().value();
        } else if (choice == 2) {
            client.mark(fmt::format("m{}", turn)).value();
            written.push_back(fmt::format("{} mark", sequence));
            catch_up();
            fixed.desk.daemon->stop(turn % 2 == 0 ? SIGKILL : SIGTERM);
            fixed.desk.restart();
            written.push_back(fmt::format("{} start", sequence));
        } else if (choice < 6) {
            catch_up();
        }
        if (!read.empty() && !read.back().ends_with("mark") && random.below(4) == 0) {
            feed = client.feed({.resume = feed.position()}).value();
        }
    }
    spawn();
    catch_up();
    CHECK(read == written);
}

TEST_CASE("a position tells apart the starts of the server that follow one change") {
    Desk desk;
    desk.out("ecsctl spawn");
    desk.restart();
    desk.restart();
    desk.out("ecsctl spawn");
    const auto client = desk.connect("reader");
    auto feed = client.feed({.since = "1"}).value();
    for (Lines left{"1 spawn", "1 start", "1 start", "2 spawn"}; left.size() > 1;) {
        read_to(feed, left.front());
        left.erase(left.begin());
        auto resumed = client.feed({.resume = feed.position()}).value();
        CHECK(read_to(resumed, "2 spawn") == left);
    }
}

TEST_CASE("a feed's filters follow a component through a rename, and a name to each new holder") {
    FixedDesk fixed;
    const Desk& desk = fixed.desk;
    desk.folder.write("old.fbs", "struct Health { hp: int; } struct Mana { mp: int; }");
    desk.folder.write("new.fbs", R"(include "ecsd.fbs";
        struct Life (was: "Health") { hp: long; })");
    desk.out("ecsctl define old.fbs; ecsctl spawn Health.hp=1 Mana");
    const auto client = fixed.connect();
    auto of_health = client.feed({.component = "Health"}).value();
    auto of_hero = client.feed({.entity = "hero"}).value();

    desk.out("ecsctl set 0v1 Health.hp=2");
    CHECK(read_to(of_health, "3 set") == Lines{"3 set"});
    desk.out("ecsctl rename 0v1 hero; ecsctl spawn Mana");
    CHECK(read_to(of_hero, "4 rename") == Lines{"4 rename"});
    REQUIRE(desk.run("ecsctl define --migrate new.fbs").status == 0);
    desk.out(R"(ecsctl update --where 'Life.hp = 2' 'Life.hp += 1'
                ecsctl despawn hero
                ecsctl spawn --name hero Mana
                ecsctl update --with Mana 'Mana.mp += 1')");
    CHECK(read_to(of_health, "7 update") == Lines{"6 redefine", "7 update"});
    CHECK(read_to(of_hero, "10 update") ==
          Lines{"7 update", "8 despawn", "9 spawn", "9 rename", "10 update"});

    fixed.desk.restart();
    desk.out("ecsctl set hero Life={}");
    CHECK(read_to(of_health, "11 set") == Lines{"11 set"});
    CHECK(read_to(of_hero, "11 set") == Lines{"11 set"});
}

TEST_CASE("a feed is told when its position has been pruned, or is not of this history") {
    const Desk desk({"--retain-age", "0s"});
    auto client = desk.connect("game");
    client.spawn().value();
    const auto early = client.position();
    desk.out(R"(for i in 1 2 3; do ecsctl spawn; ecsctl snapshot; done
                while [ $(ls world | grep -c ^snapshot-) -gt 2 ]; do sleep 0.05; done)");

    const auto behind = desk.run("ecsctl journal --follow --from " + to_string(early));
    CHECK(behind.err ==
          "ecsctl: the feed has fallen behind: the changes after sequence 1 have been pruned\n");
    CHECK(behind.status == 1);
    for (const WorldPosition foreign :
         {WorldPosition{early.epoch + 1, Sequence{4}}, WorldPosition{early.epoch, Sequence{5}}}) {
        CHECK(client.feed({.resume = foreign}).value().next().error().code ==
              ErrorCode::history_lost);
    }
}

/// The process that serves a daemon's only feed, once that has given an event.
pid_t reader_of(Desk& desk) {
    return children_of(desk.daemon->process().pid()).at(0);
}

TEST_CASE("a feed that pruning overtakes gives what it can, and then says so") {
    Desk desk({"--retain-age", "0s"});
    auto client = desk.connect("game");
    auto feed = client.feed().value();
    client.spawn().value();
    read_to(feed, "1 spawn");

    const pid_t reader = reader_of(desk);
    ::kill(reader, SIGSTOP);
    desk.out(R"(for i in 1 2 3 4; do ecsctl spawn; ecsctl snapshot; done
                while [ $(ls world | grep -c ^journal-) -gt 2 ]; do sleep 0.05; done)");
    ::kill(reader, SIGCONT);
    CHECK(read_to(feed, "2 spawn") == Lines{"2 spawn"});
    CHECK(feed.next().error().code == ErrorCode::history_lost);
    CHECK(feed.position()->sequence == Sequence{2});
}

TEST_CASE("a feed does not read its segment again for each new change") {
    Desk desk;
    desk.out("ecsctl define trails.fbs");
    auto client = desk.connect("game");
    Random random(1);
    std::vector<std::uint32_t> noise(500'000);
    std::ranges::generate(noise, [&] { return random.below(UINT32_MAX); });
    client.spawn(Column::elements("Inventory", noise)).value();
    auto feed = client.feed().value();
    const auto follow = [&] {
        client.spawn().value();
        read_to(feed, fmt::format("{} spawn", number(client.position().sequence)));
        const auto counts = read_file(fmt::format("/proc/{}/io", reader_of(desk)));
        return std::stoull(counts.substr(counts.find(' ')));
    };
    follow();
    const auto bytes_before = follow();
    for (int change = 0; change < 9; ++change) {
        follow();
    }
    CHECK(follow() - bytes_before < 3 * sizeof(std::uint32_t) * noise.size());
}

TEST_CASE("ecsctl follows the journal, and resumes from the position on a request's last line") {
    const Desk desk;
    desk.out("ecsctl spawn; ecsctl spawn --count 2");
    Process follower(desk.command("exec ecsctl journal --follow --since 2"));
    CHECK(member(follower.read_line().value(), "position").empty());
    const auto position = member(follower.read_line().value(), "position");
    CHECK(position.ends_with(":2"));
    desk.out("ecsctl despawn 0v1");
    const auto next = follower.read_line().value();
    CHECK(member(next, "kind") == "despawn");

    // It also ends by itself once no one reads it.
    CHECK(desk.out(fmt::format("ecsctl journal --follow --from {} | head -1", position)) ==
          next + '\n');
    for (const auto* flags : {"--follow --until 2", "--from 1:1", "--follow --from soon"}) {
        CHECK(desk.run(fmt::format("ecsctl journal {}", flags)).status == 2);
    }
}

}  // namespace ecsd::test::feed_test
