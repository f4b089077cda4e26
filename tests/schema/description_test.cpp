#include "types/description.hpp"

#include <algorithm>
#include <utility>

#include <ecsd/entity.hpp>

#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "schema/refusals.hpp"
#include "support/model/model_components.hpp"
#include "types/description_codec.hpp"
#include "types/field.hpp"

namespace ecsd::description_test {

using enum FieldType;
using model::tag;
using model::value;
using test::check_refused;

void refuses(const Component& component, const std::string& reason) {
    check_refused(check_description(component), reason);
}

Component with_layout(StructType type) {
    return {"C", ComponentKind::value, false, std::make_shared<const StructType>(std::move(type))};
}

Field enum_field(EnumType type) {
    const auto underlying = type.underlying;
    return {.name = "e",
            .type = underlying,
            .enumeration = std::make_shared<const EnumType>(std::move(type))};
}

Field struct_field(std::string name, std::shared_ptr<const StructType> type) {
    return {.name = std::move(name), .type = structure, .structure = std::move(type)};
}

Component nested(std::size_t depth) {
    Field field{"a", int8};
    for (std::size_t i = 1; i < depth; ++i) {
        field = struct_field("a", make_struct("S" + std::to_string(i), {field}));
    }
    return value("C", {field});
}

Result<Component> decode_built(flatbuffers::FlatBufferBuilder& builder,
                               flatbuffers::Offset<wire::Component> table) {
    builder.Finish(table);
    return decode_description(*flatbuffers::GetRoot<wire::Component>(builder.GetBufferPointer()));
}

Result<Component> round_trip(const Component& component) {
    flatbuffers::FlatBufferBuilder builder;
    return decode_built(builder, encode_description(builder, component));
}

TEST_CASE("a struct is laid out as the compiler lays it out") {
    struct Plain {
        bool flag;
        Entity handle;
        std::int16_t three[3];
        double wide;
        std::uint8_t last;
    };
    const auto type = make_struct("Plain", {{"flag", boolean},
                                            {"handle", handle},
                                            {.name = "three", .type = int16, .length = 3},
                                            {"wide", float64},
                                            {"last", uint8}});
    CHECK(type->fields[1].offset == offsetof(Plain, handle));
    CHECK(type->fields[2].offset == offsetof(Plain, three));
    CHECK(type->fields[3].offset == offsetof(Plain, wide));
    CHECK(type->size == sizeof(Plain));
    CHECK(make_struct("Forced", {{"a", int8}}, 16)->size == 16);
}

TEST_CASE("only names that a schema could declare are accepted") {
    for (const auto* name : {"", "1a", "a.", ".a", "a..b", "a.1", "a b", "é", "a\n"}) {
        refuses(tag(name), "is not a name that a schema could declare");
    }
    refuses(value("C", {{"a.b", int8}}), "is not a name");
    refuses(value("C", {{"a", int8}, {"a", int8}}), "declares a twice");
    refuses(tag(std::string(256, 'a')), "limit_exceeded");
    CHECK(check_description(tag(std::string(255, 'a'))));
    CHECK(check_description(value("_a.b2", {{"long", int8}})));
}

TEST_CASE("no type may take the name of a built-in one") {
    refuses(tag("ecsd_types.Handle"), "reserved");
    refuses(value("C", {struct_field("a", make_struct("int", {{"b", float32}}))}), "reserved");
    refuses(value("C", {enum_field({"bool", int8, false, {{"A", 5}}})}), "reserved");
    refuses(value("double", {{"a", int8}}), "reserved");
}

TEST_CASE("a layout must be the one that FlatBuffers would choose") {
    refuses(with_layout({"C", 8, 4, {{"a", int8, 0}, {"b", int32, 1}}}), "belongs at offset 4");
    refuses(with_layout({"C", 2, 4, {{"a", int32}}}), "has size 4 and alignment 4");
    refuses(with_layout({"C", 4, 2, {{"a", int32}}}), "has size 4 and alignment 4");
    for (const std::uint32_t alignment : {0, 3, 64}) {
        refuses(with_layout({"C", 64, alignment, {{"a", int8}}}), "must be a power of two");
    }
    refuses(with_layout({"C", 0, 1}), "has no fields");
    refuses(with_layout({"D", 1, 1, {{"a", int8}}}), "needs a struct of the same name");
    refuses({"C", ComponentKind::value}, "needs a struct");
    refuses({"C", ComponentKind::tag, false, make_struct("C", {{"a", int8}})}, "is a tag");
    refuses({"C", ComponentKind{9}}, "unsupported_feature");
}

TEST_CASE("a field's type must agree with its struct and enum") {
    const auto inner = make_struct("Inner", {{"a", int8}});
    auto both = enum_field({"Inner", structure});
    both.structure = inner;
    auto mistyped = enum_field({"E", int8, false, {{"A", 0}}});
    mistyped.type = uint8;
    for (const Field& field : {Field{"a", structure}, both, mistyped,
                               Field{.name = "a", .type = int8, .structure = inner}}) {
        refuses(with_layout({"C", 1, 1, {field}}), "contradicts its struct or enum");
    }
    refuses(with_layout({"C", 1, 1, {{"a", FieldType{99}}}}), "unsupported_feature: the type of");
    refuses(value("C", {struct_field("a", inner),
                        struct_field("b", make_struct("Inner", {{"a", int16}}))}),
            "two different types are named Inner");
}

TEST_CASE("an enum's values must fit its type and rise") {
    const auto with = [](EnumType type) { return value("C", {enum_field(std::move(type))}); };
    refuses(with({"E", int8}), "at least one value");
    refuses(with({"E", float32, false, {{"A", 0}}}), "needs an integer type");
    refuses(with({"E", int8, false, {{"A", 128}}}), "E.A cannot be 128");
    refuses(with({"E", uint32, false, {{"A", -1}}}), "E.A cannot be -1");
    refuses(with({"E", uint8, true, {{"A", 3}}}), "E.A cannot be 3");
    refuses(with({"E", int8, false, {{"A", 1}, {"B", 1}}}), "E.B must be greater than A");

    const EnumType wrapped{"E", uint64, false, {{"Low", 1}, {"High", INT64_MIN}, {"Top", -1}}};
    CHECK(check_description(with(wrapped)));
    CHECK(enum_value_of(wrapped, -1)->name == "Top");
    CHECK(enum_allows(wrapped, 0));
    CHECK_FALSE(enum_allows(wrapped, 2));
}

TEST_CASE("sizes and depths are accepted up to their limits and no further") {
    const auto array = [](std::uint32_t length) {
        return value("C", {{.name = "a", .type = uint64, .length = length}});
    };
    CHECK(round_trip(array(8192)));
    check_refused(round_trip(array(8193)), "limit_exceeded");
    // This one's size wraps around to 8.
    check_refused(round_trip(array((1U << 29U) + 1)), "limit_exceeded");

    CHECK(round_trip(nested(max_struct_depth)));
    refuses(nested(max_struct_depth + 1), "limit_exceeded");
    check_refused(round_trip(nested(max_struct_depth + 1)), "limit_exceeded");

    std::vector<Field> fields;
    while (fields.size() <= max_description_members) {
        fields.push_back({"f" + std::to_string(fields.size()), int8});
    }
    refuses(value("C", fields), "limit_exceeded");
    check_refused(round_trip(value("C", fields)), "limit_exceeded");
}

TEST_CASE("a description survives the wire") {
    for (auto component : model::sample_components()) {
        component.id = ComponentId{7};
        component.revision = 3;
        component.short_name = "Short";
        const auto copy = round_trip(component).value();

        CHECK(copy.name == component.name);
        CHECK(copy.kind == component.kind);
        CHECK(copy.sparse == component.sparse);
        CHECK(copy.id == component.id);
        CHECK(copy.revision == 3);
        CHECK(copy.short_name == "Short");
        CHECK(std::ranges::equal(
            model::parts_of(copy), model::parts_of(component),
            [](const Field& left, const Field& right) {
                return left.name == right.name && left.offset == right.offset &&
                       type_name(left) == type_name(right) &&
                       (!left.enumeration || *left.enumeration == *right.enumeration);
            }));
    }
}

TEST_CASE("a type that several fields use is listed once and before its holder") {
    const auto used = used_types(model::sample_components().at(6));
    REQUIRE(used.structs.size() == 2);
    CHECK(used.structs[0]->name == "game.Point");
    CHECK(used.structs[1]->name == "game.Bounds");
}

TEST_CASE("a struct on the wire cannot hold itself or a missing enum") {
    flatbuffers::FlatBufferBuilder builder;
    const bool holds_itself = GENERATE(true, false);
    const std::vector fields{
        holds_itself ? wire::CreateFieldDirect(builder, "a", wire::FieldType::Struct, 0, 0, 0)
                     : wire::CreateFieldDirect(builder, "a", wire::FieldType::Int8, 0, 0, -1, 0)};
    const std::vector structs{wire::CreateStructTypeDirect(builder, "C", 1, 1, &fields)};
    const auto table =
        wire::CreateComponentDirect(builder, "C", wire::ComponentKind::Value, false, &structs);
    check_refused(decode_built(builder, table), "does not come before it");
}

TEST_CASE("the wire's enums agree with the C++ ones") {
    for (const auto code : wire::EnumValuesErrorCode()) {
        std::string name(to_string(static_cast<ErrorCode>(code)));
        std::erase(name, '_');
        CHECK(name == lower_case(wire::EnumNameErrorCode(code)));
    }
    CHECK(to_string(ErrorCode(static_cast<int>(wire::ErrorCode::MAX) + 1)) == "unknown");

    const std::vector<std::pair<FieldType, std::string>> types{
        {boolean, "Bool"},    {int8, "Int8"},       {uint8, "Uint8"},     {int16, "Int16"},
        {uint16, "Uint16"},   {int32, "Int32"},     {uint32, "Uint32"},   {int64, "Int64"},
        {uint64, "Uint64"},   {float32, "Float32"}, {float64, "Float64"}, {handle, "Handle"},
        {structure, "Struct"}};
    CHECK(types.size() == std::size(wire::EnumValuesFieldType()));
    for (const auto& [type, name] : types) {
        CHECK(wire::EnumNameFieldType(static_cast<wire::FieldType>(type)) == name);
    }
    CHECK(static_cast<wire::ComponentKind>(ComponentKind::tag) == wire::ComponentKind::Tag);
    CHECK(static_cast<wire::ComponentKind>(ComponentKind::value) == wire::ComponentKind::Value);
}

}  // namespace ecsd::description_test
