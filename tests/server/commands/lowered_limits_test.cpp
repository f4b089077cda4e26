#include "server/commands/test_store.hpp"

namespace ecsd::model::lowered_limits_test {

using namespace sample;

/// A sheet whose tables nest this deep.
Bytes chain(int depth) {
    flatbuffers::FlatBufferBuilder builder;
    flatbuffers::Offset<void> next;
    for (int i = 0; i < depth; ++i) {
        const auto start = builder.StartTable();
        builder.AddOffset(flatbuffers::FieldIndexToOffset(4), next);
        next = builder.EndTable(start);
    }
    builder.Finish(next);
    return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

TEST_CASE("the limits on names, collections and nesting hold exactly and name their flags") {
    TestStore store({.name_bytes = 4, .collection_bytes = 200, .nesting = 3});
    store.answer(Define{variable_samples()});
    const auto hero = store.answer(Spawn{1}).entities();
    const auto check = [&](const Command& within, const Command& past, const std::string& flag) {
        CAPTURE(within.index(), flag);
        store.answer(within);
        const auto before = store.fingerprint();
        const auto error = store.refusal({past});
        CHECK(error.code == ErrorCode::limit_exceeded);
        CHECK_THAT(error.message, test::contains(flag));
        CHECK((store.fingerprint() == before));
    };
    const auto set = [&](Ref component, Bytes bytes) {
        return Set{hero, {uniform(component, std::move(bytes))}};
    };
    const auto ring = [&](std::uint32_t length) {
        return Set{hero, {{pulse, {}, "", true, {}, {length}}}};
    };
    const auto where = [](const std::string& condition) { return Query{{{}, {}, condition}}; };

    check(Rename{hero, {"four"}}, Rename{hero, {"five!"}}, "--max-name-bytes");
    check(Spawn{1, {}, Names{"4444"}}, Spawn{1, {}, Names{"55555"}}, "--max-name-bytes");
    check(set(label, Bytes(200, 'x')), set(label, Bytes(201, 'x')), "--max-collection-bytes");
    check(Push{hero, uniform(orders, Bytes(200))}, Push{hero, uniform(orders, Bytes(4))},
          "--max-collection-bytes");
    check(ring(200), ring(201), "--max-collection-bytes");
    check(set(sheet, chain(3)), set(sheet, chain(4)), "--max-nesting");
    check(where("(((Label)))"), where("((((Label))))"), "--max-nesting");
}

TEST_CASE("a request reads the clock only if a deadline needs it") {
    TestStore store;
    const auto entities = store.answer(Spawn{2}).entities();
    store.answer(Query{.selection = Selection{.ttls = true}});
    CHECK(store.history.readings == 0);
    store.answer(SetTtl{entities, {5}});
    CHECK(store.history.readings == 1);
}

}  // namespace ecsd::model::lowered_limits_test
