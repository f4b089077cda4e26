#include <algorithm>
#include <set>

#include <xxhash.h>

#include <ecsd/position.hpp>

#include "test_store.hpp"

namespace ecsd::model::state_hash_test {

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

    Bytes encoding;
    const auto add = [&](const auto&... numbers) {
        std::ranges::copy(bytes_of(numbers...), std::back_inserter(encoding));
    };
    const auto text = [&](std::initializer_list<std::string_view> texts) {
        for (const auto part : texts) {
            add(static_cast<std::uint32_t>(part.size()));
            encoding.insert(encoding.end(), part.begin(), part.end());
        }
    };
    text({"ecsd state 1"});
    add(2U);
    text({"A"});
    add(true, false, 1U);
    text({"A"});
    add(1U, 1U);
    text({"m", "[Mood:2]"});
    add(1U);
    text({"Mood", "byte"});
    add(false, 1U);
    text({"Sad"});
    add(std::int64_t{-1});
    text({"Z"});
    add(false, true, 0U, 0U);
    add(std::uint64_t{1}, Entity{0, 1});
    text({"hero"});
    add(std::uint64_t{0}, 2U, 0U, std::uint16_t{0xFF}, 1U);

    const auto digest = XXH3_128bits(encoding.data(), encoding.size());
    CHECK(store.answer(Hash{}).hash == to_string(Id{digest.high64, digest.low64}));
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
