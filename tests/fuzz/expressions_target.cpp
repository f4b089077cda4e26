// The input is text. It is tried in each role of the query language on the sample world, and as
// each of the small things that people type.

#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <vector>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "expressions/compiler.hpp"
#include "fuzz/mutation/mutation.hpp"
#include "fuzz/samples.hpp"
#include "records/formulas/expression_check.hpp"
#include "records/formulas/expression_codec.hpp"
#include "spelling/wall_time.hpp"
#include "support/model/random/choices.hpp"
#include "wire/address.hpp"

namespace ecsd::fuzz {
namespace {

using expressions::Role;

/// Some entities, of which one is listed twice.
model::Handles listed_targets() {
    const auto& entities = sample_world().model.entities;
    return {entities.begin()->first, entities.rbegin()->first, entities.begin()->first};
}

/// One of each form. The lists of three suit a vector, and the listed targets.
const Parameters& sample_parameters() {
    static const Parameters all{{"n", -2},
                                {"big", UINT64_MAX},
                                {"x", 0.25},
                                {"nan", std::numeric_limits<float>::quiet_NaN()},
                                {"yes", true},
                                {"text", "Town"},
                                {"me", listed_targets().front()},
                                {"none", std::vector<int>{}},
                                {"two", std::array{0.5F, -1.0F}},
                                {"three", std::array{1, 0, INT32_MIN}},
                                {"flags", std::array{true, false, true}},
                                {"texts", std::array{"Wild", "", "x"}},
                                {"party", listed_targets()},
                                {"ways", std::vector(3, std::array{1.5, -0.0})}};
    return all;
}

void check_stored_form(Role role, const expressions::Expression& trees) {
    const Catalog& catalog = sample_world().catalog;
    records::ByteWriter out;
    records::write_expression(out, trees);
    records::ByteReader in(out.bytes());
    const auto again = records::read_expression(in);
    invariant(in.ok() && in.rest().empty() && again.size() == trees.size(),
              "a tree that can be stored reads back");
    invariant(role == Role::condition ? records::is_sound_condition(again, catalog)
                                      : records::are_sound_assignments(again, catalog),
              "a tree that can be stored passes the check of records");
}

bool compiles(Role role, std::string_view text) {
    const auto any_entity = [](std::string_view) -> Result<Entity> { return Entity{1, 1}; };
    const expressions::Passage passage{role, text};
    const auto trees =
        expressions::compile(passage, {sample_world().catalog, any_entity, sample_parameters()});
    invariant(trees || is_utf8(trees.error().message), "an error's message is UTF-8");
    if (trees && (role == Role::condition || passage.is_update()) &&
        records::can_be_stored(*trees)) {
        check_stored_form(role, *trees);
    }
    return trees.has_value();
}

/// The request must change nothing. The reply starts with a count of all entities.
model::Reply read_sample_world(model::Request request) {
    static Rig rig(sample_world().files);
    request.insert(request.begin(), model::Query{});
    return rig.run(request);
}

bool try_condition(const std::string& text) {
    if (!compiles(Role::condition, text)) {
        return false;
    }
    const auto reply = read_sample_world(
        {model::Query{{.condition = text, .parameters = sample_parameters()}},
         model::Query{{.condition = "!(" + text + ")", .parameters = sample_parameters()}}});
    invariant(
        reply.error || reply.answers[1].count + reply.answers[2].count == reply.answers[0].count,
        "each entity meets a condition or its negation");
    return true;
}

bool try_order(const std::string& text) {
    if (!compiles(Role::order, text)) {
        return false;
    }
    const model::Terms order{text, {}, sample_parameters()};
    const model::Selection nothing;
    const auto reply = read_sample_world(
        {model::Query{{}, nothing, 0, -1, order, true}, model::Query{{}, nothing, 1, 2, order}});
    invariant(reply.error || (reply.answers[1].count == reply.answers[0].count &&
                              reply.answers[2].rows.at(1) == reply.answers[1].rows.at(2)),
              "an order has every entity, and a limit only cuts it short");
    return true;
}

bool try_groups(const std::string& text) {
    if (!compiles(Role::groups, text)) {
        return false;
    }
    const auto reply = read_sample_world(
        {model::Aggregate{.by = {text, {}, sample_parameters()}, .aggregates = {"count()"}}});
    if (!reply.error) {
        model::Whole total = 0;
        for (const auto& count : reply.answers[1].groups.back().values) {
            total += count.whole;
        }
        invariant(total == model::Whole{reply.answers[0].count}, "each entity is in one group");
    }
    return true;
}

bool try_aggregates(const std::string& text) {
    if (!compiles(Role::aggregates, text)) {
        return false;
    }
    const model::Terms aggregates{text, {}, sample_parameters()};
    const auto reply = read_sample_world({model::Aggregate{.aggregates = aggregates},
                                          model::Aggregate{{}, {"game.Enemy"}, aggregates}});
    invariant(reply.error || reply.answers[1].count == 1, "with no keys there is one group");
    return true;
}

// Whatever a filter's update accepts, so does that of a list.
bool try_assignments(const std::string& text) {
    if (!compiles(Role::update_of_list, text)) {
        return false;
    }
    Rig rig(sample_world().files);
    rig.run({model::Update{listed_targets(), text, {}, false, sample_parameters()}});
    rig.run({model::Update{listed_targets(), text, {}, true, sample_parameters()}});
    // The last update of a request takes another path than the others.
    const model::Update update{model::Filter{}, text, {}, false, sample_parameters()};
    rig.run({update, update});
    rig.stop_and_check();
    return true;
}

/// What is read, printed and read again must print the same.
template <class Parse, class Print>
bool round_trips(std::string_view text, Parse parse, Print print) {
    const auto value = parse(text);
    if (!value) {
        return false;
    }
    const std::string printed = print(*value);
    const auto again = parse(printed);
    invariant(again && print(*again) == printed, "what is printed reads back the same");
    return true;
}

bool run_expression(std::string_view input) {
    const std::string text(input);
    const auto as_string = [](const auto& value) { return to_string(value); };
    const std::array accepted{try_condition(text),
                              try_order(text),
                              try_groups(text),
                              try_aggregates(text),
                              try_assignments(text),
                              round_trips(input, parse_duration, duration_text),
                              round_trips(input, parse_address, as_string),
                              round_trips(input, parse_entity, as_string),
                              round_trips(input, from_rfc_3339, to_rfc_3339)};
    return std::ranges::count(accepted, true) > 0;
}

Inputs expression_seeds() {
    Inputs seeds{"1h30m",
                 "2.5ms",
                 "12v3",
                 "localhost:7340",
                 "tls:[::1]:0",
                 "unix:/a/b",
                 "2026-03-01T14:05:09.000250Z",
                 "2024-02-29 23:59:59-07:30",
                 "Wide.mode == 'Read Top' or Wide.ends[1].x <= -1e3",
                 "Tree.inner.weight > $x or len(Tree.words) in $three and Tree.name in $texts",
                 "Team.faction == $text and $me->Friends contains @entity or @entity in $party",
                 "distance(Bounds.min, $two) * $n < $big - $nan or Team.leader != $yes",
                 "Links.next.owner->@name desc, Tree.maybe, @ttl in $none",
                 "Team.senses as senses, Tree.colour, floor(Position.x / 2)",
                 "count(*), sum(Purse.gold * $n) as gold, avg(Tree.level), max(Label)",
                 "Bounds.min += $ways; game.Health.hp -= $three; Team.leader = $flags",
                 "Burning.source = $party; Burning.source->Bounds.max -= $two * $x"};
    Random random(1);
    model::Choices choices(random, sample_world().model, 0);
    // Those with parameters of their own are left out.
    const auto add = [&](Role role, const std::string& text) {
        seeds.insert(seeds.end(), compiles(role, text) ? 1 : 0, text);
    };
    for (int i = 0; i < 30; ++i) {
        const auto aggregate = choices.aggregate();
        add(Role::groups, aggregate.by.text);
        add(Role::aggregates, aggregate.aggregates.text);
        add(Role::order, choices.order().text);
        add(Role::update_of_matches, choices.update_of(model::Filter{}, 0).assignments);
        for (int j = 0; j < 5; ++j) {
            add(Role::condition, choices.filter().condition);
        }
    }
    return seeds;
}

}  // namespace

Target expressions_target() {
    return {"expressions", expression_seeds, mutate_text, run_expression};
}

}  // namespace ecsd::fuzz
