#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <bare_generated.h>
#include <game_generated.h>

#include "client/cpp/support/game_world.hpp"

namespace ecsd::test::plain_fields_test {

struct Point {
    float x, y;
};

class Sealed {
public:
    float x() const { return x_; }
    float y() const { return y_; }

private:
    float x_ = 0;
    float y_ = 0;
};

struct WaivedSwap {
    float y, x;
};

/// As in many maths libraries.
struct WaivedUnion {
    union {
        float items[2];
        Point point;
    };
};

enum class WaivedMood : std::uint8_t { angry, calm };

}  // namespace ecsd::test::plain_fields_test

template <>
inline constexpr bool ecsd::unchecked_layout<ecsd::test::plain_fields_test::WaivedSwap> = true;
template <>
inline constexpr bool ecsd::unchecked_layout<ecsd::test::plain_fields_test::WaivedUnion> = true;
template <>
inline constexpr bool ecsd::unchecked_layout<ecsd::test::plain_fields_test::WaivedMood> = true;
template <>
inline constexpr bool ecsd::unchecked_layout<bare::Waived> = true;
template <>
inline constexpr bool ecsd::unchecked_layout<bare::WaivedNote> = true;

namespace ecsd::test::plain_fields_test {

using enum FieldType;
using Fields = std::vector<Field>;

/// One daemon for many layouts.
class Checker {
public:
    /// Why `T` cannot be the element of a collection with these fields, or nothing if it can.
    template <class T>
    std::string objection(Fields fields) {
        const auto name = "Case" + std::to_string(++cases_);
        const auto layout = make_struct(name + "Item", std::move(fields));
        auto client = world_.connect();
        client
            .define({{.name = name,
                      .kind = ComponentKind::collection,
                      .element = {.name = "all", .type = structure, .structure = layout}}})
            .value();
        const auto spawned = client.spawn(Column::elements(name, std::vector<T>{}));
        if (spawned) {
            return "";
        }
        CHECK(spawned.error().code == ErrorCode::layout_mismatch);
        return spawned.error().message;
    }

private:
    TestWorld world_{{}};
    int cases_ = 0;
};

Fields point() {
    return {{"x", float32}, {"y", float32}};
}

Field nested(const std::string& name, std::uint32_t length = 0) {
    return {.name = name,
            .type = structure,
            .length = length,
            .structure = make_struct("Point", point())};
}

Field mood(const std::string& type, std::vector<EnumValue> values) {
    return {.name = "mood",
            .type = uint8,
            .enumeration =
                std::make_shared<const EnumType>(EnumType{type, uint8, false, std::move(values)})};
}

TEST_CASE("a plain struct with its fields in another order is refused for reads and writes") {
    struct Health {
        int max, hp;
    };
    TestWorld world;
    const auto hero = world.client.spawn(game::Health{3, 9}).value();
    for (const Error& error :
         {error_of(world.client.get<Health>(hero)), error_of(world.client.set(hero, Health{}))}) {
        CHECK(error.code == ErrorCode::layout_mismatch);
        CHECK_THAT(error.message, contains("game.Health.hp is field 1 on the server, but max is") &&
                                      contains("ecsd::unchecked_layout<Health> = true"));
    }
    CHECK(world.client.get<game::Health>(hero).value().max() == 9);
}

TEST_CASE("each member of a plain struct is checked for its name, type, length and offset") {
    struct Mixed {
        bool on;
        std::int16_t small;
        char code[4];
        std::array<Point, 2> ends;
        float grid[2][3];
        Entity owner;
        game::Health health;
        double last;
    };
    const auto health = make_struct("Health", {{"hp", int32}, {"max", int32}});
    const Fields right{{"on", boolean},
                       {"small", int16},
                       {.name = "code", .type = uint8, .length = 4},
                       nested("ends", 2),
                       {.name = "grid", .type = float32, .length = 6},
                       {"owner", handle},
                       {.name = "health", .type = structure, .structure = health},
                       {"last", float64}};
    Checker checker;
    CHECK(checker.objection<Mixed>(right).empty());
    for (std::size_t i = 0; i < right.size(); ++i) {
        auto renamed = right;
        renamed[i].name = "other";
        CHECK_THAT(checker.objection<Mixed>(renamed), contains(right[i].name + " is in the C++"));
    }
    const auto with = [&](std::size_t place, Field field) {
        auto fields = right;
        fields[place] = std::move(field);
        return checker.objection<Mixed>(fields);
    };
    CHECK_THAT(with(0, {"on", uint8}), contains("on is ubyte on the server, but bool"));
    CHECK_THAT(with(1, {"small", uint16}), contains("small is ushort on the server"));
    CHECK_THAT(with(2, {.name = "code", .type = uint8, .length = 3}), contains("but char[4]"));
    CHECK_THAT(with(7, {"last", int64}), contains("last is long on the server, but double"));
    const auto swapped = make_struct("Swapped", {{"y", float32}, {"x", float32}});
    CHECK_THAT(with(3, {.name = "ends", .type = structure, .length = 2, .structure = swapped}),
               contains("ends.y is field 1"));
    CHECK_THAT(with(6, {.name = "health", .type = structure, .structure = swapped}),
               contains("health.y is the field at offset 0"));

    struct Spaced {
        std::int32_t first;
        std::int8_t second;
        alignas(2) std::int8_t third;
    };
    const Fields packed{{"first", int32}, {"second", int8}, {"third", int8}};
    CHECK_THAT(checker.objection<Spaced>(packed), contains("third is at offset 5"));
    CHECK_THAT(checker.objection<Spaced>({{"first", int32}, {"second", int8}}),
               contains("third follows"));
    struct Short {
        std::int32_t first;
        std::int8_t second;
    };
    CHECK_THAT(checker.objection<Short>(packed), contains("third exists on the server"));
}

TEST_CASE("a member's name may be in another style unless that is another field's") {
    struct Styled {
        int maxHp;   // NOLINT(readability-identifier-naming)
        int class_;  // NOLINT(readability-identifier-naming)
    };
    struct Close {
        int ab;
        int a_b;
    };
    Checker checker;
    CHECK(checker.objection<Styled>({{"max_hp", int32}, {"class", int32}}).empty());
    CHECK(checker.objection<Close>({{"ab", int32}, {"a_b", int32}}).empty());
    CHECK_THAT(checker.objection<Close>({{"a_b", int32}, {"ab", int32}}), contains("is field 1"));
}

TEST_CASE("a plain enum must not number a name differently from the server") {
    enum class Mood : std::uint8_t { calm, angry, count };
    struct Temper {
        Mood mood;
    };
    struct Side {
        game::Faction mood;
    };
    struct Whim {
        WaivedMood mood;
    };
    Checker checker;
    const auto grown = mood("Grown", {{"Calm", 0}, {"Angry", 1}, {"Dead", 2}});
    CHECK(checker.objection<Temper>({grown}).empty());
    CHECK(checker.objection<Whim>({grown}).empty());
    CHECK_THAT(checker.objection<Temper>({mood("Moved", {{"Calm", 0}, {"Dead", 1}, {"Angry", 2}})}),
               contains("has Angry = 2 on the server, but angry = 1"));
    CHECK_THAT(checker.objection<Side>({mood("Faction", {{"Neutral", 0}, {"Raiders", 1}})}),
               contains("has Raiders = 1 on the server, but Raiders = 2"));
}

TEST_CASE("a plain struct is checked through its base") {
    struct Empty {};
    struct Derived : Point {};
    struct Tagged : Empty {
        float x, y;
    };
    Checker checker;
    CHECK(checker.objection<Derived>(point()).empty());
    CHECK(checker.objection<Tagged>(point()).empty());
    CHECK_THAT(checker.objection<Derived>({{"y", float32}, {"x", float32}}), contains("field 1"));
    CHECK_THAT(checker.objection<Tagged>({{"y", float32}, {"x", float32}}), contains("field 1"));
}

TEST_CASE("a struct that cannot be checked is refused until the program says so") {
    struct Bits {
        std::uint32_t x : 3;
        std::uint32_t y;
    };
    struct Overlaid {
        float x;
        union {
            float y;
            int other;
        };
    };
    struct Half {
        float x;
    };
    struct Extended : Half {
        float y;
    };
    struct HoldsSealed {
        Sealed at;
    };
    struct HoldsWaived {
        WaivedUnion at;
    };
    Checker checker;
    for (const auto& message :
         {checker.objection<Sealed>(point()), checker.objection<Bits>(point()),
          checker.objection<Overlaid>(point()), checker.objection<Extended>(point()),
          checker.objection<bare::Size>(point()), checker.objection<HoldsSealed>({nested("at")})}) {
        CHECK_THAT(message, contains("cannot be checked") && contains("flatc --reflect-names") &&
                                contains("ecsd::unchecked_layout<"));
    }
    CHECK(checker.objection<WaivedSwap>(point()).empty());
    CHECK(checker.objection<bare::Waived>(point()).empty());
    CHECK(checker.objection<HoldsWaived>({nested("at")}).empty());
    CHECK_THAT(checker.objection<HoldsWaived>({nested("to")}), contains("is field 1"));
    CHECK_THAT(checker.objection<WaivedSwap>({{"x", float32}}), contains("has size 4"));
}

TEST_CASE("a generated table needs reflection tables only if it is a document") {
    TestWorld world(schema_components("tests/client/cpp/plain/bare.fbs"));
    CHECK_THAT(error_of(world.client.query<Document<bare::Note>>()).message,
               contains("ecsd::unchecked_layout<bare::Note>"));
    CHECK(world.client.query<Document<bare::WaivedNote>>());
    CHECK(world.client.query<bare::Flag>());
}

}  // namespace ecsd::test::plain_fields_test
