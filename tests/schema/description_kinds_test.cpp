#include <functional>
#include <set>

#include "base/protocol_limits.hpp"
#include "schema/random_document.hpp"
#include "schema/refusals.hpp"
#include "support/model/model_components.hpp"
#include "types/catalog.hpp"
#include "types/description.hpp"
#include "types/description_codec.hpp"
#include "types/field.hpp"

namespace ecsd::test::description_kinds_test {

using namespace types;
using enum FieldType;
using enum CollectionKind;

Result<Component> over_the_wire(const Component& component) {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(encode_description(builder, component));
    CHECK(builder.GetSize() <= description_bytes(component));
    return decode_description(*flatbuffers::GetRoot<wire::Component>(builder.GetBufferPointer()));
}

std::string identity(const Component& component) {
    std::string bytes;
    append_identity(bytes, component);
    return bytes;
}

Component quest(const std::function<void(DocumentType&)>& change) {
    auto type = sample_document();
    change(type);
    return document(type);
}

Component quest_field(std::size_t place, const std::function<void(TableField&)>& change) {
    return quest([&](DocumentType& type) { change(type.tables[0].fields[place]); });
}

/// No two are the same, and those that share a name differ in one thing.
std::vector<Component> variants() {
    const auto point = make_struct("Point", {{"x", float32}});
    auto sparse = text("A");
    sparse.sparse = true;
    return {
        model::tag("A"),
        text("A"),
        text("A", "label"),
        sparse,
        collection("A", {"text", uint8}, list),
        collection("A", {"text", uint8}, queue),
        collection("A", {"v", handle}, fixed_ring, 3),
        collection("A", {"v", handle}, fixed_ring, 4),
        collection("A", of_struct("v", point), array_ring, 4),
        collection("A", of_struct("v", make_struct("Point", {{"y", float32}})), array_ring, 4),
        entity_template("A", {}),
        entity_template("A", {{"B"}}),
        entity_template("A", {{"B"}, {{"p", "Point"}}}),
        entity_template("A", {{"B"}, {{"p", "Point", {{"x", bytes_of(1.0F)}}}}}),
        entity_template("A", {{"B"}, {{"p", "Point", {{"x", bytes_of(1.0F), 2}}}}}),
        document(sample_document()),
        quest([](auto& type) { type.identifier.clear(); }),
        quest([](auto& type) { type.unions[0].fields[2].id = 9; }),
        quest([](auto& type) { type.tables[1].fields[0].required = false; }),
        quest_field(0,
                    [](auto& field) { field.default_value = text_bytes(std::string(200, 'a')); }),
        quest_field(
            0, [](auto& field) { field.default_value = text_bytes(std::string(200, 'a') + "b"); }),
        quest_field(1, [](auto& field) { field.default_value.clear(); }),
        quest_field(2, [](auto& field) { field.deprecated = false; }),
        quest_field(5, [](auto& field) { field.optional = false; }),
        quest_field(7, [](auto& field) { field.index = 0; }),
        quest_field(10, [](auto& field) { field.alignment = 16; })};
}

TEST_CASE("every difference shows on the wire, in the state hash and to the catalog") {
    const auto all = variants();
    std::set<std::string> identities;
    for (const auto& original : all) {
        CAPTURE(&original - all.data());
        const auto copy = over_the_wire(original).value();
        CHECK(identity(copy) == identity(original));
        CHECK(identities.insert(identity(original)).second);
        Catalog catalog;
        catalog.define(copy).value();
        for (const auto& other : all) {
            CHECK(difference(copy, other).has_value() == (&other != &original));
            if (other.name == original.name) {
                CHECK(catalog.define(other).has_value() == (&other == &original));
            }
        }
    }
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        Random random(seed);
        const auto component = document(random_document_type(random));
        CHECK(identity(over_the_wire(component).value()) == identity(component));
    }
}

TEST_CASE("hints travel, but are not kept and make no difference") {
    const auto inner = make_struct("In", {with_init(renamed({"a", int8}, "b"), {std::byte{5}})});
    for (auto component :
         {model::value("C", {of_struct("f", inner)}), collection("C", of_struct("f", inner), list),
          document({{table("C", {{of_struct("f", inner)}})}})}) {
        component.was = "old.C";
        const auto copy = over_the_wire(component).value();
        CHECK(copy.was == "old.C");
        CHECK(used_types(copy).structs[0]->fields[0].was == "b");
        CHECK(used_types(copy).structs[0]->fields[0].init == Bytes{std::byte{5}});

        Catalog catalog;
        const Component& kept = *catalog.define(copy).value().component;
        const Field& field = used_types(kept).structs[0]->fields[0];
        CHECK((kept.was.empty() && field.was.empty() && field.init.empty()));
        CHECK(identity(kept) == identity(copy));
        CHECK_FALSE(catalog.define(copy).value().added);
    }
}

