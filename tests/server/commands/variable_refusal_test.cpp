#include "base/protocol_limits.hpp"
#include "server/commands/test_store.hpp"

namespace ecsd::model::variable_refusal_test {

using enum ErrorCode;
using namespace sample;

constexpr std::uint32_t kit = memo + 1;
constexpr std::uint32_t plain = kit + 1;

/// Two entities that have each variable sample, empty, and a check that refusals leave them so.
class Bench {
public:
    explicit Bench(const commands::Limits& limits = {}) : store(limits) {
        Define define{variable_samples()};
        Recipe recipe;
        for (const auto& component : variable_samples()) {
            recipe.members.push_back({"m" + std::to_string(recipe.members.size()), component.name});
        }
        define.components.push_back(entity_template("Kit", recipe));
        define.components.push_back(
            value("Plain", {{"a", FieldType::uint8}, {"b", FieldType::uint8}}));
        store.answer(define);
        two = store.answer(Spawn{2, {}, Names{"hero", "squire"}, Ref{kit}}).entities();
    }

    void refuses(const Command& command, ErrorCode code, const std::string& reason) {
        const auto before = store.answer(Hash{}).hash;
        CAPTURE(command.index(), reason);
        const auto reply = store.run({command});
        CHECK(reply.error.value_or(Error{}).code == code);
        CHECK_THAT(reply.error.value_or(Error{}).message, test::contains(reason));
        CHECK(store.answer(Hash{}).hash == before);
    }

