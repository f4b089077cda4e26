#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "server/commands/test_store.hpp"

namespace ecsd::model::patience_test {

using namespace std::chrono_literals;

/// Its clock jumps each time that work looks at it.
struct FakeSurroundings final : commands::Surroundings {
    commands::Instant now() override {
        ++looks;
        return time += pace;
    }
    bool is_stopping() override { return stopping; }
    bool has_client_gone() override { return gone; }

    commands::Instant time;
    std::chrono::milliseconds pace = 1s;
    int looks = 0;
    bool stopping = false;
    bool gone = false;
};

enum Kind : std::uint32_t { score, heat, items, label, foe };

std::string repeated(const std::string& term, const std::string& joint, int count) {
    std::string text = term;
    for (int i = 1; i < count; ++i) {
        text += joint + term;
    }
    return text;
}

Filter wordy_filter(int terms = 600) {
    return {.condition = repeated("Score.n == 7", " or ", terms)};
}

struct Crowd {
    static constexpr std::uint32_t count = 10'000;

    Crowd() {
        store.answer(Define{{value("Score", {{"n", FieldType::int32}}),
                             value("Heat", {{"n", FieldType::int32}}, true),
                             collection("Items", CollectionKind::list, {.type = FieldType::uint8}),
                             text_component("Label"), tag("Foe")}});
        store.execute(encode(Request{Spawn{count, {uniform(score, bytes_of(1))}},
                                     Spawn{1, {uniform(items, Bytes(500'000))}}},
                             1));
        store.surroundings = &outside;
    }

    FakeSurroundings outside;
    TestStore store;
};

TEST_CASE_METHOD(Crowd,
                 "any kind of request that runs out of time is refused and leaves no trace") {
    const Set set_all{Filter{}, {uniform(score, bytes_of(2))}};
    const std::vector<Request> requests{
        {Query{wordy_filter()}},
        {set_all, ExpectCount{wordy_filter()}},
        {Despawn{wordy_filter()}},
        {Update{Filter{}, "Score.n = " + repeated("Score.n", " + ", 2000)}},
        {Update{Filter{}, "Score.n = " + repeated("@entity->Score.n", " + ", 200)}},
        Request(20, Query{.selection = Selection{}, .order = {"Score.n, @entity desc"}}),
        {Aggregate{.by = {"@entity"},
                   .aggregates = {"sum(" + repeated("Score.n", "+", 900) + ')'}}},
        Request(20, Query{{.condition = "Items contains 1"}}),
        Request(1000, set_all),
        Request(1000, Set{Filter{}, {uniform(heat, bytes_of(2))}}),
        Request(1000, Update{Filter{}, "Score.n += 1"}),
        Request(1000, SetTtl{Filter{}, {50}}),
        Request(1000, Query{.selection = Selection{.others = true}}),
        {Query{.selection = Selection{.optional = Refs(2000, heat)}}},
        Request(1000, Hash{})};
    const auto before = store.fingerprint();
    for (std::size_t i = 0; i < requests.size(); ++i) {
        CAPTURE(i);
        outside.looks = 0;
        const auto error = store.refusal(requests[i]);
        CHECK(error.code == ErrorCode::limit_exceeded);
        CHECK_THAT(error.message, test::contains("has run for 5s (--max-request-time)"));
        CHECK(outside.looks > 5);
        CHECK(error.command.value() < 100);
    }
    CHECK((store.fingerprint() == before));
}

TEST_CASE_METHOD(Crowd, "a long request that is within its time is answered") {
    outside.pace = 10ms;
    CHECK(store.answer(Query{wordy_filter()}).count == 0);
    CHECK(outside.looks > 5);
}

TEST_CASE_METHOD(Crowd, "a short request never reads the clock") {
    store.answer(Spawn{10, {uniform(score, bytes_of(1))}});
    store.answer(Query{.limit = 10});
    CHECK(outside.looks == 0);
}

TEST_CASE_METHOD(Crowd, "bulk work takes as long as it needs") {
    constexpr std::uint32_t imported = 100'000;
    outside.pace = 1h;
    Names names;
    Request one_by_one;
    for (std::uint32_t i = 0; i < imported; ++i) {
        names.push_back("e" + std::to_string(i));
        if (i % 5 == 0) {
            one_by_one.emplace_back(Spawn{1, {uniform(score, bytes_of(i))}});
        }
    }
    const std::vector<Request> requests{
        {Spawn{imported, {uniform(score, bytes_of(1)), uniform(label, utf8("x"))}, names}},
        one_by_one,
        {Query{.selection = Selection{.others = true, .names = true, .ttls = true}}, Hash{}},
        {Set{Filter{}, {uniform(heat, bytes_of(2)), {foe}}}, SetTtl{Filter{}, {50}}},
        {Update{Filter{.condition = "Score.n > 0"}, "Score.n += Heat.n * 2"}},
        {Despawn{Filter{}}}};
    for (std::size_t i = 0; i < requests.size(); ++i) {
        CAPTURE(i);
        outside.looks = 0;
        CHECK_FALSE(store.execute(encode(requests[i], 1)).refusal);
        CHECK(outside.looks > 1);
    }
}

TEST_CASE_METHOD(Crowd, "an export is bulk work even if it is far larger than the world") {
    Define define;
    Spawn spawn{count};
    for (std::uint32_t i = 1; i <= 3000; ++i) {
        define.components.push_back(tag("Tag" + std::to_string(i)));
        spawn.columns.push_back({foe + i});
    }
    store.surroundings = nullptr;
    REQUIRE_FALSE(store.execute(encode(Request{define, spawn}, 1)).refusal);
    store.surroundings = &outside;
    outside.pace = 1h;
    CHECK_FALSE(
        store.execute(encode(Request{Query{.selection = Selection{.others = true}}}, 1)).refusal);
}

TEST_CASE_METHOD(Crowd, "a read is given up once its client has gone but a change is made") {
    outside.pace = 10ms;
    outside.gone = true;
    CHECK_THAT(store.refusal({Query{wordy_filter()}}).message, test::contains("client has gone"));
    CHECK(outside.looks == 2);
    CHECK_FALSE(store.run({Query{wordy_filter()}, Spawn{1}}).error);
    CHECK(store.world().entities().size() == count + 2);
}

TEST_CASE_METHOD(Crowd, "a stop ends even bulk work and leaves no trace") {
    const auto before = store.fingerprint();
    outside.stopping = true;
    CHECK(store.refusal({Spawn{200'000, {uniform(label, utf8("x"))}}}).code ==
          ErrorCode::shutting_down);
    outside.stopping = false;
    CHECK((store.fingerprint() == before));
}

}  // namespace ecsd::model::patience_test
