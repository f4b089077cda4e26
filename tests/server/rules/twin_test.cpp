#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "server/rules/realm.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::twin_test {

using namespace model;

/// The ids of the components.
enum Id : std::uint32_t { score, name, rare, flat, deep, grid, vast, pick, marked };

std::vector<Component> schema(bool has_indexes) {
    const auto with = [&](const char* attribute) { return has_indexes ? attribute : ""; };
    return declared(fmt::format(
        R"(struct Score {{ xp: long {0}; big: ulong {0}; exact: double {0}; ratio: float {0}; tier: byte {0}; }}
           table Name {{ text: string {0}; }}
           struct Rare (sparse) {{ n: int {0}; }}
           struct Flat {1} {{ x: float; y: float; z: float; }}
           struct Deep {2} {{ x: double; y: double; z: double; }}
           struct Grid (sparse {3}) {{ x: int; z: int; }}
           struct Vast {1} {{ x: long; z: long; }}
           struct Pick {{ found: ecsd_types.Handle; }}
           table Marked {{}})",
        with("(ecsd_index)"), with(R"((ecsd_spatial: "x,z"))"), with(R"((ecsd_spatial: "z,y,x"))"),
        with(R"(, ecsd_spatial: "x,z")")));
}

/// How the numbers of a world are spread.
enum class Spread : std::uint8_t { uniform, crowded, piled, far_flung, wild };

/// Two stores that get the same requests. Only the first has indexes.
class Twins {
public:
    Twins(std::uint64_t seed, Spread spread) : random_(seed), spread_(spread) {
        require_accepted(indexed_.run({Define{components_}}).error);
        require_accepted(plain_.run({Define{schema(false)}}).error);
        for (const std::uint32_t count : {1500, 500, 300, 200}) {
            send({spawn(count)});
        }
    }

    void play() {
        Request request;
        for (int left = random_.below(3); left > 0; --left) {
            request.push_back(change());
            request.emplace_back(question());
        }
        if (random_.one_in(3)) {
            request.emplace_back(Get{Handles{Entity{}}});
        }
        send(request);
        send({question(), question(), question(), question()});
        check_nearest();
    }

    void finish() const { indexed_.store.world().validate(); }

    /// How often each step of an explanation has named an index, and found something.
    std::map<std::string, int> uses;

private:
    Reply send(const Request& request) {
        Reply reply = indexed_.run(request);
        const Reply wanted = plain_.run(request);
        require_accepted(reply.error && reply.error->code != ErrorCode::null_handle ? reply.error
                                                                                    : std::nullopt);
        REQUIRE(reply.answers.size() == wanted.answers.size());
        for (std::size_t i = 0; i < wanted.answers.size(); ++i) {
            const Answer& answer = reply.answers[i];
            const auto* query = std::get_if<Query>(&request[i]);
            INFO((query != nullptr ? query->filter.condition + " by " + query->order.text : ""));
            REQUIRE(answer.count == wanted.answers[i].count);
            REQUIRE((answer.rows == wanted.answers[i].rows));
            if (answer.explanation && answer.count > 0) {
                REQUIRE(wanted.answers[i].explanation->index_step().empty());
                ++uses[answer.explanation->index_step()];
            }
        }
        return reply;
    }

    double number() {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        const double even = random_.below(8000) / 8.0 - 500;
        switch (spread_) {
            case Spread::uniform:
                return even;
            case Spread::crowded:
                return random_.one_in(8) ? even * 1000 : 300 + even / 4096;
            case Spread::piled:
                return random_.one_in(8) ? even : random_.below(3) * 7;
            case Spread::far_flung:
                return even * random_.pick(std::array{1.0, 1e-24, 1e7, 1e16, 1e28});
            case Spread::wild:
                break;
        }
        return random_.one_in(4) ? random_.pick(std::array{infinity, -infinity, std::nan(""), -0.0,
                                                           0.0, 1e308, -3e38})
                                 : std::round(even / 10);
    }

