#include <memory_resource>
#include <new>

#include "server/commands/test_store.hpp"

namespace ecsd::model::refusal_test {

using test::contains;

std::string why_not(TestStore& store, Entity entity, ErrorCode code) {
    const auto error = store.refusal({Get{Handles{entity}}});
    CHECK(error.code == code);
    return error.message;
}

TEST_CASE("a stale handle's refusal says who despawned it and when") {
    TestStore store;
    const auto entity = store.answer(Spawn{13}).entities().back();
    store.answer(Despawn{Handles{entity}});
    const auto second = store.answer(Spawn{1}).entities().front();
    store.client_name = "combat";
    store.answer(Despawn{Handles{second}});
    store.client_name = "other";
    store.answer(Spawn{1});

    CHECK(
        why_not(store, second, ErrorCode::stale_handle) ==
        R"(stale handle 12v3: despawned by "combat" at sequence 4; slot 12 is now at generation 5)");
    CHECK_THAT(why_not(store, entity, ErrorCode::stale_handle),
               contains(R"("test" at sequence 2)"));
}

TEST_CASE("a stale handle is refused without a cause once that is forgotten") {
    TestStore store;
    const auto all = store.answer(Spawn{commands::Removals::remembered + 1}).entities();
    store.answer(Despawn{all});

    CHECK(why_not(store, all[0], ErrorCode::stale_handle) ==
          "stale handle 0v1: slot 0 is now at generation 2");
    CHECK_THAT(why_not(store, all[1], ErrorCode::stale_handle), contains("despawned by"));
}

TEST_CASE("a handle despawned earlier in a refused request is blamed on that request alone") {
    TestStore store;
    const auto one = store.answer(Spawn{1}).entities();
    const auto error = store.refusal({Despawn{one}, Get{one}});
    CHECK(error.command == 1U);
    CHECK_THAT(error.message, contains("despawned earlier in this request"));
    CHECK(store.answer(Get{one}).entities() == one);
}

TEST_CASE("null and forged handles are told apart from stale ones") {
    TestStore store;
    store.answer(Despawn{store.answer(Spawn{1}).entities()});
    const auto unissued = ErrorCode::unissued_handle;

    CHECK(why_not(store, {}, ErrorCode::null_handle) == "null handle: 0v0 is never an entity");
    CHECK(why_not(store, {0, 2}, unissued) ==
          "handle 0v2 was never issued: an entity's generation is always odd");
    CHECK(why_not(store, {0, 3}, unissued) ==
          "handle 0v3 was never issued: slot 0 is only at generation 2");
    CHECK(why_not(store, {9, 1}, unissued) ==
          "handle 9v1 was never issued: slot 9 has never been used");
}

TEST_CASE("skipped handles are counted and the first is explained") {
    TestStore store;
    store.answer(Spawn{1});
    const auto outcome =
        store.execute(encode(Request{Despawn{Handles{{5, 1}, {0, 1}, {}}, true}}, 1));

    CHECK_FALSE(outcome.refusal);
    CHECK(outcome.bad_handles.count == 2);
    CHECK_THAT(outcome.bad_handles.first_skipped.value().message, contains("5v1"));
}

TEST_CASE("a wrong command is refused with its index and a reason") {
    TestStore store;
    store.define_samples();
    const auto hero = store.answer(Spawn{1, {{enemy}}, Names{"hero"}}).entities();
    const auto refuses = [&](const Command& command, ErrorCode code, const std::string& reason) {
        const auto error =
            decode(store.execute(encode(Request{Hash{}, command}, 1, 1)).reply).error;
        REQUIRE(error);
        CHECK_THAT(error->message, contains(reason));
        CHECK(error->code == code);
        CHECK(error->command == 1U);
    };
    using enum ErrorCode;

    refuses(Spawn{2, {{health, Bytes(15)}}}, invalid_argument,
            "the column of game.Health has 15 bytes, but should have 16: 8 for each of 2");
    refuses(Spawn{2, {{health, Bytes(8), "hp", true}}}, invalid_argument, "game.Health.hp has 8");
    refuses(Spawn{1, {{enemy, Bytes(1)}}}, invalid_argument, "should have 0");
    refuses(Spawn{1, {{enemy, {}, "x"}}}, invalid_argument, "is a tag");
    refuses(Spawn{1, {{{health, 2}, Bytes(8)}}}, schema_changed, "is at revision 1, not 2");
    refuses(Remove{hero, {{health, 0}}}, schema_changed, "is at revision 1, not 0");
    refuses(Query{{{UINT32_MAX}}}, unknown_component, "no component with id 4294967295");
    refuses(Spawn{2, {{team, bytes_of<short, short>(1, 3), "faction"}}}, invalid_argument,
            "game.Team.faction, value 1: 3 is not a value of game.Faction");
    refuses(Spawn{1, {{burning, bytes_of(pending_entity(1)), "source"}}}, invalid_argument,
            "pending entity 1, but the request spawns 1");
    refuses(Get{SpawnRange{UINT32_MAX, 1}}, invalid_argument, "has spawned 0 so far");
    refuses(Set{hero, {{health, Bytes(4), "hp"}}}, missing_component,
            R"(0v1 ("hero") has no game.Health)");
    refuses(Set{Filter{}, {{health, Bytes(8)}}}, invalid_argument, "make the column uniform");
    refuses(Spawn{1, {}, Names{"hero"}}, name_taken, R"("hero" is taken by 0v1)");
    refuses(Rename{hero, {"\xFF"}}, invalid_argument, "not valid UTF-8");
    refuses(Rename{hero, {std::string(1025, 'a')}}, limit_exceeded, "the limit is 1024");
    refuses(Rename{hero, {"a", "b"}}, invalid_argument, "2 names for 1 entities");
    refuses(Get{Names{"herp"}}, unknown_name, R"(Did you mean "hero"?)");
    refuses(Define{{tag("ecsd.Parent")}}, invalid_argument, "kept for ecsd's own");
    const auto pair = value("ECSD_types.Pair", {{"a", FieldType::int8}}).layout;
    refuses(Define{{value("ecsdx.Holder", {{"a", FieldType::structure, 0, 0, pair}})}},
            invalid_argument, "ECSD_types.Pair is in a namespace that is kept");
    refuses(Query{.limit = -2}, invalid_argument, "limit cannot be -2");
    refuses(Query{{.condition = "Health."}}, invalid_expression, "column 1");
    refuses(Expect{hero, {{}, {enemy}}}, expectation_failed, "not to have game.Enemy");
    refuses(Expect{hero, {.condition = "Health.hp > 1"}}, expectation_failed, "Health.hp > 1");
    refuses(ExpectCount{{}, 2, 2}, expectation_failed, "exactly 2 of the entities, but found 1");
    refuses(ExpectCount{{}, 3, 2}, invalid_argument, "no count is at least 3 and at most 2");
}

/// Refuses any allocation of more than a mebibyte, and remembers that it was asked.
class FrugalMemory final : public std::pmr::memory_resource {
public:
    bool was_asked_for_much = false;

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        if (bytes > mebibyte) {
            was_asked_for_much = true;
            throw std::bad_alloc();
        }
        return std::pmr::new_delete_resource()->allocate(bytes, alignment);
    }
    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
    }
    bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }
};

TEST_CASE("a huge spawn is refused before anything is allocated for it") {
    FrugalMemory memory;
    NoHost host;
    commands::Store store({.request_bytes = mebibyte}, &memory, &memory);
    const auto refusal = [&](const Request& request) {
        return store.execute({encode(request, 1)}, host).refusal.value().message;
    };

    CHECK_THAT(refusal({Spawn{4'000'000'000}}), contains("--max-entities"));
    CHECK_THAT(refusal({Spawn{2}, Spawn{UINT32_MAX}}), contains("4294967297 entities"));
    CHECK_THAT(refusal({Spawn{90'000'000}}), contains("--max-request-bytes"));
    CHECK_FALSE(memory.was_asked_for_much);
}

}  // namespace ecsd::model::refusal_test
