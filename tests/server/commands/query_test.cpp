#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "server/commands/test_store.hpp"

namespace ecsd::model::query_test {

using test::contains;

enum Kind : std::uint32_t { purse, weight, link, rare, foe };

struct Town {
    Town() {
        using enum FieldType;
        store.answer(Define{{value("Purse", {{"gold", uint64}}), value("Weight", {{"kg", float64}}),
                             value("Link", {{"to", handle}}), tag("Rare", true), tag("Foe")}});
    }

    /// An entity for each value.
    template <class T>
    Handles spawn(Kind kind, const std::vector<T>& values) {
        const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
        const Column column{kind, {first, first + values.size() * sizeof(T)}};
        return store.answer(Spawn{static_cast<std::uint32_t>(values.size()), {column}}).entities();
    }

    /// With 0, 1, 2 and so on in their purses.
    Handles crowd(std::size_t count) {
        std::vector<std::uint64_t> gold(count);
        std::iota(gold.begin(), gold.end(), 0);
        return spawn(purse, gold);
    }

    Scalar total(const char* aggregate) {
        return store.answer(Aggregate{.aggregates = {aggregate}}).groups.at(0).values.at(0);
    }

    TestStore store;
};

TEST_CASE_METHOD(Town, "an explanation counts the rows that were visited and those that matched") {
    const auto all = crowd(3000);
    spawn(weight, std::vector(500, 1.0));
    store.answer(Set{Handles{all[5], all[2500]}, {{rare}}});
    const auto counts = [&](const Command& command) {
        const auto explanation = store.answer(command).explanation.value();
        return std::array{explanation.visited, explanation.matched};
    };
    const auto of_query = [&](const char* where, std::int64_t limit = -1, const char* order = "") {
        return counts(Query{{.condition = where}, Selection{}, 0, limit, {order}, true});
    };
    using Counts = std::array<std::uint64_t, 2>;
    CHECK(of_query("Purse.gold < 10") == Counts{3000, 10});
    CHECK(of_query("not Purse.gold >= 10") == Counts{3500, 510});
    CHECK(of_query("Rare and Purse.gold < 10") == Counts{2, 1});
    CHECK(of_query("Purse", 1) == Counts{1024, 1024});
    CHECK(of_query("Purse", 1, "Purse.gold desc") == Counts{3000, 3000});
    CHECK(counts(Aggregate{{.condition = "Weight"}, {}, {"count()"}, true}) == Counts{500, 500});
    CHECK_FALSE(store.answer(Query{}).explanation);
}

TEST_CASE_METHOD(Town, "a failed count names its filter") {
    crowd(3);
    CHECK(store.refusal({ExpectCount{{{purse}, {foe}, "Purse.gold > 0"}, 1, 1}}).message ==
          R"(expected exactly 1 of the entities with Purse without Foe where "Purse.gold > 0", )"
          "but found 2");
}

TEST_CASE_METHOD(Town, "a refusal for an absent value names the value and its cause") {
    const auto all = crowd(3);
    store.answer(Despawn{Handles{all[2]}});
    const auto refusal = [&](Entity to, const char* text) {
        return store.refusal(
            {Set{Handles{all[0]}, {{link, bytes_of(to)}}}, Update{Handles{all[0]}, text}});
    };
    const char* weigh = "Purse.gold = 1 + Link.to->Weight.kg";
    const auto lacking = refusal(all[1], weigh);
    CHECK(lacking.code == ErrorCode::missing_component);
    CHECK(lacking.message ==
          R"(update, column 18: "Link.to->Weight.kg" is absent for 0v1: 1v1 has no Weight)");
    CHECK(refusal({}, weigh).code == ErrorCode::null_handle);
    CHECK(refusal(all[2], "Link.to->Purse.gold += 1").code == ErrorCode::stale_handle);
    CHECK_THAT(refusal({}, "Purse.gold = if(Foe, Weight.kg, @ttl)").message,
               contains(R"("@ttl" is absent for 0v1: it is not set in 0v1)"));
}

TEST_CASE_METHOD(Town, "a list must have a value for each target, skipped or not") {
    const auto all = crowd(2);
    const auto update = [&](const std::vector<int>& gifts) {
        return Update{Handles{all[0], {}, all[1]}, "Purse.gold += $g", {}, true, {{"g", gifts}}};
    };
    CHECK_THAT(store.refusal({update({10, 20})}).message,
               contains("$g has 2 values, but there are 3 targets"));
    CHECK(store.answer(update({10, 20, 40})).count == 2);
    CHECK(total("sum(Purse.gold)").spelled() == "51");
}

TEST_CASE_METHOD(Town, "each of thousands of targets gets its own value of a list") {
    auto all = crowd(3000);
    std::reverse(all.begin() + 1500, all.end());
    std::vector<std::uint32_t> slots(all.size());
    std::ranges::transform(all, slots.begin(), &Entity::slot);
    store.answer(Update{all, "Purse.gold = abs(Purse.gold - $s)", {}, false, {{"s", slots}}});
    CHECK(total("max(Purse.gold)").spelled() == "0");
}

TEST_CASE_METHOD(Town, "a match that is passed over adds nothing to other entities") {
    const auto all = crowd(3);
    store.answer(SetTtl{Handles{all[2]}, {2'000'000}});
    CHECK(store.answer(Update{Filter{}, "0v1->Purse.gold += 10; Purse.gold = @ttl"}).count == 1);
    CHECK(total("sum(Purse.gold)").spelled() == "13");
}

TEST_CASE_METHOD(Town, "an integer and a float are compared exactly, however large") {
    const auto all = spawn(purse, std::vector<std::uint64_t>{2, (1ULL << 60U) + 1, UINT64_MAX});
    store.answer(Set{all, {{weight, bytes_of(2.5, 0x1p60, 0x1p64)}}});
    CHECK(total("count(Purse.gold < Weight.kg)").spelled() == "2");
    CHECK(total("count(Purse.gold == Weight.kg)").spelled() == "0");
}

TEST_CASE_METHOD(Town, "integers stay exact just past 64 bits") {
    spawn(purse, std::vector<std::uint64_t>{INT64_MAX});
    CHECK(total("max((Purse.gold + Purse.gold) / 2)").spelled() == "9223372036854775807");
    CHECK(total("count((-1 - Purse.gold) / -1 > Purse.gold)").spelled() == "1");
}

TEST_CASE_METHOD(Town, "a component stands for its presence wherever a bool is expected") {
    store.answer(Set{Handles{crowd(3)[0]}, {{foe}}});
    CHECK(total("count(if(Foe, Purse.gold > 0, Purse))").spelled() == "2");
    CHECK(total("count((Purse.gold == 0) == Foe)").spelled() == "3");
}

TEST_CASE_METHOD(Town, "additions through handles are done in the order of the sources' slots") {
    const auto all = crowd(3);
    const Handles sources{all[2], all[1]};
    store.answer(Set{sources, {uniform(link, bytes_of(all[0]))}});
    store.answer(
        Update{sources, "Link.to->Purse.gold += $n", {}, false, {{"n", std::array{7, -5}}}});
    // The purse was empty when 5 was taken from it.
    CHECK(store.answer(Get{Handles{all[0]}, {{purse}}}).rows.at(0).values.at(purse) ==
          bytes_of(std::uint64_t{7}));
}

TEST_CASE_METHOD(Town, "a sum of integers is exact or refused") {
    spawn(purse, std::vector<std::uint64_t>{UINT64_MAX - 2, 1, 1});
    CHECK((total("sum(Purse.gold)").whole == Whole{UINT64_MAX}));
    CHECK_THAT(store.refusal({Aggregate{.aggregates = {"sum(Purse.gold + 0) as all"}}}).message,
               contains(R"("all" is too large for a long)"));
    spawn(purse, std::vector<std::uint64_t>{1});
    for (const char* text : {"sum(Purse.gold)", "avg(Purse.gold * Purse.gold)"}) {
        CHECK(store.refusal({Aggregate{.aggregates = {text}}}).code == ErrorCode::limit_exceeded);
    }
    CHECK(total("sum(Purse.gold / 1.0)").real == 0x1p64);
}

TEST_CASE_METHOD(Town, "a sum of floats keeps what rounding would lose") {
    std::vector weights(2000, 0.25);
    weights.front() = 1e17;
    weights.back() = -1e17;
    spawn(weight, weights);
    CHECK(total("sum(Weight.kg)").real == 499.5);
}

TEST_CASE_METHOD(Town, "more groups than one part holds all come in their order") {
    constexpr std::size_t count = 30'000;
    crowd(count);
    const Aggregate aggregate{.by = {"-Purse.gold, $wide"},
                              .aggregates = {"count()", {}, {{"wide", std::string(80, 'x')}}}};
    const auto outcome = store.execute(encode(Request{aggregate}, 1));
    CHECK(outcome.reply.size() > 1);
    const auto keys = decode(outcome.reply).answers.at(0).groups.at(0).values;
    CHECK(keys.size() == count);
    CHECK((std::ranges::adjacent_find(keys, std::greater_equal<>{}) == keys.end()));
}

TEST_CASE_METHOD(Town, "paging by handle meets each entity once while their archetypes change") {
    const auto all = crowd(10);
    Handles seen;
    for (int page = 0; page < 4; ++page) {
        const Filter after{.condition = "@entity > $last",
                           .parameters = {{"last", seen.empty() ? Entity{} : seen.back()}}};
        const auto found = store.answer(Query{after, Selection{}, 0, 3, {"@entity"}}).entities();
        store.answer(Set{found, {{foe}}});
        seen.insert(seen.end(), found.begin(), found.end());
    }
    CHECK(seen == all);
}

}  // namespace ecsd::model::query_test
