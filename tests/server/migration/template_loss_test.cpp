#include <string>

#include <fmt/format.h>

#include "server/migration/migrating_server.hpp"

namespace ecsd::test::template_loss_test {

struct Change {
    std::string before;
    std::string init;
    std::string after;
    /// Empty if nothing is lost.
    std::string loss;
};

TEST_CASE("a template that follows its component loses a value only if that is allowed") {
    const auto [before, init, after, loss] = GENERATE(values<Change>({
        {"struct C { a: int; b: int; }", R"({"b":300})", "struct C { a: int; b: byte; }",
         "b: 300 does not fit a byte"},
        {"struct C { a: int; b: int; }", R"({"b":3})", "struct C { a: int; }", "b: 3 is dropped"},
        {"struct C { a: int; b: int; }", R"({"a":3,"b":0})", "struct C { a: byte; }", ""},
        {"struct C { a: [int:3]; }", R"({"a":[1,2,3]})", "struct C { a: [int:2]; }",
         "a[2]: 3 is dropped"},
        {"struct C { a: [int:3]; }", R"({"a":[1,2,0]})", "struct C { a: [int:2]; }", ""},
        {"struct P { x: int; } struct C { p: [P:2]; }", R"({"p":[{},{"x":5}]})",
         "struct P { x: int; } struct C { p: P; }", "p[1]: its value is dropped"},
        {"struct P { x: int; } struct C { p: [P:2]; }", R"({"p":[{"x":5},{"x":0}]})",
         "struct P { x: int; } struct C { p: P; }", ""},
        {"enum E : byte { A, B } struct C { e: E; n: int; }", R"({"e":"A"})",
         "enum E : byte { B } struct C { e: E; n: int; }", "e: A is no value of E"},
        {"enum E : byte { A, B } struct C { e: E; n: int; }", R"({"n":1})",
         "enum E : byte { B } struct C { e: E; n: int; }", ""},
        {R"(table C (collection: "array_ring", capacity: 3) { v: [int]; })", "[1,2,3]",
         R"(table C (collection: "array_ring", capacity: 2) { v: [int]; })",
         "v: only the newest 2 of its 3 elements fit"},
        {"table C { a: int; s: string; }", R"({"s":"x"})",
         "table C { a: int; s: string (deprecated); }", "s: its value is dropped"},
    }));
    CAPTURE(before, init, after);
    const std::string include = R"(include "ecsd.fbs"; )";
    FakeDisk disk;
    MigratingServer server(disk);
    server.must_run({model::Define{parsed(
        fmt::format("{}{} table T (template) {{ c: C (init: '{}'); }}", include, before, init))}});

    Migration migration{parsed(include + after)};
    if (!loss.empty()) {
        const auto unchanged = server.fingerprint();
        const auto error = server.migrate(migration).error.value_or(Error{});
        CHECK(error.code == ErrorCode::data_loss);
        CHECK_THAT(error.message, contains("the template T would lose data in C (" + loss + ")"));
        CHECK(server.fingerprint() == unchanged);
        migration.allow_loss = true;
    }
    require_accepted(server.migrate(migration).error);
}

TEST_CASE("a template that is given again loses elements to a ring only if that is allowed") {
    const auto schema = [](const std::string& kind, int capacity) {
        return parsed(fmt::format(R"(include "ecsd.fbs";
            table C (collection: "{}", capacity: {}) {{ v: [int]; }}
            table T (template) {{ c: C (init: "[1,2,3]"); }})",
                                  kind, capacity));
    };
    const std::string before = GENERATE("fixed_list", "fixed_ring", "array_ring");
    const std::string after = GENERATE("fixed_ring", "array_ring");
    FakeDisk disk;
    MigratingServer server(disk);
    server.must_run({model::Define{schema(before, 4)}});
    require_accepted(server.migrate({schema(after, 3)}).error);

    Migration migration{schema(after, 2)};
    CHECK_THAT(server.migrate(migration).error.value_or(Error{}).message,
               contains("the template T would lose data in C (v: only the newest 2 of its 3"));
    migration.allow_loss = true;
    require_accepted(server.migrate(migration).error);
    require_accepted(server.migrate({schema(after, 2)}).error);
}

}  // namespace ecsd::test::template_loss_test
