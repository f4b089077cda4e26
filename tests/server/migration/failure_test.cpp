#include <memory>
#include <new>
#include <set>

#include "server/migration/migrating_server.hpp"
#include "support/allocations.hpp"

namespace ecsd::test::failure_test {

auto in_namespace(const std::string& declarations) {
    return parsed(R"(include "ecsd.fbs"; namespace g; )" + declarations);
}

void populate(MigratingServer& server) {
    server.must_run({model::Define{in_namespace(R"(
        struct P { x: short; }
        table Path (collection: "list") { at: [P]; }
        table Note (sparse) { text: string; }
        table Gone (sparse) {})")}});
    server.must_run(
        {model::Spawn{2, {server.column("P", R"({"x":3})"), server.column("Gone", "{}")}},
         model::Spawn{
             2,
             {server.column("P", R"({"x":4})"), server.column("Path", R"([{"x":5},{"x":6}])"),
              server.column("Note", R"("hi")")}}});
    server.settle();
}

/// `Path` follows `P`.
Migration of_everything() {
    return {in_namespace(R"(struct Q (was: "P", sparse) { y: byte (init: 9); x: int; }
                                 table Note { text: string; n: int; })"),
            {"Gone"},
            true};
}

TEST_CASE("a migration that runs out of memory at any point is undone whole") {
    FakeDisk disk;
    MigratingServer server(disk);
    populate(server);
    const auto before = server.fingerprint();
    const auto frames = of_everything().encode(3'000'000);
    const auto start = server.sequence();
    std::size_t allowed = 0;
    for (; server.sequence() == start; ++allowed) {
        if (server.fingerprint() != before) {
            FAIL("the world has changed, with " << allowed << " allocations");
        }
        try {
            const FailingAllocation failing(allowed);
            server.execute(frames);
        } catch (const std::bad_alloc&) {
            continue;  // There was no memory for the frame that refuses the request.
        }
        REQUIRE(allowed < 10'000);
    }
    CHECK(allowed > 100);

    FakeDisk twin_disk;
    MigratingServer twin(twin_disk);
    populate(twin);
    twin.migrate(of_everything());
    CHECK(server.fingerprint() == twin.fingerprint());
    server.settle();
    FakeDisk copy(disk.files());
    CHECK(MigratingServer(copy).hash() == twin.hash());
}

TEST_CASE("a crash at any step around a migration leaves the old schema or the new one") {
    using Loss = FakeDisk::Loss;
    FakeDisk disk;
    MigratingServer server(disk, tiny_settings());
    populate(server);
    const auto old_hash = server.hash();
    // The disk before each step, and whether the client had its reply by then.
    std::vector<std::pair<std::unique_ptr<FakeDisk>, bool>> moments;
    bool is_answered = false;
    disk.before_step = [&](const FakeDisk::Step&) {
        moments.emplace_back(disk.after_kill(), is_answered);
    };
    REQUIRE_FALSE(server.migrate(of_everything()).error);
    const auto ticket = server.journal().awaited();
    server.journal().on_progress = [&] { is_answered = ticket <= server.journal().released(); };
    server.settle();
    server.snapshot();
    server.settle();
    server.close();
    disk.before_step = [](const FakeDisk::Step&) {};
    REQUIRE(moments.back().second);

    std::set<std::string> outcomes;
    for (std::size_t step = 0; step < moments.size(); ++step) {
        for (const auto loss : {Loss::everything, Loss::nothing, Loss::contents, Loss::random}) {
            CAPTURE(step, loss);
            FakeDisk left(moments[step].first->after_power_loss(loss, step));
            const MigratingServer recovered(left, tiny_settings());
            require_accepted(recovered.refusal);
            recovered.store.world().validate();
            REQUIRE((recovered.hash() == server.hash() || !moments[step].second));
            outcomes.insert(recovered.hash());
        }
    }
    CHECK(outcomes == std::set{old_hash, server.hash()});
}

TEST_CASE("the id of an undefined component is not used again after a snapshot and a restart") {
    FakeDisk disk;
    MigratingServer first(disk);
    populate(first);
    const auto gone = first.ref("Gone");
    REQUIRE(gone.id + 1 == first.store.world().catalog().id_bound());
    REQUIRE_FALSE(first.migrate({{}, {"Gone"}, true}).error);
    first.change_and_snapshot();
    first.close();

    FakeDisk copy(disk.files());
    MigratingServer second(copy);
    second.must_run({model::Define{in_namespace("table Gone (sparse) {}")}});
    CHECK(second.ref("Gone").id == gone.id + 1);
    CHECK(second.run({model::Query{{{gone}}}}).error.value_or(Error{}).code ==
          ErrorCode::schema_changed);
}

TEST_CASE("a retried migration is not made twice") {
    FakeDisk disk;
    MigratingServer first(disk);
    populate(first);
    // Made twice, this would take P from the entity that gets it in between.
    const Migration afresh{in_namespace("struct P { x: short; }"), {"P"}, true};
    const auto reply = model::decode(first.execute(afresh.encode(3'000'000)));
    REQUIRE_FALSE(reply.error);
    first.execute(
        model::encode(model::Request{model::Spawn{1, {first.column("P", "{}")}}}, 3'000'001));
    first.settle();
    FakeDisk copy(disk.files());
    MigratingServer restarted(copy);

    for (auto* server : {&first, &restarted}) {
        const auto before = server->fingerprint();
        const auto again =
            model::decode(server->execute(afresh.encode(3'000'000, true), Sequence{}));
        require_accepted(again.error);
        CHECK(again.sequence == reply.sequence);
        CHECK(again.answers.at(0).count == reply.answers.at(0).count);
        CHECK(again.answers[0].descriptions.at(0).id == server->component("P").id);
        CHECK(server->fingerprint() == before);
        CHECK(server->store.world().count(server->component("P").id) == 1);
    }
}

}  // namespace ecsd::test::failure_test
