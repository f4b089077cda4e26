#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "server/journal/test_server.hpp"
#include "support/catch.hpp"

namespace ecsd::test::unmark_test {

using Labels = std::vector<std::string>;

/// The kept mark `save`, which a later snapshot and the kept mark `other` also know of.
struct Marked {
    Marked() {
        server.change();
        server.mark("save", true);
        server.change_and_snapshot();
        server.mark("other", true);
        server.settle();
    }

    FakeDisk disk;
    TestServer server{disk};
};

TEST_CASE("an unmarked label and its snapshot are gone from a backup and can be used again") {
    Marked world;
    auto& server = world.server;
    const auto answer = server.unmark("SAVE");
    CHECK(server.mark("save", true)->error.value().code == ErrorCode::name_taken);
    CHECK(names_in(server.read_backup(server.begin_backup()), "kept-") == Labels{"kept-other"});
    REQUIRE((answer->is_given && !answer->error));
    CHECK(server.labels() == Labels{"other"});
    CHECK(names_in(world.disk.files(), "kept-") == Labels{"kept-other"});

    FakeDisk copy(server.read_backup(server.begin_backup()));
    CHECK(TestServer(copy).labels() == Labels{"other"});

    server.change();
    server.mark("save", false);
    server.settle();
    FakeDisk later(world.disk.after_power_loss(FakeDisk::Loss::everything));
    const TestServer restarted(later);
    const auto stats = restarted.journal().admin().stats();
    REQUIRE(restarted.labels() == Labels{"other", "save"});
    CHECK(stats->marks[1].sequence == Sequence{3});
    CHECK_FALSE(stats->marks[1].kept);
}

TEST_CASE("after a crash at any step of an unmark no snapshot is left without its label") {
    Marked world;
    std::vector<std::unique_ptr<FakeDisk>> crashes;
    world.disk.before_step = [&](const FakeDisk::Step&) {
        crashes.push_back(world.disk.after_kill());
    };
    world.server.unmark("save");
    world.server.settle();
    world.disk.before_step = [](const FakeDisk::Step&) {};
    crashes.push_back(world.disk.after_kill());

    for (const auto& crashed : crashes) {
        using enum FakeDisk::Loss;
        for (const auto loss : {everything, nothing, contents, random}) {
            FakeDisk disk(crashed->after_power_loss(loss));
            TestServer server(disk);
            if (server.labels() != Labels{"other"}) {
                REQUIRE(crashed != crashes.back());
                const auto again = server.unmark("save");
                server.settle();
                REQUIRE_FALSE(again->error);
            }
            CHECK(server.labels() == Labels{"other"});
            CHECK(names_in(disk.files(), "kept-") == Labels{"kept-other"});
        }
    }
}

TEST_CASE("an unmark that cannot be done says why and keeps the mark") {
    Marked world;
    auto& server = world.server;
    CHECK(server.unmark("saev")->error.value().message ==
          R"(no mark has the label "saev". Did you mean "save"?)");
    CHECK(server.unmark("../world")->error.value().code == ErrorCode::invalid_argument);
    server.mark("slow", true);
    CHECK_THAT(server.unmark("slow")->error.value().message, contains("is being written"));
    server.settle();

    world.disk.fails = [](const FakeDisk::Step& step) {
        return step.kind == FakeDisk::Step::Kind::remove;
    };
    const auto answer = server.unmark("save");
    server.settle();
    CHECK(answer->error.value().code == ErrorCode::disk_error);
    CHECK(server.journal().admin().stats()->marks[0].kept);
}

}  // namespace ecsd::test::unmark_test
