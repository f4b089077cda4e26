// What the server keeps for one token must never serve another.

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "server/rights/keep.hpp"
#include "support/catch.hpp"
#include "support/model/model_components.hpp"

namespace ecsd::test::sharing_test {

using namespace guarded;
using access::Right;
using model::Handles;

std::uint64_t sequence_of(Keep& keep) {
    return static_cast<std::uint64_t>(keep.store().sequence());
}

std::string told(Caller& caller) {
    std::string all;
    for (const std::string& line : caller.transcript()) {
        all += line;
    }
    return all;
}

model::Reply as_retry(Caller& caller, const watching::Command& command, std::uint64_t number = 1) {
    const auto frame = watching::encode_request({command}, number, true);
    return model::decode(caller.exchange({&frame, 1}));
}

TEST_CASE("an expression that one token has compiled is checked again for another") {
    Keep keep;
    Caller caller(keep, warden());
    for (const auto& [condition, expected] :
         {std::pair{"Secret.n > 0", "unknown_component"}, {"@name == \"hero\"", "access_denied"}}) {
        const model::Query query{{.condition = condition}};
        CHECK(keep.admin.run({query}).count == 1);
        CHECK(verdict(caller.refusal({query})) == expected);
        CHECK(keep.admin.run({query}).count == 1);
    }
}

TEST_CASE("a client that claims another token's id gets none of its results or its connection") {
    Keep keep;
    const auto seen = sequence_of(keep);
    access::Rights clerk = access::all_rights("clerk");
    Caller victim(keep, clerk, {5, 5});
    const model::Pop pop{Handles{knight}, ledger};
    REQUIRE(victim.run({pop}).rows.size() == 1);

    Caller claimer(keep, warden(), {5, 5}, seen);
    CHECK(verdict(as_retry(claimer, model::Spawn{1}).error) == "outcome_unknown");
    CHECK_FALSE(claimer.refusal({model::Spawn{1}}));
    CHECK(victim.is_connected());

    Caller resumed(keep, clerk, {5, 5}, seen);
    CHECK_FALSE(victim.is_connected());
    const auto recalled = as_retry(resumed, pop);
    CHECK(recalled.recalled);
    CHECK(recalled.answers.at(0).rows.at(0).values.at(ledger) == model::bytes_of(5));

    // The name has since been given to a token that may read less.
    access::Rights successor = warden();
    successor.token = "clerk";
    keep.service().tokens = {};
    Caller heir(keep, successor, {5, 5}, seen);
    CHECK(verdict(as_retry(heir, model::Spawn{1}).error) == "outcome_unknown");
}

TEST_CASE("a retry neither runs twice nor is called unapplied, whatever became of its token") {
    const auto [before, after] = GENERATE(table<std::string, std::string>(
        {{"clerk", "porter"}, {"main", "clerk"}, {"clerk", "main"}, {"clerk", "clerk"}}));
    Keep keep;
    const auto seen = sequence_of(keep);
    Caller(keep, access::all_rights(before), {5, 5}).run({model::Spawn{1}});

    keep.service().tokens = {};
    access::Rights rights = access::all_rights(after);
    rights.may = {Right::despawn};
    Caller resumed(keep, rights, {5, 5}, seen);
    const auto check_first = [&, is_renamed = before != after] {
        const auto reply = as_retry(resumed, model::Spawn{1});
        CHECK(verdict(reply.error) == (is_renamed ? "outcome_unknown" : "accepted"));
        CHECK(reply.recalled == !is_renamed);
    };
    check_first();
    CHECK(verdict(as_retry(resumed, model::Spawn{1}, 2).error) == "access_denied");
    CHECK_FALSE(as_retry(resumed, model::Despawn{Handles{pet}}, 3).error);
    check_first();
    CHECK(sequence_of(keep) == seen + 2);
}

TEST_CASE("watches of one subject share an update only if their tokens read the same") {
    Keep keep;
    Caller first(keep, warden());
    Caller second(keep, warden(), {2, 2});
    Caller viewer(keep, access::read_only_rights());
    const watching::Watch watch{.selection = {.others = true}};
    for (Caller* caller : {&viewer, &first, &second}) {
        caller->run({watch});
        caller->updates();
    }
    keep.admin.run({model::Set{Handles{guard}, {number(hp, 1), number(secret, 2)}}});
    CHECK(viewer.updates().at(0).parts.at(0).columns == std::set<std::uint32_t>{hp, secret});
    CHECK(first.updates().at(0).parts.at(0).columns == std::set<std::uint32_t>{hp});
    CHECK(second.updates().at(0).parts.at(0).columns == std::set<std::uint32_t>{hp});
    CHECK(keep.service().watches.counters().shared_updates == 1);

    keep.stir();
    CHECK(first.updates().empty());
}

TEST_CASE("only its own token can resume a watch") {
    Keep keep;
    watching::Watch watch{.selection = {{hp}}, .last_values = true};
    Caller(keep, access::all_rights("clerk")).run({watch});
    watch.resume = {1, keep.store().sequence()};
    keep.admin.run({model::Despawn{Handles{lord}}});
    for (const std::string name : {"stranger", "clerk"}) {
        Caller caller(keep, access::all_rights(name));
        caller.run({watch});
        CHECK(caller.updates().at(0).reset == (name == "stranger"));
    }
}

TEST_CASE("a watch follows the schema only as far as its token may read it") {
    Keep keep;
    Caller caller(keep, warden());
    caller.run({watching::Watch{1, model::Filter{}, {.others = true}},
                watching::Watch{2, model::Filter{}, {{code}}}});
    caller.updates();

    keep.admin.run({watching::Migrate{
        {model::value("k.Secret", {{"n", FieldType::int64}}), model::tag("other.Hp")}}});
    CHECK(caller.updates().empty());

    const auto mp = keep.admin.run({model::Define{{number_component("k.Mp")}}}).descriptions.at(0);
    keep.admin.run({model::Set{Handles{pet}, {number(index_of(mp.id), 4)}}});
    CHECK(caller.updates().back().parts.at(0).columns.contains(index_of(mp.id)));

    auto hidden = number_component("k.Cipher");
    hidden.was = "k.Code";
    keep.admin.run({watching::Migrate{{hidden}}});
    const auto updates = caller.updates();
    const auto ended = std::ranges::find(updates, 2U, &watching::Update::id);
    REQUIRE(ended != updates.end());
    CHECK(ended->error.value().message == "k.Code is no longer defined");
    CHECK_THAT(told(caller), !contains("Cipher"));
}

TEST_CASE("a short name grants only the component that holds it") {
    Keep keep;
    Caller caller(keep, warden());
    keep.admin.run({model::Define{{number_component("vault.Level")}}});
    CHECK(caller.run({model::Describe{{"Level"}}}).descriptions.at(0).name == "k.Level");
    keep.admin.run({watching::Migrate{{}, {"k.Captain", "k.Level"}}});
    CHECK(verdict(caller.refusal({model::Describe{{"vault.Level"}}})) == "unknown_component");
    CHECK(verdict(caller.refusal({model::Define{{model::tag("a.Mp"), model::tag("b.Mp")}}})) ==
          "access_denied");
}

TEST_CASE("no other right is a way to despawn") {
    Keep keep;
    access::Rights builder = warden();
    builder.may = {Right::spawn, Right::schema};
    Caller caller(keep, builder);
    CHECK_THAT(caller.refusal({model::Spawn{.count = 1, .ttls_us = {5}}}).value().message,
               contains("a time to live, which needs --may despawn"));
    for (const char* policy : {"despawn", "refuse"}) {
        CHECK(verdict(caller.refusal({model::Define{{relation_component("k.Mp", policy)}}})) ==
              "access_denied");
    }
    caller.run({model::Define{{relation_component("k.Mp", "clear")}}});
    CHECK(verdict(caller.refusal({model::Migrate{relation_component("k.Mp", "despawn")}})) ==
          "access_denied");
}

TEST_CASE("a cascade needs only the right to its first despawn") {
    Keep keep;
    Caller reaper(keep, {.token = "reaper", .may = {Right::despawn}});
    CHECK(reaper.run({model::Get{Handles{lord}, {}, false, true}}).entities() == Handles{lord});
    reaper.run({model::Despawn{Handles{lord}}});
    CHECK_THAT(reaper.refusal({model::Get{Handles{pet}}}).value().message,
               contains("stale handle 4v1: despawned at sequence"));
}

TEST_CASE("a limited token reads the server's announcements and its own lines of the log") {
    Keep keep;
    keep.service().log.announce(log::Level::info, "the disk has room");
    keep.service().log.write(log::Level::warn, "hero is held");
    Caller caller(keep, warden());
    caller.run({watching::WriteLog{"my own"}});
    caller.refusal({model::Hash{}});
    caller.transcript();
    caller.refusal({watching::ReadLog{}});
    const auto lines = told(caller);
    CHECK_THAT(lines,
               contains("the disk has room") && contains("my own") && contains("not allow Hash"));
    CHECK_THAT(lines, !contains("hero") && !contains("@keep"));
}

TEST_CASE("statistics show marks only to a token that could use them") {
    Keep keep;
    Caller gauge(keep, {.token = "gauge", .read = {.names = {"Hp"}}, .may = {Right::log}});
    gauge.refusal({watching::Stats{}});
    CHECK(told(gauge) == "statistics: 6 entities, 0 tables, 0 listed; k.Hp on 3; share of k.Hp;");
    Caller caller(keep, warden());
    caller.refusal({watching::Stats{}});
    CHECK_THAT(told(caller), contains("mark start"));
}

}  // namespace ecsd::test::sharing_test
