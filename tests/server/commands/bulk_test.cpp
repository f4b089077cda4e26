#include <algorithm>

#include "server/commands/test_store.hpp"
#include "support/allocations.hpp"
#include "support/random.hpp"

namespace ecsd::model::bulk_test {

constexpr std::size_t frame_bound = 256 * kibibyte;

/// Checks the reply against the model, and returns the size of its largest frame.
std::size_t largest_frame(TestStore& store, Player& player, const Command& command,
                          std::size_t least_frames = 2) {
    const auto outcome = store.execute(player.play({command}));
    require_predicted(player, outcome.reply);
    REQUIRE_FALSE(outcome.refusal);
    CHECK(outcome.reply.size() >= least_frames);
    return std::ranges::max_element(outcome.reply, {}, &Frame::size)->size();
}

TEST_CASE("many handles and skipped targets come in bounded frames") {
    TestStore store;
    const auto outcome =
        store.execute(encode(Request{Spawn{70'000}, Get{Handles(40'000), {}, true}}, 1));
    const auto reply = decode(outcome.reply);

    CHECK(reply.sequence == 1);
    CHECK(reply.answers.at(0).rows.size() == 70'000);
    CHECK(reply.answers.at(1).skipped.size() == 40'000);
    CHECK(reply.answers.at(1).skipped.back().index == 39'999);
    CHECK(std::ranges::max_element(outcome.reply, {}, &Frame::size)->size() <= frame_bound);
}

bool has_handle_runs(const commands::Outcome& outcome) {
    const auto* part = outcome.reply.front().message().body_as_Reply()->results()->Get(0);
    return part->output_as_Rows()->handle_runs() != nullptr;
}

TEST_CASE("a query's handles come as runs while those are long, and its rows are not empty") {
    const auto seed = GENERATE(1U, 2U, 3U);
    test::Random random(seed);
    TestStore store;
    Player player(seed);
    const auto play = [&](const Command& command) {
        auto outcome = store.execute(player.play({command}));
        require_predicted(player, outcome.reply);
        return outcome;
    };
    const auto spawn = [](std::uint32_t count) {
        return Spawn{count, {{0, Bytes(4, 7), "", true}}};
    };
    const auto replace_one_in = [&](std::uint64_t odds) {
        Handles gone;
        store.world().entities().for_each([&](Entity entity, auto /*location*/) {
            if (random.one_in(odds)) {
                gone.push_back(entity);
            }
        });
        play(Despawn{gone});
        play(spawn(static_cast<std::uint32_t>(gone.size() / 2)));
    };
    const Query values{{}, Selection{{0}}};
    play(Define{{value("Number", {{.name = "n", .type = FieldType::uint32}})}});
    play(spawn(1500 + random.below(1000U)));

    CHECK(has_handle_runs(play(values)));
    CHECK_FALSE(has_handle_runs(play(Query{{}, Selection{}})));
    replace_one_in(100);
    CHECK(has_handle_runs(play(values)));
    replace_one_in(4);
    CHECK_FALSE(has_handle_runs(play(values)));
}

TEST_CASE("wide rows and long names come in bounded frames") {
    TestStore store;
    Player player(1);
    const std::vector<Field> wide{{.name = "cells", .type = FieldType::uint64, .length = 100}};
    const std::vector<Field> huge{{.name = "cells", .type = FieldType::uint64, .length = 8000}};
    Names names;
    for (int i = 0; i < 700; ++i) {
        names.push_back(std::to_string(i) + std::string(900, 'n'));
    }
    const Request setup{
        Define{{value("Wide", wide), value("Huge", huge, true)}},
        Spawn{700, {}, names},
        Spawn{1500, {{0, Bytes(800, 7), "", true}}},
        Set{Handles{pending_entity(5), pending_entity(900), pending_entity(2199)},
            {{1, Bytes(64'000, 9), "", true}}},
    };
    require_predicted(player, store.execute(player.play(setup)).reply);

    CHECK(largest_frame(store, player, Query{{}, Selection{{0}}}) <= frame_bound);
    CHECK(largest_frame(store, player, Query{{}, Selection{.names = true}}) <= frame_bound);
    CHECK(largest_frame(store, player, Get{Names(20, names[5]), {{1}}}) <= frame_bound + 64'000);

    // Three rows have a huge value, and the thousands around them are not padded to match.
    const Query everything{{}, Selection{.others = true, .names = true}};
    CHECK(largest_frame(store, player, everything) <= frame_bound + 64'000);
    CHECK(joined(store.execute(player.audit()).reply).size() < 4 * mebibyte);
}

TEST_CASE("many descriptions come in bounded frames") {
    TestStore store;
    Define define;
    for (int i = 0; i < 1500; ++i) {
        define.components.push_back(tag(std::string(200, 't') + std::to_string(i)));
    }
    CHECK(store.answer(define).count == 1500);
    const auto outcome = store.execute(encode(Request{Describe{}}, 1));

    CHECK(decode(outcome.reply).answers.at(0).descriptions.size() == 1500);
    CHECK(std::ranges::max_element(outcome.reply, {}, &Frame::size)->size() <= frame_bound);
}

TEST_CASE("a reply that the server has no room for refuses its request") {
    TestStore store;
    const auto outcome = store.execute(encode(Request{Spawn{10'000}}, 1), 64 * kibibyte);
    CHECK_THAT(outcome.refusal.value().message, test::contains("--max-buffer-bytes"));
    CHECK(store.world().entities().empty());
}

TEST_CASE("bulk commands do not allocate for each entity") {
    constexpr std::uint32_t count = 50'000;
    TestStore store;
    store.define_samples();
    const auto allocates_little = [&](const Command& command) {
        const auto frames = encode(Request{command}, 1);
        const auto before = test::allocation_count();
        const auto outcome = store.execute(frames);
        const auto allocations = test::allocation_count() - before;
        CAPTURE(command.index());
        REQUIRE_FALSE(outcome.refusal);
        // What remains is for chunks of rows and of undo, and for frames.
        CHECK(allocations < count / 50);
    };
    const std::vector<Column> columns{{position, Bytes(std::size_t{count} * 16)},
                                      {health, Bytes(std::size_t{count} * 8)}};
    allocates_little(Spawn{count, columns});

    Handles handles;
    store.world().entities().for_each([&](Entity entity, auto) { handles.push_back(entity); });
    if (GENERATE(false, true)) {
        test::Random random(1);
        for (auto& entity : handles) {
            std::swap(entity, handles[random.below(count)]);
        }
    }
    allocates_little(Set{handles, columns});
    allocates_little(Set{handles, {{health, bytes_of(3), "hp", true}, {enemy}}});
    allocates_little(Get{handles, {{position}, {team}, true, true}});
    allocates_little(Query{{.condition = "Health.hp == 3"}, Selection{{position, health}}});
    allocates_little(Despawn{handles});
}

}  // namespace ecsd::model::bulk_test