    TestStore store;
    Handles two;
};

TEST_CASE("a malformed column is refused by every command that takes one") {
    Bench bench;
    const auto refuses = [&](const Column& column, const std::string& reason) {
        bench.refuses(Spawn{2, {column}}, invalid_argument, reason);
        bench.refuses(Set{bench.two, {column}, true}, invalid_argument, reason);
        bench.refuses(Push{bench.two, column, -1, true}, invalid_argument, reason);
        bench.refuses(Expect{bench.two, {}, {column}}, invalid_argument, reason);
    };
    using Offsets = std::vector<std::uint32_t>;
    for (const auto& offsets : {Offsets{0},
                                {0, 8},
                                {0, 4, 8, 8},
                                {4, 4, 8},
                                {0, 12, 8},
                                {0, 4, 12},
                                {0, 4, 4},
                                {0, UINT32_MAX, 8},
                                {0, 3, 8}}) {
        CAPTURE(offsets);
        refuses({.component = orders, .data = Bytes(8), .offsets = offsets}, "game.Orders");
    }
    refuses({orders, Bytes(7)}, "game.Orders");
    refuses(uniform(orders, Bytes(7)), "game.Orders");
    refuses({orders, Bytes(8), "", true, {0, 4, 8}}, "game.Orders");
    refuses({trail, Bytes(4), "x", true}, "game.Trail");
    refuses({orders, {}, "", true, {}, {3}}, "game.Orders");
    refuses({pulse, {}, "", true, {}, {3, 3, 3}}, "game.Pulse");
    refuses({plain, Bytes(4), "", false, {0, 2, 4}}, "Plain");
    refuses(uniform(allies, {3, 0}), "3 is not a value of game.Faction");
    refuses(uniform(friends, bytes_of(pending_entity(2))), "pending entity 2");
    // Together the two values are valid UTF-8.
    refuses(column_of(label, {{0xC3}, {0xA9}}), "game.Label");
    refuses(uniform(note, {0xED, 0xA0, 0x80}), "game.Note");
    refuses(uniform(label, {0xC0, 0x80}), "game.Label");
    refuses(column_of(sheet, {{}, Bytes(12, 0xFF)}), "game.Sheet");
    refuses(uniform(memo, {4, 0, 0}), "game.Memo");
    refuses(uniform(kit, {}), "Kit");
}

TEST_CASE("an expectation of values or names says which one differs") {
    Bench bench;
    const auto& two = bench.two;
    bench.store.answer(Set{two, {uniform(label, {'a', 'b'}), uniform(pulse, {1, 2})}});
    const auto refuses = [&](const Column& column, const std::string& reason) {
        bench.refuses(Expect{two, {}, {column}}, expectation_failed, reason);
    };
    refuses(column_of(label, {{'a', 'b'}, {'a'}}), "game.Label of 1v1 (\"squire\") is not");
    refuses(uniform(label, {'a', 'b', 'c'}), "game.Label of 0v1");
    refuses({pulse, {1, 2}, "", true, {}, {999}}, "game.Pulse of 0v1");
    refuses(uniform(plain, {0, 0}), "to have Plain");
    bench.store.answer(Set{two, {uniform(plain, {1, 2})}});
    refuses({plain, {1}, "b", true}, "Plain.b of 0v1");

    const auto named = [](const Target& target, const Names& names) {
        return Expect{.target = target, .names = names};
    };
    bench.refuses(named(two, {"hero", ""}), expectation_failed, "to have no name");
    bench.refuses(named(two, {"squire", "hero"}), expectation_failed, "the name \"squire\"");
    bench.refuses(named(two, {"hero"}), invalid_argument, "1 names for 2 entities");
    bench.refuses(named(Filter{}, {"hero", "squire"}), invalid_argument, "names");
    bench.refuses(Expect{Filter{}, {}, {column_of(label, {{}, {}})}}, invalid_argument, "each");
}

TEST_CASE("an insert is skipped for the reason that held when its turn came") {
    TestStore store;
    store.answer(
        Define{{collection("Two", CollectionKind::fixed_list, {.type = FieldType::uint8}, 2)}});
    const Entity one = store.answer(Spawn{1, {uniform(0, {7})}}).entities().at(0);
    const auto skipped =
        store.answer(Insert{Handles(3, one), uniform(0, {8}), {2, 0, 2}, true}).skipped;
    REQUIRE(skipped.size() == 2);
    CHECK(skipped[0].code == no_element);
    CHECK(skipped[1].code == collection_full);
}

TEST_CASE("inserts into one entity pay for the elements that earlier ones added") {
    Bench bench({.work = 1'000'000});
    const auto insert = [&](std::size_t times) {
        return Insert{Handles(times, bench.two[0]), uniform(orders, Bytes(4)), {0}};
    };
    bench.refuses(insert(10'000), limit_exceeded, "--max-work");
    CHECK(bench.store.answer(insert(1000)).count == 1000);
}

TEST_CASE("a wrong edit or time to live is refused with a reason") {
    Bench bench;
    const auto& two = bench.two;
    bench.refuses(Pop{two, orders}, no_element, "hero");
    bench.refuses(Pop{two, orders, UINT32_MAX}, no_element, "game.Orders");
    bench.refuses(EraseAt{two, trail, {INT64_MIN}}, no_element, "game.Trail");
    bench.refuses(SetAt{two, uniform(pulse, {1}), {0}}, no_element, "game.Pulse");
    bench.refuses(EraseValue{two, uniform(hits, {1})}, no_element, "game.Hits");
    bench.refuses(Push{two, uniform(allies, Bytes(12))}, collection_full, "game.Allies");
    bench.refuses(Spawn{1, {uniform(allies, Bytes(12))}}, collection_full, "game.Allies");

    for (const Ref other : Refs{label, sheet, plain, kit}) {
        bench.refuses(Pop{two, other}, invalid_argument, "");
        bench.refuses(Trim{two, other, {0}}, invalid_argument, "");
        bench.refuses(Get{two, {.others = true, .ranges = {{other}}}}, invalid_argument, "");
    }
    bench.refuses(SetAt{two, uniform(orders, Bytes(8)), {0}}, invalid_argument, "game.Orders");
    bench.refuses(EraseValue{two, uniform(orders, {})}, invalid_argument, "game.Orders");
    bench.refuses(Push{two, {pulse, {1}, "", true, {}, {9}}}, invalid_argument, "length");
    bench.refuses(Trim{two, orders, {}}, invalid_argument, "");
    bench.refuses(Trim{two, orders, {-1}}, invalid_argument, "-1");
    bench.refuses(Trim{Filter{}, orders, {1, 2}}, invalid_argument, "");
    bench.refuses(Push{Filter{}, {orders, Bytes(8)}}, invalid_argument, "no promised order");
    bench.refuses(Push{two, {orders, Bytes(8)}, -2}, invalid_argument, "-2");
    bench.refuses(SetTtl{two, {1, 2, 3}}, invalid_argument, "");
    bench.refuses(SetTtl{two, {1, -2}}, invalid_argument, "-2");
}

TEST_CASE("a template is not a component and a wrong one is refused by name") {
    Bench bench;
    bench.refuses(Remove{bench.two, {kit}}, invalid_argument, "Kit");
    bench.refuses(Query{{{kit}}}, invalid_argument, "Kit");
    bench.refuses(Get{bench.two, {{}, {kit}}}, invalid_argument, "Kit");
    bench.refuses(Query{{.condition = "Kit"}}, invalid_expression, "Kit");
    bench.refuses(Spawn{.count = 1, .from_template = Ref{plain}}, invalid_argument, "Plain");

    const auto giving = [](const char* name, Names bases, std::uint8_t a) {
        return entity_template(name, {std::move(bases), {{"p", "Plain", {{"a", {std::byte{a}}}}}}});
    };
    bench.store.answer(
        Define{{giving("Elf", {}, 1), giving("Orc", {}, 2), giving("Tall", {"Elf"}, 3),
                giving("Half", {"Elf", "Orc"}, 4), entity_template("Tree", {{"Tall", "Elf"}})}});
    const auto refuses = [&](const Component& recipe, ErrorCode code, const std::string& reason) {
        bench.refuses(Define{{recipe}}, code, reason);
    };
    refuses(entity_template("Half", {{"Elf", "Orc"}}), definition_conflict, "Orc");
    refuses(giving("Tall", {}, 3), definition_conflict, "Tree");
    refuses(giving("Elf", {"Tree"}, 1), invalid_argument, "Tree");
    refuses(giving("Self", {"Self"}, 1), invalid_argument, "Self");
    refuses(giving("New", {"Dwarf"}, 1), unknown_component, "Dwarf");
    refuses(giving("New", {"Plain"}, 1), invalid_argument, "Plain");
    refuses(entity_template("New", {{}, {{"m", "Elf"}}}), invalid_argument, "Elf");
    refuses(giving("Plain", {}, 1), definition_conflict, "Plain");
    refuses(tag("Elf"), definition_conflict, "Elf");
}

TEST_CASE("each limit of the variable kinds holds exactly") {
    Bench bench;
    auto& store = bench.store;
    const Handles hero{bench.two.front()};
    const auto run = [&](const Command& command) {
        return store.execute(encode(Request{command}, 1)).refusal.value_or(Error{}).code;
    };
    bench.refuses(Set{hero, {uniform(label, Bytes(max_document_bytes + 1))}}, limit_exceeded,
                  "game.Label");
    store.answer(SetTtl{hero, {max_ttl_us}});
    bench.refuses(SetTtl{hero, {max_ttl_us + 1}}, limit_exceeded, "");
    bench.refuses(Spawn{.count = 1, .ttls_us = {INT64_MAX}}, limit_exceeded, "");
    bench.refuses(Set{hero, {{loot, {}, "", true, {}, {UINT32_MAX}}}}, limit_exceeded, "game.Loot");
    bench.refuses(Set{hero, {{pulse, {}, "", true, {}, {max_collection_bytes + 1}}}},
                  limit_exceeded, "game.Pulse");

    Define chain{{entity_template("T1", {})}};
    const auto link = [](std::size_t depth) {
        return entity_template("T" + std::to_string(depth), {{"T" + std::to_string(depth - 1)}});
    };
    while (chain.components.size() < max_template_depth) {
        chain.components.push_back(link(chain.components.size() + 1));
    }
    store.answer(chain);
    bench.refuses(Define{{link(max_template_depth + 1)}}, limit_exceeded, "T33");

    CHECK(run(Set{hero, {uniform(label, Bytes(max_document_bytes))}}) == unknown);
    const Ref heap = GENERATE(orders, prices);
    const Push quarter{Handles(4, hero.front()), uniform(heap, Bytes(max_collection_bytes / 4))};
    const auto one_more = uniform(heap, Bytes(variable_samples()[heap.id].element.size()));
    CHECK(run(quarter) == unknown);
    CHECK(run(Push{hero, one_more}) == limit_exceeded);
    CHECK(run(Push{hero, one_more, 5}) == unknown);
}

TEST_CASE("a small request cannot make the world take more than its budget") {
    Bench bench({.request_bytes = 256 * kibibyte});
    const auto many = bench.store.answer(Spawn{200}).entities();
    const std::string flag = "--max-request-bytes";
    const Bytes large(8000);
    bench.refuses(Set{many, {uniform(note, large)}}, limit_exceeded, flag);
    bench.refuses(Spawn{200, {uniform(label, large)}}, limit_exceeded, flag);
    bench.refuses(Push{many, uniform(orders, large)}, limit_exceeded, flag);
    bench.refuses(Push{Handles(200, many.front()), uniform(prices, large)}, limit_exceeded, flag);
    bench.refuses(Set{many, {{pulse, large, "", true, {}, {8000}}}}, limit_exceeded, flag);

    const InitialValue heavy{"", std::vector<std::byte>(large.size())};
    bench.store.answer(Define{{entity_template("Heavy", {{}, {{"m", "game.Orders", {heavy}}}})}});
    bench.refuses(Spawn{.count = 200, .from_template = Ref{plain + 1}}, limit_exceeded, flag);
}

}  // namespace ecsd::model::variable_refusal_test
