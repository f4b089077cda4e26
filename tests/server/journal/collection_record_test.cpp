#include "server/journal/test_server.hpp"
#include "support/model/model_components.hpp"

namespace ecsd::test::collection_record_test {

using model::Bytes;
using model::uniform;

/// What a request, which must succeed, adds to the journal.
std::uint64_t record_bytes(TestServer& server, const model::Command& command) {
    const auto before = server.journal().admin().stats()->written_bytes;
    REQUIRE_FALSE(server.run({command}).error);
    server.settle();
    return server.journal().admin().stats()->written_bytes - before;
}

TEST_CASE("an edit of a long collection adds only about the element to the journal") {
    using enum CollectionKind;
    const auto kind = GENERATE(queue, fixed_ring, fixed_list, list, array_ring);
    const std::uint32_t capacity = kind == queue || kind == list ? 0 : 4001;
    FakeDisk disk;
    TestServer server(disk);
    record_bytes(
        server,
        model::Define{{model::collection("Long", kind, {.type = FieldType::int64}, capacity)}});
    const auto one = server.spawn();
    REQUIRE(record_bytes(server, model::Set{one, {uniform(0, Bytes(32'000, 1))}}) > 32'000);

    const auto least = record_bytes(server, model::Rename{one, {"a"}});
    const auto element = uniform(0, Bytes(8, 2));
    for (const auto& edit :
         model::Request{model::Push{one, element}, model::Push{one, element, 3999},
                        model::SetAt{one, element, {2000}}, model::EraseValue{one, element},
                        model::EraseAt{one, 0, {5}}, model::Insert{one, element, {7}},
                        model::Trim{one, 0, {3000}}}) {
        CAPTURE(kind, edit.index());
        CHECK(record_bytes(server, edit) < least + 64);
    }
    // Its reply is kept too, for a retry.
    CHECK(record_bytes(server, model::Pop{one, 0}) < least + 256);
    CHECK(TestServer(*disk.after_kill()).hash() == server.hash());
}

TEST_CASE("spawning a hundred thousand from a template makes a small record") {
    const auto& orders = model::variable_samples().at(1);
    const Recipe recipe{{},
                        {{"health", "game.Health", {{"hp", std::vector(4, std::byte{7})}}},
                         {"orders", orders.name}}};
    FakeDisk disk;
    TestServer server(disk);
    record_bytes(server, model::Define{{model::sample_components().at(1), orders,
                                        model::entity_template("Grunt", recipe)}});
    const auto before = server.journal().admin().stats()->written_bytes;
    const model::Spawn spawn{.count = 100'000, .from_template = model::Ref{2}, .ttls_us = {9000}};
    server.execute(model::encode(model::Request{spawn}, 2'000'000));
    server.settle();

    CHECK(server.store.world().entities().size() == 100'000);
    CHECK(server.journal().admin().stats()->written_bytes - before < 600);
}

TEST_CASE("a retried pop gives back its elements and pops no more") {
    FakeDisk disk;
    TestServer first(disk);
    first.run({model::Define{{model::variable_samples().at(1)}}});
    const auto three = first.spawn(3);
    const auto orders = model::column_of(0, {model::bytes_of(1, 2, 3), {}, model::bytes_of(4, 5)});
    first.run({model::Set{three, {orders}}});
    const model::Request pop{model::Pop{three, 0, 2, true, true}};
    const auto original = model::decode(first.execute(model::encode(pop, 2'000'000)));
    REQUIRE(original.answers.at(0).rows.at(0).values.at(0) == model::bytes_of(2, 3));
    if (GENERATE(false, true)) {
        first.snapshot();
    }
    first.settle();

    const auto copy = disk.after_kill();
    TestServer second(*copy);
    for (TestServer* server : {&first, &second}) {
        const auto again = model::decode(
            server->execute(model::encode(pop, 2'000'000, SIZE_MAX, true), Sequence{}));
        CHECK(again.sequence == original.sequence);
        CHECK(again.answers.at(0).count == 2);
        CHECK((again.answers.at(0).rows == original.answers.at(0).rows));
        CHECK((again.answers.at(0).skipped == original.answers.at(0).skipped));
        CHECK(server->sequence() == original.sequence);
    }
}

}  // namespace ecsd::test::collection_record_test
