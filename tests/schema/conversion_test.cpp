#include "migration/conversion.hpp"

#include <fmt/ranges.h>

#include "json/json_parser.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "schema/refusals.hpp"
#include "schema/sample_types.hpp"
#include "support/model/model_components.hpp"
#include "types/description.hpp"

namespace ecsd::test::conversion_test {

using namespace types;
using enum FieldType;
using enum CollectionKind;
using model::value;

/// The new value as JSON, then what was lost; or else the refusal.
std::string converted(const Component& from, const Component& to, std::string_view json) {
    check_description(from).value();
    check_description(to).value();
    const auto conversion = Conversion::plan(from, to);
    if (!conversion) {
        return verdict(conversion);
    }
    OwnedValue before{&from};
    OwnedValue after{&to, {std::byte{1}}, 99};
    ValueReader{}.read(parse_json(json).value().root(), before).value();
    const auto loss = conversion->convert(before, after);
    if (!loss) {
        return verdict(loss);
    }
    CHECK((loss->empty() || conversion->may_lose()));
    // The same file a second time.
    const auto again = Conversion::plan(without_hints(to), to).value();
    CHECK((again.changes().empty() && !again.converts() && !again.may_lose()));
    std::string text;
    write_json(text, after);
    std::erase(text, '"');
    return loss->empty() ? text : text + " " + *loss;
}

std::string converted(const Field& from, const Field& to, const std::string& json) {
    return converted(value("C", {from}), value("C", {to}), "{\"v\":" + json + "}");
}

std::string changes(const Component& from, const Component& to) {
    const auto conversion = Conversion::plan(from, to).value();
    return fmt::format("{}{}", fmt::join(conversion.changes(), "; "),
                       conversion.converts() ? "" : " (as it is)");
}

Component doc(std::vector<TableField> fields) {
    return document({{table("D", std::move(fields))}});
}

TEST_CASE("a number keeps its value, or else comes as near as it can and says so") {
    const std::vector<std::tuple<FieldType, FieldType, std::string, std::string>> cases{
        {int32, int16, "70000", "{v:32767} v: 70000 does not fit a short"},
        {int8, uint64, "-1", "{v:0} v: -1 does not fit a ulong"},
        {float32, int32, "-2.75", "{v:-2} v: -2.75 does not fit an int"},
        {float32, uint8, "-0.0", "{v:0}"},
        {float64, int8, "\"NaN\"", "{v:0} v: nan does not fit a byte"},
        {float64, int64, "-9223372036854775808", "{v:-9223372036854775808}"},
        {float64, int32, "2147483648", "{v:2147483647} v: 2147483648 does not fit an int"},
        {float32, int64, "9223372036854775808",
         "{v:9223372036854775807} v: 9.223372e+18 does not fit a long"},
        {int32, float32, "16777217", "{v:16777216.0} v: 16777217 does not fit a float"},
        {float64, float32, "0.1", "{v:0.1} v: 0.1 does not fit a float"},
        {float64, float32, "-1e39", "{v:-3.4028235e+38} v: -1e+39 does not fit a float"},
        {float64, float32, "\"Infinity\"", "{v:Infinity}"},
        {float64, float32, "\"NaN\"", "{v:NaN}"},
        {int8, boolean, "-3", "{v:true} v: -3 does not fit a bool"},
        {boolean, float64, "true", "{v:1.0}"}};
    for (const auto& [from, to, json, expected] : cases) {
        CHECK(converted({"v", from}, {"v", to}, json) == expected);
    }
    CHECK_THAT(converted({"v", handle}, {"v", uint64}, "null"),
               contains("C.v cannot change from ecsd_types.Handle to ulong"));
}

TEST_CASE("enums and flags keep their names") {
    const auto plain = of_enum("v", {"E", uint8, false, {{"A", 0}, {"B", 1}, {"C", 2}}});
    const auto grown = of_enum("v", {"E", uint8, false, {{"A", 0}, {"B", 1}, {"C", 2}, {"D", 3}}});
    const auto moved = of_enum("v", {"E", int64, false, {{"C", -5}, {"Z", 0}, {"A", 7}}});
    const auto flags = of_enum("v", {"E", uint8, true, {{"A", 1}, {"B", 2}, {"C", 4}}});
    const auto fewer = of_enum("v", {"E", uint64, true, {{"C", 1}, {"A", INT64_MIN}}});
    CHECK(converted(plain, moved, "\"A\"") == "{v:A}");
    CHECK(converted(plain, moved, "\"C\"") == "{v:C}");
    CHECK(converted(plain, moved, "\"B\"") == "{v:Z} v: B is no value of E");
    CHECK(converted(plain, flags, "\"A\"") == converted(flags, flags, "1"));
    CHECK(converted(flags, fewer, "5") == converted(fewer, fewer, "\"9223372036854775809\""));
    CHECK(converted(flags, fewer, "6") == converted(fewer, fewer, "1") + " v: 6 is no value of E");
    CHECK(converted(flags, plain, "4") == "{v:C}");
    CHECK(converted(flags, plain, "6") == "{v:A} v: 6 is no value of E");
    CHECK(converted({"v", uint8}, plain, "3") == "{v:A} v: 3 is no value of E");
    CHECK(converted(moved, {"v", int8}, "\"C\"") == "{v:-5}");

    CHECK(changes(value("C", {plain}), value("C", {grown})) == "in E, add the value D (as it is)");
    CHECK(changes(doc({{plain}}), doc({{grown}})) == "in E, add the value D (as it is)");
    CHECK(changes(value("C", {grown}), value("C", {plain})) == "in E, drop the value D");
    CHECK(changes(value("C", {plain}), value("C", {grown}, true)) ==
          "make it sparse; in E, add the value D");
}

TEST_CASE("a rename happens once, and is refused where a second run would misread") {
    const auto from = value("C", {{"a", int8}, {"b", int8}});
    const auto with = [&](std::initializer_list<std::pair<const char*, const char*>> names) {
        std::vector<Field> fields;
        for (const auto& [name, was] : names) {
            fields.push_back(renamed({name, int8}, was));
        }
        const auto to = value("C", fields);
        const auto again = Conversion::plan(without_hints(to), to);
        CHECK((!again || again->changes().empty()));
        return converted(from, to, R"({"a":1,"b":2})");
    };
    CHECK(with({{"c", "a"}, {"b", "gone"}}) == "{c:1,b:2}");
    CHECK(with({{"b", "a"}, {"c", "b"}}) == "{b:1,c:2}");
    CHECK(with({{"c", "a"}, {"a", ""}}) == "{c:1,a:0} b: 2 is dropped");
    CHECK(with({{"a", ""}, {"b", "a"}}) == "{a:1,b:2}");
    CHECK_THAT(with({{"b", "a"}, {"a", "b"}}), contains("trade names"));
    CHECK_THAT(with({{"b", "a"}}), contains("C: b was a, but both exist"));
    CHECK_THAT(with({{"c", "a"}, {"d", "a"}}), contains("c and d cannot both have been a"));
}

TEST_CASE("a plan names each change, and follows a template's paths") {
    const auto old_point = make_struct("P", {{"x", int16}, {"y", int16}});
    const auto new_point = make_struct("P", {renamed({"z", int32}, "x")});
    const auto from = value("C", {{"hp", int16}, of_struct("at", old_point, 3), {"one", int8}});
    const auto to = value(
        "D", {of_struct("at", new_point, 2), {"hp", int32}, {"max", int32}, {"one", int8, 0, 2}});
    CHECK(changes(from, to) ==
          "rename C to D; in P, rename x to z; in P, widen z from short to int; in P, drop the "
          "field y; "
          "change at from [P:3] to [P:2]; widen hp from short to int; add the field max: int; "
          "change one from byte to [byte:2]; reorder the fields");
    CHECK(converted(from, to, R"({"at":[{"x":1},{"y":4},{}]})") ==
          "{at:[{z:1},{z:0}],hp:0,max:0,one:[0,0]} at[1].y: 4 is dropped");

    const auto conversion = Conversion::plan(from, to).value();
    std::vector<std::string> paths;
    for (const auto* path : {"", "HP", "at", "at[1]", "at[1].x", "at[1].y", "at[2]", "one", "no"}) {
        paths.push_back(fmt::format("<{}>", fmt::join(conversion.paths_after(path), "")));
    }
    CHECK(fmt::format("{}", fmt::join(paths, "")) == "<><hp><at><at[1]><at[1].z><><><one[0]><>");
    CHECK(conversion.paths_after("").size() == 1);

    CHECK(changes(entity_template("T", {}), entity_template("T", {{"B"}})) ==
          R"(replace the template: "extends B" is new (as it is))");
    const auto bad = with_init(of_enum("e", {"E", int8, false, {{"A", 1}}}), {std::byte{2}});
    check_refused(Conversion::plan(from, value("C", {bad})), "the init of C.e: 2 is not a value");
    check_refused(Conversion::plan(from, text("C")), "C is a struct and cannot become text");
}

TEST_CASE("a collection keeps its newest elements, and an array ring its length") {
    const auto ints = [](CollectionKind kind, std::uint32_t capacity, FieldType type = int32) {
        return collection("C", {"v", type}, kind, capacity);
    };
    CHECK(converted(ints(list, 0), ints(fixed_ring, 2), "[1,2,3]") ==
          "{v:[2,3]} v: only the newest 2 of its 3 elements fit");
    CHECK(converted(ints(fixed_list, 3), ints(queue, 0, int8), "[1,300,400]") ==
          "{v:[1,127,127]} v[1]: 300 does not fit a byte");
    const auto ring = ints(array_ring, 2, int64);
    CHECK(converted(ints(array_ring, 4), ring, R"({"v":[1,2,3],"capacity":9})") ==
          converted(ring, ring, R"({"v":[1,2,3],"capacity":9})"));
    CHECK(converted(ints(array_ring, 4), ring, "[1]") ==
          converted(ring, ring, R"({"v":[1],"capacity":4})"));
    CHECK_THAT(converted(ints(queue, 0), ring, "[1,2,3]"), contains("only the newest 2"));
    CHECK_FALSE(Conversion::plan(ints(fixed_list, 3), ints(list, 0, int64))->may_lose());
    CHECK(changes(ints(fixed_list, 3), ints(fixed_ring, 4, int64)) ==
          "widen v from [int] to [long]; change the collection from fixed_list to fixed_ring; "
          "change the capacity from 3 to 4");
}

TEST_CASE("a document's fields keep what they read as") {
    const TableField title = holding("title", Kind::string);
    const TableField reward{.field = {"reward", int32}, .default_value = bytes_of(10)};
    const TableField bonus{{"bonus", int32}};
    const auto from = doc({title, reward});
    const auto same_as = [](const Component& type, const char* json) {
        return converted(type, type, json);
    };
    const auto keeps = [&](const Component& to, const char* json, const std::string& loss = "",
                           const char* old_json = R"({"title":"a","reward":5})") {
        CHECK(converted(from, to, old_json) == same_as(to, json) + loss);
    };
    keeps(doc({title, reward, {with_init(bonus.field, bytes_of(3))}}),
          R"({"title":"a","reward":5,"bonus":3})");
    keeps(doc({holding("name", Kind::string), reward}), R"({"name":"a","reward":5})");
    keeps(doc({bonus, reward, title}), R"({"title":"a","reward":5})");
    keeps(doc({title, {{"reward", float64}}}), R"({"reward":10})", "", "{}");
    keeps(doc({title, {.field = reward.field, .optional = true}}), R"({"reward":10})", "", "{}");
    keeps(doc({title, {{"reward", boolean}}}), R"({"reward":true})",
          " reward: 10 does not fit a bool", "{}");
    keeps(doc({title, {{"other", int8}}}), R"({"title":"a"})", " reward: 5 is dropped");
    keeps(doc({title, {renamed({"other", int8}, "reward")}}), R"({"title":"a","other":5})");
    const auto retired = doc(
        {title, {.field = {"old", int32}, .deprecated = true}, holding("reward", Kind::string)});
    keeps(retired, R"({"title":"a"})", " reward: 5 is dropped");
    keeps(retired, "{}", "", "{}");
    CHECK(changes(from, retired) == "add the field reward: string; deprecate the field reward");

    auto required = title;
    required.required = true;
    keeps(doc({required, reward}), R"({"title":"a","reward":5})");
    CHECK_THAT(converted(from, doc({required, reward}), "{}"), contains("D.title: it is required"));
    CHECK_THAT(converted(from, doc({title, many({reward.field})}), "{}"),
               contains("D.reward cannot change from int to [int]"));
    CHECK(converted(text("D", "title"), from, "\"a\"") == same_as(from, R"({"title":"a"})"));
    CHECK(converted(model::tag("D"), from, "{}") == same_as(from, "{}"));
    CHECK(converted(model::tag("D"), text("D"), "{}") == "{text:}");
}

TEST_CASE("types change wherever a document holds them, also in a file that does not name it") {
    const auto from = document(sample_document());
    const auto mark =
        make_struct("sample.Spot", {with_init({"size", int64}, bytes_of(std::int64_t{4})),
                                    renamed({"holder", handle}, "owner")});
    const EnumType mood{"sample.Mood", int32, false, {{"Sad", 0}, {"Calm", 5}, {"Angry", 900}}};
    const std::vector<Component> changed{
        {.name = mark->name, .kind = ComponentKind::value, .layout = mark, .was = "sample.Mark"},
        collection("Moods", of_enum("v", mood), list),
        document({{table("sample.Step",
                         {holding("next", Kind::table), holding("text", Kind::string)})}})};
    const auto to = with_types_of(from, changed);
    const auto json = [](const std::string& spot) {
        return fmt::format(
            R"({{"moods":["Calm","Angry"],"steps":[{{"text":"a","next":{{"text":"b"}}}}],)"
            R"("prizes_type":["Note","Mark"],"prizes":["n",{0}],"inner":{{"mood":"Calm","mark":{0}}}}})",
            spot);
    };
    CHECK(converted(from, to, json(R"({"owner":"3v1"})")) ==
          converted(to, to, json(R"({"size":4,"holder":"3v1"})")));
    CHECK_THAT(converted(from, to, json(R"({"seen":true})")),
               contains("} prizes[1].seen: true is dropped"));
    CHECK(to.document->tables[0].fields[3].default_value == bytes_of(900));

    auto fewer = sample_document();
    fewer.unions[0] =
        table("sample.Prize", {fewer.unions[0].fields[2], fewer.unions[0].fields[0]}, 1);
    CHECK_THAT(converted(from, document(fewer), json("{}")),
               contains("prizes_type:[Note,NONE],prizes:[n,null]"));
    CHECK_THAT(converted(from, document(fewer), R"({"prize_type":"Mark","prize":{}})"),
               contains("} prize: Mark is no member of sample.Prize"));

    const auto old_mark = sample_document().tables[0].fields[6].field;
    const auto holder = with_types_of(value("H", {{"a", int8}, old_mark, {"b", int8}}), changed);
    CHECK_FALSE(
        difference(holder, value("H", {{"a", int8}, of_struct("mark", mark), {"b", int8}})));
    CHECK(with_types_of(value("H", {old_mark}), {}).layout->alignment == 16);
}

}  // namespace ecsd::test::conversion_test
