#include "server/commands/test_store.hpp"
#include "support/allocations.hpp"

namespace ecsd::model::storage_test {

/// `count` elements or letters, or a document with a title of that many.
Bytes filling(const Component& component, std::size_t count) {
    if (component.kind != ComponentKind::document) {
        const bool is_bounded = component.is(CollectionKind::fixed_list);
        Bytes bytes((is_bounded ? component.capacity : count) * component.element.size());
        return bytes;
    }
    flatbuffers::FlatBufferBuilder builder;
    const auto title = builder.CreateString(std::string(count, 'x'));
    const auto start = builder.StartTable();
    builder.AddOffset(flatbuffers::FieldIndexToOffset(1), title);
    builder.Finish(flatbuffers::Offset<void>(builder.EndTable(start)));
    return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

bool is_inline(const Component& component) {
    return component.is(CollectionKind::fixed_ring) || component.is(CollectionKind::fixed_list);
}

/// Pushes onto every entity's collection, or replaces its array ring, text or document.
Command fill(const Component& component, std::size_t count) {
    auto column = uniform(0, filling(component, count));
    if (component.is(CollectionKind::array_ring)) {
        column.capacities = {static_cast<std::uint32_t>(count)};
    } else if (component.kind == ComponentKind::collection) {
        return Push{Filter{}, column, is_inline(component) ? std::int64_t{component.capacity} : -1};
    }
    return Set{Filter{}, {column}};
}

void run_all(TestStore& store, const Request& request) {
    if (const auto refusal = store.execute(encode(request, 1)).refusal) {
        FAIL(refusal->message);
    }
}

TEST_CASE("a hundred rounds of spawn and fill and despawn leave memory where the first did") {
    for (const auto& component : variable_samples()) {
        CAPTURE(component.name);
        TestStore store;
        store.answer(Define{{component}});
        const auto round = [&] {
            run_all(store, {Spawn{.count = 12, .ttls_us = {1000}}, fill(component, 3)});
            run_all(store, {fill(component, 1100 / std::max(1U, component.element.size()))});
            run_all(store, {Despawn{Filter{}}});
            return std::pair{store.world().memory_bytes(), store.pooled_bytes()};
        };
        const auto first = round();
        for (int i = 2; i < 100; ++i) {
            round();
        }
        CHECK(round() == first);
        store.world().validate();
    }
}

TEST_CASE("storage is freed however its value goes") {
    constexpr std::uint32_t count = 100;
    for (const auto& component : variable_samples()) {
        if (is_inline(component)) {
            continue;
        }
        const std::vector<Request> ways{
            {Remove{Filter{}, {0}}},
            {Despawn{Filter{}}},
            {SetTtl{Filter{}, {0}}},
            {Set{Filter{}, {{.component = 0, .uniform = true}}}},
        };
        for (const auto& way : ways) {
            CAPTURE(component.name, way.front().index());
            TestStore store;
            store.history.time += tick;
            run_all(store, {Define{{component}}, Spawn{count}});
            const auto empty = store.world().memory_bytes();
            const auto elements = 8000 / std::max(1U, component.element.size());
            run_all(store, {fill(component, elements)});
            const auto full = store.world().memory_bytes();
            REQUIRE(full - empty >= std::size_t{count} * 7900);

            auto request = way;
            // An array ring may hold on to the room that its length asks for.
            if (auto* set = std::get_if<Set>(&request.front());
                set != nullptr && component.is(CollectionKind::array_ring)) {
                set->columns.front().capacities = {1};
            }
            run_all(store, request);
            store.expire();
            CHECK(store.world().memory_bytes() < empty + (full - empty) / 4);
        }
    }
}

TEST_CASE("inline collections allocate nothing as they fill") {
    constexpr std::uint32_t count = 5000;
    for (const auto& component : variable_samples()) {
        if (!is_inline(component)) {
            continue;
        }
        CAPTURE(component.name);
        TestStore store;
        run_all(store, {Define{{component}}, Spawn{count, {uniform(0, {})}}});
        const auto empty = store.world().memory_bytes();
        const auto before = test::allocation_count();
        run_all(store, {fill(component, 9)});

        // What remains is for the request, its undo and its reply.
        CHECK(test::allocation_count() - before < count / 50);
        CHECK(store.world().memory_bytes() == empty);
        const auto full = "len(" + component.name + ") == " + std::to_string(component.capacity);
        CHECK(store.answer(Query{{.condition = full}}).count == count);
    }
}

}  // namespace ecsd::model::storage_test
