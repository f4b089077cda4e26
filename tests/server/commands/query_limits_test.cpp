#include <array>
#include <functional>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include <pthread.h>

#include "base/protocol_limits.hpp"
#include "server/commands/test_store.hpp"
#include "support/allocations.hpp"
#include "support/text.hpp"

namespace ecsd::model::query_limits_test {

using test::contains;

/// Each has 1 in `N.v`.
void populate(TestStore& store, std::uint32_t count) {
    store.answer(Define{{value("N", {{"v", FieldType::int32}}), tag("T")}});
    store.answer(Spawn{count, {uniform(0, bytes_of(1))}});
}

TEST_CASE("a text or a list that is over its limit is refused before any row is read") {
    // The work that is allowed would not do for the rows.
    TestStore store({.work = 2'000'000});
    populate(store, 50'000);
    const std::string costly = "N.v" + test::repeated("+N.v", 50) + " < 0";
    const auto where = [&](const std::string& text, Parameters parameters = {}) {
        return Query{{.condition = costly + " or " + text, .parameters = std::move(parameters)}};
    };
    Parameters many;
    while (many.size() <= max_parameters) {
        many.emplace_back('p' + std::to_string(many.size()), 1);
    }
    const auto terms = test::repeated("N.v, ", max_query_terms) + "N.v";
    const Parameters half{{"l", std::vector<std::uint8_t>(max_list_values / 2)}};
    for (const auto& [command, message] : std::vector<std::pair<Command, const char*>>{
             {where("T"), "--max-work"},
             {where(test::repeated("abs(", 66) + "1" + test::repeated(")", 66) + " > 0"),
              "more than 64 deep"},
             {where(test::repeated("not ", 65) + "T"), "more than 64 deep"},
             {where(test::repeated("@entity->", 65) + "T"), "more than 64 deep"},
             {where("N.v in (1, $l, $l, $one)", {half[0], {"one", std::array{1}}}),
              "the limit is 1000000"},
             {where("T", many), "at most 1024 parameters"},
             {Query{where("T").filter, Selection{}, 0, -1, {terms}}, "more than 64 terms"},
             {Aggregate{where("T").filter, {terms}}, "more than 64 terms"}}) {
        const auto error = store.refusal({command});
        CHECK(error.code == ErrorCode::limit_exceeded);
        CHECK_THAT(error.message, contains(message));
    }
}

TEST_CASE("an aggregate is refused as soon as it has too many groups") {
    TestStore store({.work = 90'000, .groups = 100});
    populate(store, 20'000);
    const auto by_handle = [](const char* where) {
        return Aggregate{{.condition = where}, {"@entity"}, {"count()"}};
    };
    CHECK_THAT(store.refusal({by_handle("")}).message,
               contains("more than 100 groups (--max-groups)"));
    CHECK(store.answer(by_handle("@entity < 100v1")).count == 100);
}

TEST_CASE("the limit on work stops a sort, a grouping and an update that works on copies") {
    TestStore store({.work = 50'000});
    populate(store, 5000);
    const auto before = store.fingerprint();
    Query sorted{.selection = Selection{}, .order = {"@entity desc"}};
    for (const Command& command : std::vector<Command>{
             sorted, Aggregate{.by = {"@entity"}}, Update{Filter{}, "N.v += 1; 0v1->N.v += N.v"}}) {
        CHECK_THAT(store.refusal({command}).message, contains("--max-work"));
    }
    CHECK((store.fingerprint() == before));
    sorted.limit = 10;
    sorted.order = {"@entity"};
    CHECK(store.answer(sorted).count == 10);
}

TEST_CASE("a page far into an order does not sort the rows before it") {
    TestStore store({.work = 60'000});
    populate(store, 5000);
    const auto page = [](std::uint64_t offset, std::int64_t limit) {
        return Query{{}, Selection{}, offset, limit, {"@entity desc"}};
    };
    CHECK_THAT(store.refusal({page(0, 4900)}).message, contains("--max-work"));
    CHECK(store.answer(page(4898, 2)).entities() == Handles{{101, 1}, {100, 1}});
}

/// Any recursion over thousands of terms would overflow this thread's stack.
void run_on_small_stack(std::function<void()> work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, 512 * kibibyte) == 0);
    const auto run = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    pthread_t thread{};
    REQUIRE(pthread_create(&thread, &attributes, run, &work) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

TEST_CASE("the longest chains of operators need no deep recursion") {
    TestStore store;
    populate(store, 2);
    constexpr std::size_t terms = max_expression_bytes / 2 - 20;
    const auto sum = test::repeated("+1", terms);
    Reply reply;
    Reply refused;
    run_on_small_stack([&] {
        reply = store.run({Query{{.condition = test::repeated("T||", terms * 2 / 3) + "N"}},
                           Query{{.condition = test::repeated("N&&", terms * 2 / 3) + "N"}},
                           Update{Filter{}, "N.v = 0" + sum},
                           Update{Filter{}, "N.v = @entity->N.v" + sum},
                           Aggregate{.aggregates = {"max(N.v" + sum + ") as most"}}});
        refused = store.run({Update{Handles{{0, 1}}, "N.v = @ttl" + sum}});
    });
    REQUIRE_FALSE(reply.error);
    CHECK(reply.answers[0].count + reply.answers[1].count == 4);
    CHECK(reply.answers[4].groups.at(0).values.at(0).spelled() == std::to_string(3 * terms));
    CHECK_THAT(refused.error.value().message, contains(R"("@ttl" is absent)"));
}

TEST_CASE("a query or an update that runs out of memory at any allocation leaves no trace") {
    TestStore store;
    populate(store, 3);
    const Handles twice{{0, 1}, {}, {1, 1}, {0, 1}};
    const Parameters parameters{{"l", std::array{1, 2, 3, 4}}};
    const Filter filter{.condition = "N.v in $l or T", .parameters = parameters};
    const auto frames =
        encode(Request{Update{filter, "N.v = if(N.v > 0, N.v + 1, 0)"},
                       Update{twice, "N.v += $l; 2v1->N.v += N.v", {}, true, parameters},
                       Query{filter, Selection{}, 0, 1, {"@name, N.v desc"}, true},
                       Aggregate{{}, {"T, N.v"}, {"sum(N.v), min(@name)"}}},
               1);
    const auto before = store.fingerprint();
    std::size_t allowed = 0;
    for (bool is_done = false; !is_done; ++allowed) {
        try {
            const test::FailingAllocation failing(allowed);
            is_done = !store.execute(frames).refusal;
        } catch (const std::bad_alloc&) {
            is_done = false;  // There was no memory for the frame that refuses the request.
        }
        REQUIRE((store.fingerprint() == before) == !is_done);
    }
    CHECK(allowed > 50);
    const Aggregate sum{.aggregates = {"sum(N.v)"}};
    CHECK(store.answer(sum).groups.at(0).values.at(0).spelled() == "29");
}

}  // namespace ecsd::model::query_limits_test
