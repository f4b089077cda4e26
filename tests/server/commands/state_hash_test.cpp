#include <algorithm>
#include <array>
#include <set>

#include <xxhash.h>

#include <ecsd/position.hpp>

#include "server/commands/test_store.hpp"

namespace ecsd::model::state_hash_test {

/// The encoding in docs/reference/protocol.md, written out piece by piece.
class Encoding {
public:
    template <class... T>
    void add(const T&... numbers) {
        std::ranges::copy(bytes_of(numbers...), std::back_inserter(bytes_));
    }

    void text(std::initializer_list<std::string_view> texts) {
        for (const auto part : texts) {
            add(static_cast<std::uint32_t>(part.size()));
            bytes_.insert(bytes_.end(), part.begin(), part.end());
        }
    }

    std::string hash() const {
        const auto digest = XXH3_128bits(bytes_.data(), bytes_.size());
        return to_string(Id{digest.high64, digest.low64});
    }

private:
    Bytes bytes_;
};

/// Four entities, of which one has gone, with padding and booleans that need normalising.
std::string hash_of_fixed_world(bool reversed) {
    auto components = sample_components();
    if (reversed) {
        std::ranges::reverse(components);
    }
    const auto id = [&](Sample sample) {
        return static_cast<std::uint32_t>(reversed ? components.size() - 1 - sample
                                                   : std::size_t{sample});
    };
    const std::uint8_t dirt = reversed ? 0xFF : 1;
    TestStore store;
    store.answer(Define{components});
    auto all = store.answer(Spawn{4, {}, Names{"hero", "", "héros", "gone"}}).entities();
    const Handles hero{all[0]};
    if (reversed) {
        std::ranges::reverse(all);
    }
    store.answer(Set{all, {{id(health), Bytes{5, 0, 0, 0, 9, 0, dirt, dirt}, "", true}}});
    store.answer(Set{all, {{id(selected)}, {id(burning), Bytes(12), "", true}}});
    store.answer(Set{hero, {{id(team), Bytes{7, 0, dirt, 3}}, {id(enemy)}}});
    store.answer(Despawn{Names{"gone"}});
    return store.answer(Hash{}).hash;
}

TEST_CASE("a fixed world has a fixed hash in any order of rows and definitions") {
    CHECK(hash_of_fixed_world(false) == "16ddd98e36b2862e43b6635aa36e7f11");
    CHECK(hash_of_fixed_world(true) == hash_of_fixed_world(false));
}

TEST_CASE("the hash is that of the documented encoding") {
    const auto mood =
        std::make_shared<const EnumType>(EnumType{"Mood", FieldType::int8, false, {{"Sad", -1}}});
    TestStore store;
    store.answer(Define{{
        tag("Z", true),
        value("A", {{.name = "m", .type = FieldType::int8, .length = 2, .enumeration = mood}}),
    }});
    store.answer(Spawn{1, {{0}, {1, Bytes{0xFF, 0}}}, Names{"hero"}});

    Encoding out;
    out.text({"ecsd state 1"});
    out.add(2U);
    out.text({"A"});
    out.add(true, false, 1U);
    out.text({"A"});
    out.add(1U, 1U);
    out.text({"m", "[Mood:2]"});
    out.add(1U);
    out.text({"Mood", "byte"});
    out.add(false, 1U);
    out.text({"Sad"});
    out.add(std::int64_t{-1});
    out.text({"Z"});
    out.add(false, true, 0U, 0U);
    out.add(std::uint64_t{1}, Entity{0, 1});
    out.text({"hero"});
    out.add(std::uint64_t{0}, 2U, 0U, std::uint16_t{0xFF}, 1U);

    CHECK(store.answer(Hash{}).hash == out.hash());
}

/// The definitions of the next test's world, by name.
void add_definitions(Encoding& out) {
    const auto head = [&](std::string_view name, std::uint8_t kind, bool sparse) {
        out.text({name});
        out.add(kind, sparse);
    };
    out.add(6U);
    head("Bag", 3, false);
    out.add(1U);
    out.text({"Slot"});
    out.add(2U, 2U);
    out.text({"on", "bool", "id", "ushort"});
    out.add(0U);
    out.text({"items", "Slot"});
    out.add(std::uint8_t{2}, 3U);

    head("Doc", 4, false);
    out.add(0U, 0U);
    out.text({""});
    out.add(1U);
    out.text({"Doc"});
    out.add(5U);
    std::uint32_t id = 0;
    for (const auto& [name, type] : {std::pair{"level", "short"},
                                     {"title", "string"},
                                     {"owner", "ecsd_types.Handle"},
                                     {"scores", "[int]"},
                                     {"next", "Doc"}}) {
        out.text({name, type});
        out.add(id);
        out.text({std::string_view("\3\0", id++ == 0 ? 2 : 0)});
        out.add(false, false, false, 0U);
    }
    out.add(0U);

    head("Kit", 5, false);
    out.add(0U, 0U, 0U, 1U);
    out.text({"ring", "Ring"});
    out.add(1U);
    out.text({"", "\1\2"});
    out.add(4U);
    head("Label", 2, true);
    out.add(0U, 0U);
    out.text({"text"});
    head("Ring", 3, false);
    out.add(0U, 0U);
    out.text({"items", "ubyte"});
    out.add(std::uint8_t{4}, 2U);
    head("Sub", 5, false);
    out.add(0U, 0U, 1U);
    out.text({"Kit"});
    out.add(0U);
}

TEST_CASE("text and collections and documents and templates and deadlines hash as documented") {
    const Field slot{
        .type = FieldType::structure,
        .structure = make_struct("Slot", {{"on", FieldType::boolean}, {"id", FieldType::uint16}})};
    const InitialValue two{"", {std::byte{1}, std::byte{2}}, 4};
    TestStore store;
    store.history.time = commands::WorldTime{500};
    store.answer(Define{{
        text_component("Label", true),
        collection("Ring", CollectionKind::array_ring, {.type = FieldType::uint8}, 2),
        collection("Bag", CollectionKind::fixed_list, slot, 3),
        document("Doc"),
        entity_template("Sub", {{"Kit"}}),
        entity_template("Kit", {{}, {{"ring", "Ring", {two}}}}),
    }});
    const auto hero =
        store
            .answer(Spawn{1,
                          {uniform(0, utf8("épée")), uniform(2, {9, 9, 7, 1}), uniform(3, {})},
                          {},
                          Ref{4},
                          {70}})
            .entities();
    store.answer(Push{hero, uniform(1, {3, 4, 5})});
    const auto empty_document = store.answer(Get{hero, {{3}}}).rows.at(0).values.at(3);

    Encoding out;
    out.text({"ecsd state 1"});
    add_definitions(out);
    out.add(std::uint64_t{1}, hero.at(0));
    out.text({""});
    out.add(std::uint64_t{570}, 4U);
    out.add(0U, 4U, std::array<std::uint8_t, 4>{1, 0, 7, 1});
    out.add(1U);
    out.text({std::string(empty_document.begin(), empty_document.end())});
    out.add(3U);
    out.text({"épée"});
    out.add(4U);
    out.text({"\2\3\4\5"});
    out.add(4U);

    CHECK(store.answer(Hash{}).hash == out.hash());
    CHECK(out.hash() == "287a36c2b05fbc3fbc7d2c3a7c2eb6cd");
}

TEST_CASE("every change of content changes the hash") {
    TestStore store;
    const Handles first{{0, 1}};
    const Request changes{
        Define{sample_components()},
        Spawn{1},
        Rename{first, {"hero"}},
        Set{first, {{enemy}}},
        Set{first, {{selected}}},
        Set{first, {{position, Bytes(16)}}},
        Set{first, {{position, bytes_of(-0.0), "z"}}},
        Set{first, {{burning, Bytes(12)}}},
        Set{first, {{burning, Bytes{1}, "turns"}}},
    };
    std::set hashes{store.answer(Hash{}).hash};
    for (const auto& change : changes) {
        CHECK(hashes.insert(store.run({change, Hash{}}).answers.at(1).hash).second);
    }
    CHECK(hashes.contains(store.run({Despawn{first}, Hash{}}).answers.at(1).hash));
    CHECK_FALSE(hashes.contains(store.run({Spawn{1}, Hash{}}).answers.at(1).hash));
}

}  // namespace ecsd::model::state_hash_test
