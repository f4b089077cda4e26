#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/rules/realm.hpp"
#include "support/model/model_components.hpp"
#include "support/model/model_rules.hpp"
#include "support/model/random/choices.hpp"
#include "support/model/random/composer.hpp"
#include "support/optimised.hpp"

namespace ecsd::test::seeded_test {

using namespace model;

using Tally = std::map<std::string, int>;

void require_predicted(StoreClient& server, Player& player, const std::vector<Frame>& request) {
    const auto problem = player.check(server.execute(request));
    INFO(problem);
    REQUIRE(problem.empty());
}

void note(const Player& player, Tally& tally) {
    const Reply& reply = player.reply();
    if (reply.error) {
        ++tally[std::string(to_string(reply.error->code))];
    }
    for (std::size_t i = 0; i < reply.answers.size(); ++i) {
        const Answer& answer = reply.answers[i];
        const auto step = answer.explanation ? answer.explanation->index_step() : "";
        for (const char* word : {"relation", "unique", "ordered", "spatial", "count the"}) {
            tally[word] += answer.count > 0 && step.find(word) != std::string::npos ? 1 : 0;
        }
        if (const auto* groups = std::get_if<Aggregate>(&player.request()[i])) {
            tally["nearest"] += answer.count > 2 && groups->by.text.starts_with("nearest(") ? 1 : 0;
        } else if (const auto* query = std::get_if<Query>(&player.request()[i])) {
            tally["under"] +=
                answer.count > 0 && query->filter.condition.starts_with("under(") ? 1 : 0;
        }
        tally["migration"] +=
            std::holds_alternative<Migrate>(player.request()[i]) && answer.count > 0 ? 1 : 0;
    }
}

/// Gives a component to about half of the entities, or random requests would leave most with none.
Request spread(Random& random, const World& world) {
    Choices choose(random, world, 0);
    Handles whom;
    for (const auto& [entity, row] : world.entities) {
        whom.insert(whom.end(), random.below(2U), entity);
    }
    return {Set{whom, {choose.column(choose.ruled_id().value(), whom.size(), false)}}};
}

/// Only reads, so that no other command's fault refuses it.
Request questions(Random& random, const World& world) {
    Choices choose(random, world, 0);
    Request request;
    for (int left = 4; left > 0; --left) {
        const auto id = choose.ruled_id().value();
        Composer composer(choose);
        const auto test = std::make_shared<const Expression>(composer.served_test(id));
        request.emplace_back(
            Query{.filter = {{}, {}, test->text, test, composer.parameters},
                  .selection = left % 2 == 0 ? std::optional{Selection{}} : std::nullopt,
                  .explain = true});
        if (auto keys = Composer(choose).neighbours(id); !keys.text.empty()) {
            request.emplace_back(
                Aggregate{Filter{}, std::move(keys), Composer(choose).aggregates()});
        }
    }
    return request;
}

/// `ECSD_MORE_SEEDS` is how many more to run.
TEST_CASE(
    "a world that is full of rules answers as the model does, and keeps them after a restart") {
    constexpr std::uint64_t seeds = if_optimised(24, 3);
    const char* more = std::getenv("ECSD_MORE_SEEDS");
    Tally tally;
    for (std::uint64_t seed = 1; seed <= seeds + (more != nullptr ? std::stoull(more) : 0);
         ++seed) {
        CAPTURE(seed);
        FakeDisk disk;
        TestServer server(disk, {.reserve_bytes = 0});
        Player player(seed, seed % 3 == 0 ? 120 : 24);
        Random random(seed);
        // The generator prefers the first components.
        Define define{ruled_samples()};
        std::ranges::rotate(define.components,
                            define.components.begin() +
                                std::ssize(define.components) * static_cast<int>(seed % 7) / 7);
        require_predicted(server, player, player.play({define}));
        for (int i = 1; i <= 400; ++i) {
            server.pass_tick(player);
            require_predicted(
                server, player,
                i % 4 == 0 ? player.play(spread(random, player.world())) : player.next());
            note(player, tally);
            if (i % 4 == 0) {
                require_predicted(server, player, player.play(questions(random, player.world())));
                note(player, tally);
                server.store.world().validate();
            }
            if (i % 100 == 0) {
                require_predicted(server, player, player.audit());
                REQUIRE(keeps_its_rules(player.world()));
                server.settle();
                FakeDisk copy(disk.files());
                REQUIRE(TestServer(copy, {.reserve_bytes = 0}).hash() == server.hash());
            }
        }
    }

    // The requests are worth little unless they reach all of this.
    for (const char* event :
         {"relation", "unique", "ordered", "spatial", "count the", "under", "nearest", "migration",
          "duplicate_key", "out_of_bounds", "dangling_reference", "still_referenced"}) {
        CAPTURE(event);
        CHECK(std::cmp_greater_equal(tally[event], seeds / 3));
    }
}

}  // namespace ecsd::test::seeded_test
