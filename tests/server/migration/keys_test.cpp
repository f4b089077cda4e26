#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <ecsd/document_type.hpp>

#include "server/migration/migrating_server.hpp"
#include "support/text.hpp"
#include "types/description.hpp"

namespace ecsd::test::keys_test {

constexpr auto shop_schema = R"(include "ecsd.fbs"; namespace g;
    struct Slot { n: int (key); }
    table Ware { code: string (key); price: int; }
    table Shop { wares: [Ware]; slots: [Slot]; }
    table Stall (template) { shop: Shop (init: '{"slots":[{"n":2},{"n":1}]}'); })";

constexpr auto unsorted =
    R"({"wares":[{"code":"b","price":1},{"code":"a","price":2}],"slots":[{"n":10},{"n":9}]})";
constexpr auto sorted =
    R"({"wares":[{"code":"a","price":2},{"code":"b","price":1}],"slots":[{"n":9},{"n":10}]})";

/// As a client sends them that has never heard of keys, and so sorts nothing.
std::vector<Component> parsed_without_keys(std::string fbs) {
    while (fbs.find("(key") != std::string::npos) {
        const bool is_string = fbs.find("string (key") + 7 == fbs.find("(key");
        fbs = replaced(fbs, "(key", is_string ? "(required" : "(plain");
    }
    auto components = parsed(replaced(fbs, "namespace", "attribute plain; namespace"));
    for (auto& component : components) {
        component.known_attributes.clear();
    }
    return components;
}

/// A world that was filled before it knew its keys.
struct OldShop {
    OldShop() {
        server.must_run({model::Define{parsed_without_keys(shop_schema)}});
        as_given = server.column("Shop", unsorted);
        old = spawn();
    }

    /// From bytes that no client has sorted.
    Entity spawn() {
        return server.must_run({model::Spawn{1, {as_given}}}).answers.at(0).entities().at(0);
    }

    std::string shop_of(Entity entity) const { return server.values(entity).at("Shop"); }

    std::string shop_of_a_stall() {
        const model::Spawn stall{.count = 1, .from_template = server.ref("Stall")};
        return shop_of(server.must_run({stall}).answers.at(0).entities().at(0));
    }

    void check_recovery() {
        for (int pass = 0; pass < 2; ++pass) {
            server.settle();
            FakeDisk copy(disk.files());
            const MigratingServer recovered(copy);
            require_accepted(recovered.refusal);
            CHECK(recovered.hash() == server.hash());
            CHECK_FALSE(difference(recovered.component("Shop"), server.component("Shop")));
            server.snapshot();
        }
    }

    FakeDisk disk;
    MigratingServer server{disk};
    model::Column as_given;
    Entity old;
};

TEST_CASE_METHOD(OldShop,
                 "a world learns its keys from a plain define, and then sorts each write") {
    CHECK(shop_of_a_stall() == R"({"slots":[{"n":2},{"n":1}]})");
    auto components = parsed(shop_schema);
    components.pop_back();
    server.must_run({model::Define{components}});

    CHECK(shop_of(old) == unsorted);
    CHECK(shop_of(spawn()) == sorted);
    CHECK(shop_of_a_stall() == R"({"slots":[{"n":1},{"n":2}]})");
    const auto before = server.fingerprint();
    server.must_run({model::Define{parsed(shop_schema)}});
    CHECK(server.fingerprint() == before);
    check_recovery();
}

TEST_CASE("keys are no part of the state hash") {
    const auto hash_with = [](const std::vector<Component>& components) {
        FakeDisk disk;
        MigratingServer server(disk);
        server.must_run({model::Define{{components.begin(), components.end() - 1}}});
        return server.hash();
    };
    CHECK(hash_with(parsed(shop_schema)) == hash_with(parsed_without_keys(shop_schema)));
}

TEST_CASE_METHOD(OldShop, "a migration sorts what was stored before its keys, under the same id") {
    if (GENERATE(false, true)) {
        server.must_run({model::Define{parsed(shop_schema)}});
    }
    CHECK(server.migrate({.components = parsed(shop_schema), .dry_run = true})
              .plan.at("Shop")
              .entities == 1);
    CHECK(shop_of(old) == unsorted);

    require_accepted(server.migrate({parsed(shop_schema)}).error);
    CHECK(shop_of(old) == sorted);
    CHECK(shop_of(spawn()) == sorted);
    CHECK(server.migrate({parsed(shop_schema)}).plan.empty());
    check_recovery();
}

