#include <string>
#include <vector>

#include <fmt/format.h>

#include "server/migration/migrating_server.hpp"

namespace ecsd::test::enum_rename_test {

std::vector<Component> with_job(const std::string& job, const std::string& more = {}) {
    return parsed(fmt::format(
        R"(include "ecsd.fbs"; enum Job : ubyte {} struct Role {{ job: Job; }} {})", job, more));
}

/// A miner, in components and a template that no migration is given.
struct Mine {
    Mine() {
        server.must_run({model::Define{with_job("{ Idle, Miner, Cook }", R"(
            table Past (collection: "list") { jobs: [Job]; }
            table Card { job: Job = Miner; }
            table Hand (template) { role: Role (init: '{"job":"Miner"}'); })")}});
        const model::Spawn spawn{
            .count = 1,
            .columns = {server.column("Past", R"(["Cook","Miner"])"), server.column("Card", "{}")},
            .from_template = server.ref("Hand")};
        miner = server.must_run({spawn}).answers.at(0).entities().at(0);
    }

    std::string refusal(const std::string& job) {
        return server.migrate({with_job(job)}).error.value_or(Error{}).message;
    }

    FakeDisk disk;
    MigratingServer server{disk};
    Entity miner;
};

TEST_CASE_METHOD(Mine, "a renamed enum value keeps its holders, in replay too") {
    const std::string job =
        GENERATE(R"((ecsd_renamed: "Miner -> Digger") { Idle, Digger, Cook })",
                 R"((ecsd_renamed: "Miner->Digger") { Idle, Cook, Digger })",
                 R"((ecsd_renamed: "Miner -> Digger") { Idle, Miner, Cook, Digger })",
                 R"({ Idle, Digger (was: "Miner"), Cook })");
    CAPTURE(job);
    require_accepted(server.migrate({with_job(job)}).error);
    const auto values = server.values(miner);
    CHECK(values.at("Role") == R"({"job":"Digger"})");
    CHECK(values.at("Past") == R"({"jobs":["Cook","Digger"]})");
    CHECK(values.at("Card") == R"({"job":"Digger"})");
    const model::Spawn hand{.count = 1, .from_template = server.ref("Hand")};
    const auto second = server.must_run({hand}).answers.at(0).entities().at(0);
    CHECK(server.values(second).at("Role") == R"({"job":"Digger"})");
    CHECK(server.migrate({with_job(job)}).plan.empty());
    for (const auto& value : server.component("Role").layout->fields[0].enumeration->values) {
        CHECK(value.was.empty());
    }

    server.settle();
    FakeDisk copy(disk.files());
    CHECK(MigratingServer(copy).hash() == server.hash());
}

TEST_CASE_METHOD(Mine, "a refusal for loss says how to declare a rename, where it may be one") {
    CHECK_THAT(refusal("{ Idle, Digger, Cook, Smith }"),
               contains("--allow-loss") && contains(R"((ecsd_renamed: "Miner -> Digger"))"));
    CHECK_THAT(refusal("{ Idle, Cook }"), contains("--allow-loss") && !contains("renamed"));
    const auto renamed_field =
        parsed("enum Job : ubyte { Idle, Miner, Cook } struct Role { trade: Job; }");
    CHECK_THAT(server.migrate({renamed_field}).error.value_or(Error{}).message,
               contains(R"(give Role.trade the attribute (was: "job"))"));
}

TEST_CASE_METHOD(Mine, "enum renames that a second run could undo are refused") {
    CHECK_THAT(refusal(R"((ecsd_renamed: "Miner -> Cook, Cook -> Miner") { Idle, Cook, Miner })"),
               contains("trade names"));
    CHECK_THAT(refusal(R"((ecsd_renamed: "Miner -> Cook") { Idle, Cook })"),
               contains("both exist"));
}

}  // namespace ecsd::test::enum_rename_test