TEST_CASE("a description that no schema could give is refused") {
    const auto wide = make_struct("Wide", {{"a", int8}}, 32);
    auto sparse_template = entity_template("A", {});
    sparse_template.sparse = true;
    auto text_with_capacity = text("A");
    text_with_capacity.capacity = 1;
    const Bytes half(max_document_bytes / 2 + 1);
    const std::vector<std::pair<Component, std::string>> cases{
        {collection("A", {"v", uint8}, fixed_list, 65'532), "accepted"},
        {collection("A", {"v", uint8}, fixed_list, 65'533), "only 65532 such elements fit"},
        {collection("A", {"v", uint8}, fixed_ring, 65'529), "only 65528"},
        {collection("A", of_struct("v", wide), fixed_list, 2048), "only 2047"},
        {collection("A", {"v", int64}, array_ring, 8'388'609), "limit of 64 MiB"},
        {collection("A", {"v", int8}, array_ring), "needs a capacity"},
        {collection("A", {"Capacity", int8}, array_ring, 1), "cannot be called Capacity"},
        {collection("A", {"v", int8}, queue, 1), "cannot have a capacity"},
        {collection("A", {"v", int8}, CollectionKind{9}), "unsupported_feature"},
        {collection("A", {"v", int8, 0, 2}, list), "be an array"},
        {collection("Wide", of_struct("v", wide), list), "two different types are named Wide"},
        {text_with_capacity, "is text, so it cannot have a capacity"},
        {sparse_template, "cannot have the attribute sparse"},
        {entity_template("A", {{"b c"}}), "is not a name"},
        {entity_template("A", {{}, {{"a", "B"}, {"a", "C"}}}), "declares a twice"},
        {entity_template("A", {{}, {{"a", "B", {{"", half}, {"", half}}}}}), "more than 8 MiB"},
        {model::value("A", {with_init({"a", int16}, {std::byte{1}})}), "has 1 bytes, not 2"},
        {quest([](auto& type) { type.identifier = "abc"; }), "does not have 4 bytes"},
        {quest([](auto& type) { type.tables[1].name = "sample.Mood"; }), "two different types"},
        {quest([](auto& type) { type.unions[0].fields[2].id = 256; }), "a tag from 1 to 255"},
        {quest([](auto& type) { type.unions[0].fields[1].field = {"n", int8}; }), "is in a union"},
        {quest_field(1, [](auto& field) { field.default_value.pop_back(); }), "not of its type"},
        {quest_field(1, [](auto& field) { field.required = true; }), "cannot be required"},
        {quest_field(1, [](auto& field) { field.optional = true; }), "can be optional only"},
        {quest_field(7, [](auto& field) { field.index = 2; }), "that is not there"},
        {quest_field(10, [](auto& field) { field.alignment = 24; }), "power of two"},
        {quest_field(11, [](auto& field) { field.id = 11; }), "a union takes two"},
        {quest_field(13, [](auto& field) { field.id = 32'765; }), "too large"}};
    for (const auto& [component, reason] : cases) {
        check_refused(check_description(component), reason);
        check_refused(over_the_wire(component), reason);
    }
    check_refused(follow_path(text("A"), "text"), "A is text, so a path cannot lead");
}

TEST_CASE("a name means one thing, though a tag, text or collection may also be a nested table") {
    const auto holder = [](const TableType& nested) {
        return document({{table("Holder", {holding("f", Kind::table, 1)}), nested}});
    };
    const std::vector<Component> plain{model::tag("X"), text("X", "v"),
                                       collection("X", {"v", int8}, list),
                                       document({{table("X", {{{"v", int8}}})}})};
    const std::vector<TableType> tables{table("X", {}), table("X", {holding("v", Kind::string)}),
                                        table("X", {many({{"v", int8}})}),
                                        table("X", {{{"v", int8}}})};
    for (std::size_t i = 0; i < 2 * plain.size() * tables.size(); ++i) {
        CAPTURE(i);
        std::array pair{plain[i % 4], holder(tables[i / 4 % 4])};
        Catalog catalog;
        catalog.define(pair.at(i / 16)).value();
        CHECK(catalog.define(pair.at(1 - i / 16)).has_value() == (i % 4 == i / 4 % 4));
    }
    Catalog catalog;
    catalog.define(document(sample_document())).value();
    check_refused(catalog.define(model::value("sample.Prize", {{"a", int8}})), "was not a struct");
    check_refused(catalog.define(entity_template("sample.Step", {})), "was not a template");
}

}  // namespace ecsd::test::description_kinds_test