TEST_CASE_METHOD(OldShop, "a client that does not know of keys changes nothing by defining") {
    require_accepted(server.migrate({parsed(shop_schema)}).error);
    const auto before = server.fingerprint();
    server.must_run({model::Define{parsed_without_keys(shop_schema)}});
    CHECK(server.migrate({parsed_without_keys(shop_schema)}).plan.empty());
    CHECK(server.fingerprint() == before);
    CHECK(shop_of(spawn()) == sorted);
}

TEST_CASE_METHOD(OldShop, "keys follow the renames of a client that does not know of them") {
    server.must_run({model::Define{parsed(shop_schema)}});
    const auto renamed = parsed_without_keys(R"(include "ecsd.fbs"; namespace g;
        struct Place (was: "Slot") { m: long (key, was: "n"); }
        table Good { sku: string (key); price: int; more: bool; }
        table Shop { wares: [Good]; slots: [Place]; })");
    require_accepted(server.migrate({renamed}).error);
    CHECK(server.component("Good").document->tables[0].fields[0].field.attributes.contains("key"));
    CHECK(shop_of(old) == R"({"wares":[{"sku":"a","price":2,"more":false},)"
                          R"({"sku":"b","price":1,"more":false}],"slots":[{"m":"9"},{"m":"10"}]})");
    check_recovery();
}

TEST_CASE_METHOD(OldShop, "dropping a key takes a migration, which disturbs no client") {
    server.must_run({model::Define{parsed(shop_schema)}});
    const auto keyless = parsed(replaced(shop_schema, "int (key)", "int"));
    const auto frames = model::encode(model::Request{model::Define{keyless}}, 0);
    CHECK_THAT(model::decode(server.execute(frames)).error.value_or(Error{}).message,
               contains("take (key) off n") && contains("--migrate"));
    require_accepted(server.migrate({keyless}).error);
    CHECK_THAT(shop_of(spawn()), contains(R"("slots":[{"n":10},{"n":9}])"));
}

TEST_CASE("a migration that converts a key sorts by its new values") {
    const auto schema = [](const std::string& values) {
        return parsed(fmt::format(R"(include "ecsd.fbs"; enum E : ubyte {{ {} }}
            table Row {{ e: E (key); }} table Rows {{ rows: [Row]; }})",
                                  values));
    };
    FakeDisk disk;
    MigratingServer server(disk);
    server.must_run({model::Define{schema("A, B, C")}});
    const auto column = server.column("Rows", R"({"rows":[{"e":"A"},{"e":"B"},{"e":"C"}]})");
    const auto entity = server.must_run({model::Spawn{1, {column}}}).answers.at(0).entities().at(0);
    require_accepted(server.migrate({schema("C, A, B")}).error);
    CHECK(server.values(entity).at("Rows") == R"({"rows":[{"e":"C"},{"e":"A"},{"e":"B"}]})");
}

TEST_CASE("a description whose attributes do not fit their fields is refused") {
    FakeDisk disk;
    MigratingServer server(disk);
    const auto refusal = [&](const std::string& fbs, const Attributes& attributes) {
        const auto component =
            with_edited_fields(parsed(fbs).back(), [&](std::string_view /*owner*/, Field& field) {
                field.attributes = field.name.empty() ? Attributes{} : attributes;
                return true;
            });
        return server.migrate({{component}}).error.value_or(Error{}).message;
    };
    const Attributes key{{"key", ""}};
    CHECK_THAT(refusal("struct S { a: int; b: int; }", key), contains("S.b is a second key"));
    CHECK_THAT(refusal("table T { a: [int]; }", key), contains("T.a: (key) belongs on"));
    CHECK_THAT(refusal("table T { t: T; }", key), contains("T.t: (key) belongs on"));
    CHECK_THAT(refusal("struct S { a: float; }", {{"hash", "fnv1_32"}}),
               contains("(hash) belongs on"));
    CHECK_THAT(refusal("table T { a: [int]; }", {{"flexbuffer", ""}}),
               contains("(flexbuffer) belongs on"));
    CHECK_THAT(refusal("struct S { a: int; }", {{"ecsd_later", ""}}), contains("does not know"));
}

}  // namespace ecsd::test::keys_test