    /// Many share more of their start than an index keeps.
    std::string text() {
        const std::string start = random_.pick(std::array{"", "é", "player number "});
        return random_.one_in(30) ? start : start + std::to_string(random_.below(400));
    }

    Column column(std::uint32_t id, std::size_t count) {
        if (id == name) {
            std::vector<Bytes> texts(count);
            std::ranges::generate(texts, [&] { return utf8(text()); });
            return column_of(id, texts);
        }
        const Component& component = components_[id];
        Column result{id, Bytes(count * component.size())};
        for (std::size_t at = 0; id < pick && at < result.data.size(); at += component.size()) {
            for (const Field& field : component.layout->fields) {
                Scalar::of_real(number()).store(field.type, &result.data[at + field.offset]);
            }
        }
        return result;
    }

    Spawn spawn(std::uint32_t count) {
        Spawn command{count, {column(pick, count)}};
        for (const Id id : {score, name, rare, flat, deep, grid, vast, marked}) {
            if (count > 1000 ? id != marked : random_.one_in(2)) {
                command.columns.push_back(column(id, count));
            }
        }
        return command;
    }

    Entity any_entity() {
        const world::World& world = plain_.store.world();
        const auto slot = random_.below(3000U);
        return world.is_live(slot) ? world.entities().handle_at(slot) : any_entity();
    }

    /// A change to more than a sixteenth builds an index anew.
    std::uint32_t change_size() {
        return 1 + random_.below(random_.pick(std::array{3U, 90U, 90U, 400U}));
    }

    Command change() {
        Handles whom(change_size());
        std::ranges::generate(whom, [&] { return any_entity(); });
        const auto id = random_.below<std::uint32_t>(pick);
        switch (random_.below(9)) {
            case 0:
                return spawn(change_size());
            case 1:
                return Despawn{whom, true};
            case 2:
                return Remove{whom, {id}, true};
            case 3:
                return Set{whom, {column(marked, whom.size())}, true};
            case 4:
                return Update{
                    random_.one_in(3) ? Target{Filter{}} : whom,
                    random_.pick(std::array{"Flat.z += 3", "Deep *= -1", "Flat.y = 0",
                                            "Grid.x -= 7", "Score.xp += 5; Score.ratio /= 2"}),
                    {},
                    true};
            case 5:
                return Update{Filter{.condition = value_test("Score.xp")},
                              "Score.xp -= 40; Score.tier = 1"};
            default:
                return Set{whom, {column(id, whom.size())}, true};
        }
    }

    // The texts are made of literals, so that a failure shows all of its question.
    std::string literal() {
        const double value = number();
        // A literal that meets a float must fit one.
        return std::isnan(value) ? "-0.0" : fmt::format("{}", value == 1e308 ? 3e38 : value);
    }

    std::string of_some_entity(const std::string& read) {
        return to_string(any_entity()) + "->" + read;
    }

    std::string value_test(const std::string& read) {
        const auto constant = [&] { return read == "Name" ? '"' + text() + '"' : literal(); };
        const auto value = [&] { return random_.one_in(3) ? of_some_entity(read) : constant(); };
        const std::string first = value();
        const std::string sign = random_.pick(std::array{"==", "==", "<", "<=", ">", ">=", "!="});
        switch (random_.below(5)) {
            case 0: {
                std::string list = constant();
                for (int left = random_.below(20); left > 0; --left) {
                    list += ", " + constant();
                }
                return fmt::format("{} in ({})", read, list);
            }
            case 1:
                return read == "Name" ? fmt::format("starts_with(Name, {})", first)
                                      : fmt::format("{0} >= {1} and {0} < {1} + 9", read, first);
            case 2:
                return fmt::format("{0} > {1} and {2} {3} {0}", read, first, value(), sign);
            default:
                return fmt::format("{} {} {}", read, sign, first);
        }
    }

    std::string any_place() { return random_.pick(std::array{"Flat", "Deep", "Grid", "Vast"}); }

