#include <deque>

#include <sys/resource.h>

#include "end_to_end/served_world.hpp"

namespace ecsd::test::descriptors_test {

TEST_CASE("clients cannot take the descriptors that segments, snapshots and backups need") {
    const TemporaryDirectory data;
    ServedWorld world({"--data", data.path()});
    const rlimit scarce{100, 100};
    REQUIRE(prlimit(world.daemon.process().pid(), RLIMIT_NOFILE, &scarce, nullptr) == 0);

    std::deque<RawClient> crowd;
    Message answer;
    do {
        REQUIRE(crowd.size() < scarce.rlim_cur);
        crowd.emplace_back(world.tcp_address).send(hello_frame());
        answer = crowd.back().receive();
    } while (answer.kind == "Welcome");
    check_error(answer, "Error", "LimitExceeded", "ulimit -n");

    // A backup holds every file open, and each snapshot adds two.
    const auto commands = bare_commands();
    const auto write_and_snapshot = [&] {
        CHECK(world.admin.call({world.counter.spawn(1)}).error.empty());
        CHECK(world.admin.call({commands.at("Snapshot")}).error.empty());
    };
    int backups = 0;
    for (; world.admin.call({commands.at("Backup")}).code.empty(); ++backups) {
        REQUIRE(backups < 20);
        write_and_snapshot();
    }
    CHECK(backups > 3);
    write_and_snapshot();

    crowd.clear();
    world.await_departure("tester");
    CHECK(RawClient(world.tcp_address, "late").call({commands.at("Backup")}).error.empty());
}

}  // namespace ecsd::test::descriptors_test
