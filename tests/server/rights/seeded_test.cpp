#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "server/rights/caller.hpp"
#include "support/catch.hpp"
#include "support/model/model_player.hpp"
#include "support/model/random/choices.hpp"
#include "support/watch_model/random_watch.hpp"

namespace ecsd::test::seeded_rights_test {

using namespace guarded;

struct Twin : GuardedServer {
    Caller admin{*this, access::all_rights("main"), {}};
};

model::Ref ref_to(const Component& component) {
    return {index_of(component.id), component.revision};
}

/// Rules tie components to entities, which every token can see come and go.
bool can_differ(const Component& component) {
    return !component.recipe && !component.name.starts_with("rule.");
}

access::Rights random_rights(Random& random, const model::World& world) {
    access::Rights rights{.token = "limited"};
    for (const Component& component : world.components) {
        if (!random.one_in(5)) {
            rights.read.names.push_back(component.name);
            rights.write.names.insert(rights.write.names.end(), random.one_in(6) ? 0 : 1,
                                      component.name);
        }
    }
    for (const access::Right right : access::every_right) {
        if (!random.one_in(right == access::Right::names ? 2 : 8)) {
            rights.may.add(right);
        }
    }
    return rights;
}

/// Gives new values and holders to all that is hidden, and takes one sequence number.
void scramble(Twin& twin, Random& random, const model::World& world, const access::Rights& rights) {
    model::Choices choose(random, world, 0);
    watching::Request request;
    do {
        request = {model::Spawn{1}};
        for (const Component& component : world.components) {
            if (rights.reads(component) || !can_differ(component)) {
                continue;
            }
            const auto target = random.one_in(2)
                                    ? model::Target{model::Handles{choose.live_entity()}}
                                    : model::Filter{{ref_to(component)}};
            request.emplace_back(
                model::Set{target, {choose.column(ref_to(component), 1, true)}, true});
            request.emplace_back(
                model::Remove{model::Handles{choose.live_entity()}, {ref_to(component)}, true});
        }
        if (!rights.may.has(access::Right::names)) {
            request.emplace_back(
                model::Rename{model::Handles{choose.live_entity()}, {choose.any_name()}, true});
        }
    } while (twin.admin.refusal(request));
}

/// The values that the token may not write, but for relations, which a despawn may clear.
std::map<Entity, model::Values> guarded_values(Twin& twin, const access::Rights& rights) {
    const Catalog& catalog = twin.store().world().catalog();
    std::map<Entity, model::Values> all;
    for (auto& row : twin.admin.run({model::Query{{}, model::Selection{.others = true}}}).rows) {
        std::erase_if(row.values, [&](const auto& value) {
            const Component& component = catalog[ComponentId{value.first}];
            return rights.writes(component) || !can_differ(component);
        });
        all[row.entity] = row.values;
    }
    return all;
}

TEST_CASE("random requests and watches cannot tell apart worlds that differ in what is hidden") {
    std::map<std::string, int> verdicts;
    std::size_t updates = 0;
    for (std::uint64_t seed = 1; seed <= 12; ++seed) {
        CAPTURE(seed);
        std::array<Twin, 2> twins;
        model::Player player(seed, 30);
        for (int i = 0; i < 30 || player.world().entities.size() < 10; ++i) {
            const auto request = player.next();
            twins[1].admin.exchange(request);
            REQUIRE(player.check(twins[0].admin.exchange(request)).empty());
        }
        const model::World& world = player.world();
        Random random(seed);
        const auto rights = random_rights(random, world);
        std::array callers{Caller(twins[0], rights), Caller(twins[1], rights)};
        for (Caller& caller : callers) {
            caller.run({watching::Watch{
                99, model::Filter{}, {.others = true, .names = true}, false, true}});
        }

        for (std::uint32_t round = 0; round < 6; ++round) {
            scramble(twins[0], random, world, rights);
            scramble(twins[1], random, world, rights);
            const auto before = guarded_values(twins[0], rights);
            for (std::uint32_t step = 0; step < 12; ++step) {
                watching::Request request;
                if (step < 2) {
                    request.emplace_back(
                        watching::random_watch({random, world, 0}, 2 * round + step));
                } else {
                    const auto commands = model::random_request(random, world, 100);
                    request.assign(commands.begin(), commands.end());
                }
                ++verdicts[verdict(callers[0].refusal(request))];
                callers[1].refusal(request);
                updates += callers[0].updates().size();
                REQUIRE_THAT(difference(callers[0].transcript(), callers[1].transcript()),
                             Catch::Matchers::Equals(""));
            }
            for (const auto& [entity, values] : guarded_values(twins[0], rights)) {
                REQUIRE(values == (before.contains(entity) ? before.at(entity) : model::Values{}));
            }
        }
        CHECK(twins[0].store().sequence() == twins[1].store().sequence());
        verdicts["twins differ"] += twins[0].hash() != twins[1].hash() ? 1 : 0;
    }
    CHECK(updates > 100);
    CHECK(verdicts["accepted"] > 200);
    CHECK(verdicts["twins differ"] >= 10);
    for (const char* refusal : {"access_denied", "unknown_component", "schema_changed"}) {
        CHECK(verdicts[refusal] > 10);
    }
}

}  // namespace ecsd::test::seeded_rights_test