    std::string radius() {
        return random_.pick(
            std::array{"0", "1e-20", "0.01", "7", "9.9", "60", "1e9", "1e18", "1e30"});
    }

    std::string distance(const std::string& place) {
        if (random_.one_in(2)) {
            return fmt::format("distance({}, {})", place, of_some_entity(place));
        }
        const std::string x = literal();
        return fmt::format("distance(({0}.x, {0}.z), ({1}, {2}))", place, x, literal());
    }

    std::string place_test(const std::string& place) {
        const std::string reach = radius();
        if (random_.one_in(3)) {
            const auto x = of_some_entity(place + ".x");
            return fmt::format(
                "{0}.x >= {1} and {0}.x <= {1} + {3} and {0}.z > {2} - {3} and {0}.z <= {2}", place,
                x, literal(), reach);
        }
        const std::string sign = random_.one_in(2) ? " < " : " <= ";
        const std::string measure = distance(place);
        // The second has some entity right on the edge.
        return measure + sign + (random_.one_in(2) ? reach : edge_of(measure, place));
    }

    /// The same distance, of some other entity.
    std::string edge_of(std::string measure, const std::string& place) {
        const std::string other = of_some_entity("");
        const auto first = measure.find(place);
        if (const auto second = measure.find(", " + place); second != std::string::npos) {
            measure.insert(second + 2, other);
        }
        return measure.insert(first, other);
    }

    Query question() {
        const std::string read = random_.pick(std::array{
            "Score.xp", "Score.big", "Score.exact", "Score.ratio", "Score.tier", "Name", "Rare.n"});
        const std::string place = any_place();
        const bool is_spatial = random_.one_in(2);
        const bool has_order = random_.one_in(2);
        Query query{.explain = true};
        if (!has_order || random_.one_in(2)) {
            query.filter.condition =
                is_spatial && !random_.one_in(8) ? place_test(place) : value_test(read);
        }
        if (random_.one_in(4)) {
            auto& ids = random_.one_in(2) ? query.filter.all_of : query.filter.none_of;
            ids.emplace_back(random_.pick(std::array<std::uint32_t, 3>{marked, rare, score}));
        }
        if (has_order) {
            query.order.text = is_spatial ? distance(place) : read;
            query.order.text += random_.one_in(is_spatial ? 8 : 2) ? " desc" : "";
            query.order.text += random_.one_in(4) ? ", Flat.y desc" : "";
        }
        if (has_order || random_.one_in(3)) {
            query.limit = random_.below(random_.one_in(2) ? 5 : 120);
            query.offset = random_.below(random_.pick(std::array{1U, 1U, 60U, 2500U}));
        }
        if (has_order || !random_.one_in(3)) {
            query.selection.emplace();
        }
        return query;
    }

    /// Both stores search a tree for it, so a sort of all the candidates is the judge.
    void check_nearest() {
        Handles seekers(random_.one_in(4) ? 100 : 2);
        std::ranges::generate(seekers, [&] { return any_entity(); });
        const std::string place = any_place();
        const std::string reach = radius();
        const std::string test = random_.pick(std::array{"true", "Marked", "Score.tier > 0"});
        const auto call = fmt::format("nearest({}, {}, {})", place, reach, test);
        const auto measure = fmt::format("distance({0}, {1}->{0})", place, to_string(seekers[0]));
        const Filter candidates{.condition =
                                    fmt::format("{} <= {} and {} and @entity != {}", measure, reach,
                                                test, to_string(seekers[0]))};
        INFO(call);
        const auto reply =
            send({Update{seekers, "Pick.found = null"},
                  Update{seekers, "Pick.found = " + call, {}, true}, Get{seekers, {{pick}}},
                  Query{candidates, Selection{}, 0, 1, {measure}}});
        const auto sorted = reply.answers.at(3).entities();
        REQUIRE(load<Entity>(reply.answers[2].rows.at(0).values.at(pick).data()) ==
                (sorted.empty() ? Entity{} : sorted[0]));
        uses["nearest"] += sorted.empty() ? 0 : 1;
    }

