#include <algorithm>
#include <iterator>
#include <new>
#include <optional>
#include <set>
#include <utility>

#include "server/commands/test_store.hpp"
#include "support/allocations.hpp"

namespace ecsd::model::atomicity_test {

/// Two stores that get the same random requests. `disturb` also gives one of them requests that
/// must leave no trace, and returns the outcome of the real one.
template <class Disturb>
void compare_twins(Player player, int requests, Disturb disturb) {
    TestStore calm;
    TestStore disturbed;
    for (int i = 1; i <= requests; ++i) {
        CAPTURE(i);
        calm.pass_tick(player);
        disturbed.pass_tick(player);
        const auto frames = player.next();
        const auto outcome = calm.execute(frames);
        require_predicted(player, outcome.reply);
        const bool same_reply =
            joined(disturb(disturbed, player, frames).reply) == joined(outcome.reply);
        REQUIRE(same_reply);
        if (i % 10 == 0) {
            const bool same_world = disturbed.fingerprint() == calm.fingerprint();
            REQUIRE(same_world);
            player.expire();
        }
    }
}

commands::Outcome refuse_each_prefix(TestStore& store, const Player& player,
                                     std::span<const Frame> frames) {
    const auto before = store.fingerprint();
    Request prefix;
    for (const auto& command : player.request()) {
        prefix.push_back(command);
        prefix.push_back(doomed());
        REQUIRE(store.execute(encode(prefix, 1)).refusal);
        prefix.pop_back();
    }
    // The real request makes the same changes, and so could cover a trace up.
    REQUIRE((store.fingerprint() == before));
    return store.execute(frames);
}

TEST_CASE("a request refused at any of its commands leaves no trace") {
    SECTION("in small tables") {
        compare_twins(Player(11, 60), 350, refuse_each_prefix);
    }
    SECTION("in tables of several chunks") {
        compare_twins(Player(7, 4000), 30, refuse_each_prefix);
    }
}

TEST_CASE("a request that runs out of memory at any allocation leaves no trace") {
    std::size_t strikes = 0;
    const auto starve = [&](TestStore& store, const Player&, std::span<const Frame> frames) {
        for (std::size_t allowed = 0;; allowed += 1 + allowed / 100) {
            // An expiry that fails refuses nothing, and is put off. A rollback may make one that
            // was set aside due again.
            while (store.expire()) {
            }
            commands::Outcome outcome;
            bool struck = false;
            try {
                const test::FailingAllocation failing(allowed);
                outcome = store.execute(frames);
                struck = failing.failed();
            } catch (const std::bad_alloc&) {
                continue;  // There was no memory for the frame that refuses the request.
            }
            // Giving spare memory back may fail too, and that refuses nothing.
            if (!struck || !outcome.refusal) {
                return outcome;
            }
            ++strikes;
            store.world().validate();
        }
    };
    compare_twins(Player(12, 40), 70, starve);
    CHECK(strikes > 1000);
}

TEST_CASE("rolling back needs no memory") {
    std::size_t rollbacks = 0;
    const auto starve = [&](TestStore& store, const Player&, std::span<const Frame> frames) {
        const auto before = store.fingerprint();
        std::optional<test::FailingAllocation> failing;
        std::size_t allowed = 0;
        const auto accept = std::exchange(store.history.on_append, [&]() -> Result<void> {
            failing.emplace(allowed++);
            return Error{ErrorCode::disk_full};
        });
        for (bool struck = true; struck; failing.reset()) {
            try {
                store.execute(frames);
                struck = failing && failing->failed();
            } catch (const std::bad_alloc&) {
                struck = true;  // There was no memory for the frame that refuses the request.
            }
        }
        rollbacks += allowed > 0 ? 1 : 0;
        store.history.on_append = accept;
        REQUIRE((store.fingerprint() == before));
        return store.execute(frames);
    };
    compare_twins(Player(13, 40), 120, starve);
    CHECK(rollbacks > 50);
}

/// Makes every kind of change to the world of `populate`, and then reads.
Request busy_request() {
    return {
        Define{{tag("Late", true)}},
        Spawn{3, {{health, Bytes(24, 1)}, {burning, Bytes(12), "", true}}, Names{"x", "y", ""}},
        Rename{Names{"hero1", "hero2"}, {"hero2", "hero1"}},
        Set{Filter{{position}}, {{enemy}, {position, bytes_of(1.0F), "x", true}}},
        Set{Names{"hero3", "x"}, {{selected}, {burning, bytes_of(std::uint8_t{3}), "turns", true}}},
        Remove{Names{"hero1", "y"}, {position, burning}},
        Despawn{Names{"hero0", "x"}},
        Spawn{2, {{bounds, Bytes(32)}}},
        Query{{.condition = "Position.x > 0 or Burning"}, Selection{.others = true, .names = true}},
    };
}

void populate(TestStore& store) {
    store.define_samples();
    store.answer(Spawn{4,
                       {{position, Bytes(64, 2)}, {burning, Bytes(48, 3)}},
                       Names{"hero0", "hero1", "hero2", "hero3"}});
}

TEST_CASE("a request that meets a limit at any point leaves no trace") {
    struct Sweep {
        std::uint64_t commands::Limits::* limit;
        std::uint64_t least;
        const char* message;
    };
    const auto sweep = GENERATE(Sweep{&commands::Limits::entities, 4, "--max-entities"},
                                Sweep{&commands::Limits::tables, 1, "--max-tables"},
                                Sweep{&commands::Limits::commands, 7, "has 9 commands"});
    CAPTURE(sweep.message);
    std::size_t refusals = 0;
    for (auto limit = sweep.least;; ++limit, ++refusals) {
        commands::Limits limits;
        limits.*sweep.limit = limit;
        TestStore store(limits);
        populate(store);
        const auto before = store.fingerprint();
        const auto reply = store.run(busy_request());
        if (!reply.error) {
            break;
        }
        REQUIRE(reply.error->code == ErrorCode::limit_exceeded);
        REQUIRE_THAT(reply.error->message, test::contains(sweep.message));
        REQUIRE((store.fingerprint() == before));
    }
    CHECK(refusals >= 2);
}

/// Runs `busy_request` behind a filler that leaves it ever more of a budget, until it succeeds.
template <class Filler>
void sweep_budget(const commands::Limits& limits, const std::string& message, std::uint32_t step,
                  Filler filler) {
    TestStore store(limits);
    populate(store);
    const auto before = store.fingerprint();
    std::set<std::uint32_t> struck_commands;
    for (std::uint32_t room = 0;; room += step) {
        Request request = filler(room);
        std::ranges::copy(busy_request(), std::back_inserter(request));
        const auto outcome = store.execute(encode(request, 1));
        if (!outcome.refusal) {
            break;
        }
        REQUIRE(outcome.refusal->code == ErrorCode::limit_exceeded);
        REQUIRE_THAT(outcome.refusal->message, test::contains(message));
        REQUIRE((store.fingerprint() == before));
        struck_commands.insert(outcome.refusal->command.value());
    }
    CHECK(struck_commands.size() >= 7);
}

TEST_CASE("a request that spends a budget at any point leaves no trace") {
    const auto repeats = [](std::size_t count) { return Handles(count, Entity{0, 1}); };
    SECTION("of bytes changed") {
        sweep_budget({.request_bytes = 16'000}, "would change more than", 40, [](auto room) {
            return Request{Spawn{(16'000 - room) / 20, {{position, Bytes(16), "", true}}}};
        });
    }
    SECTION("of bytes decoded") {
        sweep_budget({.request_bytes = 16'000}, "refers to more than", 16,
                     [&](auto room) { return Request{Expect{repeats((16'000 - room) / 8)}}; });
    }
    SECTION("of work") {
        sweep_budget({.work = 5000}, "--max-work", 1, [&](auto room) {
            // The request's condition costs thousands at once.
            return Request{Remove{repeats(room < 60 ? 5000 - room : 0)}};
        });
    }
    SECTION("of reply bytes") {
        sweep_budget({.reply_bytes = 32'000}, "--max-reply-bytes", 128,
                     [&](auto room) { return Request{Get{repeats((32'000 - room) / 8)}}; });
    }
}

TEST_CASE("a refused request does not change which name is suggested") {
    TestStore store;
    populate(store);
    const Request slip{Get{Names{"hero"}}};
    const auto before = store.refusal(slip).message;
    store.refusal({Despawn{Names{"hero0"}}, doomed()});

    CHECK_THAT(before, test::contains("Did you mean"));
    CHECK(store.refusal(slip).message == before);
}

}  // namespace ecsd::model::atomicity_test
