#include <algorithm>
#include <set>
#include <tuple>

#include "server/commands/test_store.hpp"
#include "support/optimised.hpp"

namespace ecsd::model::model_test {

void play_one(TestStore& store, Player& player) {
    store.pass_tick(player);
    require_predicted(player, store.execute(player.next()).reply);
}

void compare_all(TestStore& store, Player& player) {
    store.world().validate();
    require_predicted(player, store.execute(player.audit()).reply);
}

/// Each is a kind of command, a kind of collection that it has changed, and whether that is sparse.
using Edits = std::set<std::tuple<std::size_t, CollectionKind, bool>>;

void note_edits(const Player& player, Edits& edits) {
    for (std::size_t i = 0; i < player.request().size(); ++i) {
        const auto note = [&](Ref ref) {
            if (player.reply().answers[i].count > 0) {
                const Component& edited = player.world().components[ref.id];
                edits.emplace(player.request()[i].index(), edited.collection, edited.sparse);
            }
        };
        std::visit(
            [&](const auto& command) {
                if constexpr (requires { command.column; }) {
                    note(command.column.component);
                } else if constexpr (requires { Ref{command.component}; }) {
                    note(command.component);
                }
            },
            player.request()[i]);
    }
}

TEST_CASE("a store answers random requests as the model does") {
    std::set<ErrorCode> refusals;
    std::set<std::size_t> accepted_kinds;
    Edits edits;
    std::size_t accepted = 0;
    std::size_t expired = 0;
    // Seven edits, of five kinds that are in tables or sparse.
    constexpr std::size_t all_edits = 70;
    const auto has_all = [&] {
        return edits.size() == all_edits && refusals.contains(ErrorCode::limit_exceeded);
    };
    for (std::uint64_t seed = 1; seed <= 3 || (!has_all() && seed <= test::if_optimised(24U, 3U));
         ++seed) {
        CAPTURE(seed);
        TestStore store;
        Player player(6 + seed, 20 * (1 + (seed - 1) % 3));
        for (int i = 1; i <= 900; ++i) {
            const auto before = player.world().sequence;
            play_one(store, player);
            expired += player.world().sequence == before + 2 ? 1 : 0;
            if (const auto& error = player.reply().error) {
                refusals.insert(error->code);
            } else {
                ++accepted;
                for (const auto& command : player.request()) {
                    accepted_kinds.insert(command.index());
                }
                note_edits(player, edits);
            }
            if (i % 10 == 0) {
                compare_all(store, player);
            }
        }
    }

    // The requests are worth little unless they reach all of this.
    using enum ErrorCode;
    CHECK(accepted > 1350);
    if (!test::is_optimised) {
        return;
    }
    CHECK(accepted_kinds.size() == std::variant_size_v<Command>);
    CHECK(refusals ==
          std::set{invalid_argument, null_handle,         unissued_handle,    stale_handle,
                   unknown_name,     name_taken,          unknown_component,  missing_component,
                   schema_changed,   definition_conflict, expectation_failed, collection_full,
                   no_element,       invalid_expression,  limit_exceeded,     duplicate_key,
                   out_of_bounds,    dangling_reference,  still_referenced,   data_loss});
    CHECK(edits.size() == all_edits);
    CHECK(expired > 100);
}

TEST_CASE("a store agrees with the model while tables grow past several chunks and empty again") {
    TestStore store;
    Player player(7, 4000);
    std::uint32_t largest = 0;
    bool emptied = false;
    for (int i = 1; i <= 90 || (!emptied && i <= 1000); ++i) {
        play_one(store, player);
        store.world().tables().for_each([&](std::uint32_t /*id*/, const auto& table) {
            largest = std::max(largest, table->size());
        });
        emptied |= largest > 2 * world::chunk_rows && store.world().tables().empty();
        if (i % 15 == 0) {
            compare_all(store, player);
        }
    }
    CHECK(emptied);
}

TEST_CASE("the model notices a store that has had a request behind its back") {
    TestStore store;
    Player player(1);
    require_predicted(player, store.execute(player.play({Define{sample_components()}})).reply);
    const Spawn spawn{1, {{health, bytes_of(5), "hp"}}};
    TestStore other;
    other.define_samples();
    other.answer(Spawn{1, {{health, bytes_of(6), "hp"}}});
    require_predicted(player, store.execute(player.play({spawn})).reply);

    CHECK_THAT(player.check(other.execute(player.audit()).reply), test::contains("row 0 is"));
}

}  // namespace ecsd::model::model_test