    Random random_;
    Spread spread_;
    std::vector<Component> components_ = schema(true);
    StoreClient indexed_;
    StoreClient plain_;
};

TEST_CASE("a spatial index keeps the entities that only rounding brings within a radius") {
    Realm realm(R"(struct Spot (ecsd_spatial: "x,y") { x: float; y: float; })");
    realm.must_run({Spawn{2, {{realm.ref("Spot"), bytes_of(1e-30F, 0.0F, 16'777'218.0F, 0.0F)}}}});
    const auto count = [&](const char* condition) {
        const Query query{.filter = {.condition = condition}, .explain = true};
        const Answer answer = realm.must_run({query}).answers.at(0);
        CHECK_THAT(answer.explanation.value().index_step(), contains("spatial"));
        return answer.count;
    };
    CHECK(count("distance(Spot, (0, 0)) <= 0") == 1);
    CHECK(count("distance(Spot, (1, 0)) <= 16777216") == 2);
}

TEST_CASE("many that seek a few find each one in reach, though later seekers reach further") {
    Realm realm(
        "struct Spot { x: int; y: int; } struct Eyes { reach: int; } struct Lamp { n: int; }");
    const std::array<std::array<int, 2>, 3> lamps{{{0, 0}, {-37, 21}, {40, -45}}};
    for (const auto [x, y] : lamps) {
        realm.make({{realm.ref("Spot"), bytes_of(x, y)}, {realm.ref("Lamp"), bytes_of(0)}});
    }
    Random random(1);
    std::size_t in_reach = 0;
    for (int i = 0; i < 500; ++i) {
        const int x = random.below(120) - 60;
        const int y = random.below(120) - 60;
        const int reach = i < 400 ? 12 - random.below(3) : 40;
        realm.make({{realm.ref("Spot"), bytes_of(x, y)}, {realm.ref("Eyes"), bytes_of(reach)}});
        const auto is_in_reach = [&](auto lamp) {
            return std::hypot(lamp[0] - x, lamp[1] - y) <= reach;
        };
        in_reach += std::ranges::any_of(lamps, is_in_reach) ? 1 : 0;
    }
    const Query query{.filter = {.condition = "nearest(Spot, Eyes.reach, Lamp) != null"}};
    CHECK(realm.must_run({query}).answers.at(0).count == in_reach);
}

/// `ECSD_MORE_SEEDS` is how many more to run.
TEST_CASE("a store with indexes gives the same rows in the same order as one without") {
    constexpr int rounds = if_optimised(300, 20);
    const char* more = std::getenv("ECSD_MORE_SEEDS");
    std::map<std::string, int> uses;
    for (std::uint64_t seed = 0; seed < 5 + (more != nullptr ? std::stoull(more) : 0); ++seed) {
        Twins twins(seed, static_cast<Spread>(seed % 5));
        for (int round = 0; round < rounds; ++round) {
            CAPTURE(seed, round);
            twins.play();
        }
        twins.finish();
        for (const auto& [step, times] : twins.uses) {
            uses[step] += times;
        }
    }

    // The questions are worth little unless indexes answer them.
    CHECK(uses["nearest"] > rounds);
    CHECK(uses["count the matches in the ordered index of g.Score.xp"] > 0);
    for (const std::string read :
         {"Score.xp", "Score.big", "Score.exact", "Score.ratio", "Score.tier", "Name", "Rare.n"}) {
        CAPTURE(read);
        CHECK(uses["look up the rows in the ordered index of g." + read] > rounds / 10);
    }
    for (const std::string place : {"Flat", "Deep", "Grid", "Vast"}) {
        CAPTURE(place);
        CHECK(uses["look up the rows in the spatial index of g." + place] > rounds / 10);
    }
}

}  // namespace ecsd::test::twin_test
