#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "base/raw_bytes.hpp"
#include "server/rights/command_cases.hpp"
#include "server/rights/keep.hpp"
#include "support/catch.hpp"

namespace ecsd::test::every_command_test {

using namespace guarded;
using access::Right;
using access::Rights;

wire::Action action_of(const watching::Command& command) {
    const auto frame = watching::encode_request({command});
    return frame.message().body_as_Request()->commands()->Get(0)->action_type();
}

/// All that a warden is told that watches a keep, follows its log, and tries a case.
std::vector<std::string> told_to(Keep& keep, const Case& tried) {
    Caller caller(keep, warden());
    caller.run({standing_watch(guard)});
    REQUIRE_FALSE(caller.refusal({watching::ReadLog{true}}));
    for (std::size_t place = 0; place < tried.probes.size(); ++place) {
        const auto& [expected, command] = tried.probes[place];
        const auto refusal = caller.refusal({command});
        INFO("probe " << place << ": " << refusal.value_or(Error{}).message);
        CHECK(verdict(refusal) == expected);
    }
    caller.refusal({tried.plain});
    keep.stir();
    return caller.transcript();
}

void check_nothing_hidden_shows(const Case& tried) {
    Keep first(Keep::Twin::first);
    Keep second(Keep::Twin::second);
    const auto told = told_to(first, tried);
    CHECK_THAT(difference(told, told_to(second, tried)), Catch::Matchers::Equals(""));

    // The twins have some hidden words in common. A refusal may quote those that it was sent.
    std::string sent;
    for (const Probe& probe : tried.probes) {
        sent += as_text(watching::encode_request({probe.command}).bytes());
    }
    for (const auto word : hidden_words) {
        for (const std::string& line : told) {
            if (line.find(word) != std::string::npos && sent.find(word) == std::string::npos) {
                FAIL_CHECK(word << " is in " << line);
            }
        }
    }
}

std::string verdict_for(Keep& keep, Rights rights, const std::string& name, const Case& tried) {
    rights.token = name;
    Caller caller(keep, std::move(rights));
    caller.run({standing_watch(guard)});
    return verdict(caller.refusal({tried.plain}));
}

void check_each_right_is_needed(const Case& tried) {
    Keep keep;
    const auto before = keep.hash();
    const access::Needs& needs = tried.needs;
    const auto check_denied = [&](const Rights& rights, const std::string& lacking) {
        INFO("without " << lacking);
        CHECK(verdict_for(keep, rights, lacking, tried) == "access_denied");
    };
    for (const Right lacking : access::every_right) {
        Rights rights{"", {.all = true}, {.all = true}, {}};
        for (const Right right : access::every_right) {
            if (right != lacking) {
                rights.may.add(right);
            }
        }
        if (needs.may.has(lacking)) {
            check_denied(rights, std::string(to_string(lacking)));
        }
    }
    if (needs.reads_all) {
        check_denied({"", warden().read, {}, access::RightSet::all()}, "read-all");
    }
    if (needs.writes_all ||
        (!tried.written.empty() && action_of(tried.plain) != wire::Action::WriteLog)) {
        check_denied({"", {.all = true}, {.names = {"Level"}}, access::RightSet::all()}, "write");
    }
    const Rights onlooker{"", {.all = true}, {}, {Right::names, Right::history, Right::log}};
    CHECK(verdict_for(keep, onlooker, "onlooker", tried) ==
          (needs.changes ? "read_only" : tried.verdict));
    CHECK(keep.hash() == before);

    Rights least{"", warden().read, {.all = needs.writes_all}, needs.may};
    least.read.all = needs.reads_all;
    if (!tried.written.empty()) {
        least.write.names = {tried.written};
    }
    CHECK(verdict_for(keep, least, "least", tried) == tried.verdict);
}

TEST_CASE("every command takes exactly its rights, and shows nothing that is hidden") {
    for (const wire::Action action : wire::EnumValuesAction()) {
        if (action == wire::Action::NONE) {
            continue;
        }
        INFO(wire::EnumNameAction(action));
        const Case tried = case_for(action);
        REQUIRE(action_of(tried.plain) == action);
        check_each_right_is_needed(tried);
        check_nothing_hidden_shows(tried);
    }
}

TEST_CASE("the twin keeps differ to a token from which nothing is hidden") {
    using enum wire::Action;
    for (const auto action : {Describe, Get, Query, Aggregate, Stats, ReadLog}) {
        INFO(wire::EnumNameAction(action));
        std::vector<std::vector<std::string>> told;
        for (const auto twin : {Keep::Twin::first, Keep::Twin::second}) {
            Keep keep(twin);
            Caller caller(keep, access::read_only_rights());
            REQUIRE_FALSE(caller.refusal({case_for(action).plain}));
            told.push_back(caller.transcript());
        }
        CHECK(told[0] != told[1]);
    }
}

}  // namespace ecsd::test::every_command_test
