#include "server/journal/test_server.hpp"

namespace ecsd::test::readable_test {

using journal::SyncMode;

TEST_CASE("a change is readable once it is committed and in a file, and asking syncs nothing") {
    const auto sync = GENERATE(SyncMode::always, SyncMode::interval, SyncMode::never);
    FakeDisk disk;
    TestServer server(disk, {.sync = sync});
    server.change();
    server.spawn();
    auto& journal = server.journal();
    const auto ticket = journal.expose();
    int syncs = 0;
    disk.before_step = [&](const FakeDisk::Step& step) {
        CHECK(journal.readable() < ticket);
        syncs += step.kind == FakeDisk::Step::Kind::sync ? 1 : 0;
    };
    server.scheduler.drain();
    disk.before_step = [](const FakeDisk::Step& /*step*/) {};
    CHECK(journal.readable() == ticket);
    CHECK(syncs == (sync == SyncMode::always ? 1 : 0));
}

}  // namespace ecsd::test::readable_test
