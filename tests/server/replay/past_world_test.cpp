#include <algorithm>
#include <filesystem>
#include <thread>

#include "replay/recording.hpp"
#include "server/replay/recorded_world.hpp"

namespace ecsd::test::past_world_test {

namespace fs = std::filesystem;

/// `ecsd replay --serve`, and a client of it.
class ServedReplay {
public:
    ServedReplay(const RecordedWorld& world, std::vector<std::string> flags)
        : process_(command(world, std::move(flags))), client(connect_to(address())) {}

    Finished stop() {
        process_.signal(SIGTERM);
        return process_.wait();
    }

private:
    static std::vector<std::string> command(const RecordedWorld& world,
                                            std::vector<std::string> flags) {
        flags.insert(flags.end(), {"--serve", "--listen", "127.0.0.1:0"});
        return world.command("replay", flags);
    }

    std::string address() {
        const std::string ready = "listening on ";
        const auto line = process_.read_line().value_or("");
        INFO(process_.errors());
        REQUIRE(line.starts_with(ready));
        return line.substr(ready.size());
    }

    Process process_;

public:
    Client client;
};

void play_with_snapshot(RecordedWorld& world) {
    world.play_to(4);
    world.client().mark("early").value();
    world.play_to(8);
    world.client().snapshot().value();
    world.play_to(14);
}

TEST_CASE("a served replay is a world of its own that refuses every change") {
    RecordedWorld world;
    play_with_snapshot(world);
    ServedReplay past(world, {"--until", "early", "--verify"});
    auto& client = past.client;

    CHECK(std::ranges::count(client.server().features, "replay") == 1);
    CHECK(std::ranges::count(client.server().features, "journal") == 0);
    CHECK(client.server().world != world.id);
    CHECK(client.get<game::Health>("grunt 4").value().hp == 3);
    const auto error = error_of(client.spawn(game::Health{}));
    CHECK(error.code == ErrorCode::read_only);
    CHECK_THAT(error.message, contains("--until 4 --into"));
    CHECK(error_of(client.despawn("grunt 4")).code == ErrorCode::read_only);
    CHECK_FALSE(client.mark("here"));
    CHECK(client.hash().value() == world.hashes[4]);

    client.seek("14").value();
    CHECK(last_line_of(past.stop()) == world.last_line(14));
}

TEST_CASE("a served replay seeks and steps both ways and tells who made each change") {
    RecordedWorld world;
    play_with_snapshot(world);
    ServedReplay past(world, {});
    auto& client = past.client;
    const auto check = [&](const auto& result, std::uint64_t sequence) {
        CAPTURE(sequence);
        const auto& moment = result.value();
        CHECK(moment.sequence == Sequence{sequence});
        CHECK(client.hash().value() == world.hashes[sequence]);
        CHECK(moment.client == (sequence == 0 ? "" : "combat"));
        CHECK(moment.time <= world.times[sequence]);
        CHECK((sequence == 0 || moment.time >= world.times[sequence - 1]));
    };

    for (std::uint64_t sequence = 14; sequence-- > 0;) {
        check(client.step(-1), sequence);
    }
    for (std::uint64_t sequence = 2; sequence <= 14; sequence += 2) {
        check(client.step(2), sequence);
    }
    check(client.seek("early"), 4);
    check(client.step(0), 4);
    check(client.seek("11"), 11);
    CHECK(last_line_of(past.stop()) == world.last_line(11));
}

TEST_CASE("a failed seek leaves the world where it was") {
    RecordedWorld world;
    play_with_snapshot(world);
    world.stop();
    world.damage_change(6);
    ServedReplay past(world, {"--until", GENERATE("3", "12")});
    auto& client = past.client;
    const auto before = client.hash().value();

    CHECK(error_of(client.seek("7")).code == ErrorCode::damaged);
    CHECK(client.hash().value() == before);
    CHECK_THAT(error_of(client.seek("15")).message, contains("past the end"));
    CHECK_THAT(error_of(client.seek("erly")).message, contains("Did you mean"));
    CHECK_THAT(error_of(client.step(INT64_MAX)).message, contains("past the end"));
    CHECK_THAT(error_of(client.step(INT64_MIN)).message, contains("beyond the start"));
    CHECK(client.hash().value() == before);

    client.seek("5").value();
    CHECK(last_line_of(past.stop()) == world.last_line(5));
}

TEST_CASE("a served replay goes back no further than its start and says how far it reaches") {
    RecordedWorld world;
    play_with_snapshot(world);
    ServedReplay past(world, {"--since", "early", "--until", "6"});

    const auto history = past.client.stats().value().history.value();
    CHECK(history.oldest_sequence == Sequence{4});
    CHECK(history.newest_sequence == Sequence{14});
    REQUIRE(history.marks.size() == 1);
    CHECK(history.marks[0].label == "early");
    CHECK_THAT(error_of(past.client.step(-3)).message, contains("--since"));
    past.client.step(-2).value();
    CHECK(last_line_of(past.stop()) == world.last_line(4));
}

TEST_CASE("a fork is a new world that knows its parent and goes on") {
    RecordedWorld world;
    play_with_snapshot(world);
    const std::uint64_t sequence = GENERATE(0, 10);
    const auto fork = world.beside("forks/what-if");
    CHECK(last_line_of(world.replay({"--until", std::to_string(sequence), "--into", fork})) ==
          world.last_line(sequence));

    const auto manifest = replay::open_archive(fork).value().manifest.value();
    CHECK(manifest.world != world.id);
    CHECK(manifest.parent == world.id);
    CHECK(manifest.parent_position.sequence == Sequence{sequence});
    CHECK(last_line_of(run({ECSD_PROGRAM, "replay", fork})) == world.last_line(sequence));

    const Daemon daemon({"--data", fork});
    auto client = connect_to(daemon.address());
    CHECK(client.server().world == manifest.world);
    CHECK(client.hash().value() == world.hashes[sequence]);
    client.spawn({}, "newcomer").value();
    CHECK(last_line_of(run({ECSD_PROGRAM, "replay", fork, "--verify"})) ==
          "sequence " + std::to_string(sequence + 1) + " hash " + client.hash().value());
    if (sequence > 0) {
        CHECK_THAT(run({ECSD_PROGRAM, "replay", fork, "--until", "9"}).err,
                   contains("before this world was forked"));
    }
}

TEST_CASE("a served replay expires nothing and a fork goes on from the time that was left") {
    using namespace std::chrono_literals;
    RecordedWorld world;
    const auto spark =
        world.client()
            .spawn(2, {}, {"spark", "ember"}, std::vector<std::chrono::microseconds>{1ms, 1h})
            .value()
            .front();
    std::this_thread::sleep_for(5ms);
    REQUIRE_THAT(error_of(world.client().get<Name>(spark)).message,
                 contains("expired at sequence 3"));
    const auto hash = world.client().hash().value();

    ServedReplay past(world, {"--until", "2"});
    const auto left = past.client.get<Ttl>("spark").value();
    CHECK(left > 0us);
    CHECK(left <= 1ms);
    std::this_thread::sleep_for(40ms);
    CHECK(past.client.get<Ttl>("spark").value() == left);
    past.client.step(1).value();
    CHECK(past.client.hash().value() == hash);
    const auto at_fork = past.client.get<Ttl>("ember").value().value();
    CHECK(at_fork <= 1h - 1ms);

    const auto fork = world.beside("fork");
    REQUIRE(world.replay({"--until", "3", "--into", fork}).status == 0);
    const Daemon daemon({"--data", fork});
    auto client = connect_to(daemon.address());
    CHECK(client.hash().value() == hash);
    CHECK(client.get<Ttl>("ember").value() <= at_fork);
    CHECK(client.get<Ttl>("ember").value() > 59min);
}

TEST_CASE("a fork takes only a new or empty directory") {
    RecordedWorld world;
    const TemporaryDirectory target;
    const auto file = target.write("notes", "mine");

    CHECK_THAT(refusal_of(world.replay({"--into", target.path()})),
               contains("2 ecsd: ") && contains("is not empty"));
    CHECK_THAT(refusal_of(world.replay({"--into", file})), contains("is a file"));
    CHECK(read_file(file) == "mine");
    fs::remove(file);
    CHECK(last_line_of(world.replay({"--into", target.path()})) == world.last_line(1));
}

TEST_CASE("a fork that cannot be written leaves nothing behind") {
    RecordedWorld world;
    world.play_to(30);
    auto command = world.command("replay", {"--into", world.beside("forks/what-if")});
    command.insert(command.begin(), {"sh", "-c", "ulimit -f 1 && exec \"$@\"", "sh"});

    CHECK_THAT(refusal_of(run(command)), contains("1 ecsd: ") && contains("No world was made"));
    CHECK_FALSE(fs::exists(world.beside("forks")));
}

}  // namespace ecsd::test::past_world_test
