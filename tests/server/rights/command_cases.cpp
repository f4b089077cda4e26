#include "server/rights/command_cases.hpp"

#include <functional>
#include <stdexcept>
#include <utility>

#include <ecsd/recipe.hpp>

#include "server/rights/keep.hpp"
#include "support/model/model_components.hpp"

namespace ecsd::test::guarded {
namespace {

using namespace model;
using access::Right;

constexpr const char* fine = "accepted";
constexpr const char* denied = "access_denied";
constexpr const char* hidden_id = "schema_changed";
constexpr const char* hidden_name = "unknown_component";

using Probes = std::vector<Probe>;

Probes operator+(Probes left, const Probes& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

Filter where(const char* condition) {
    return {.condition = condition};
}

Selection everything() {
    return {.others = true, .names = true, .ttls = true};
}

/// The ways for a filter to test what is hidden.
Probes by_filters(const std::function<watching::Command(Filter)>& command) {
    Probes probes{
        {hidden_id, command({{vip}})},
        {hidden_id, command({{}, {flag}})},
        {hidden_id, command({{spy + 9}})},
        {denied, command(where("@name == \"x\""))},
        {denied, command(where("\"hero\"->Hp.n > 0"))},
        {denied, command({.condition = "$who->Hp.n > 0", .parameters = {{"who", "hero"}}})}};
    for (const char* condition :
         {"Secret.n > 0", "not Vip", "Alpha.n > 0", "Secrit.n > 0", "Inside.to->Flag",
          "under(Owner.to, @entity)", "len(Ledger) > 0", "alive(nearest(Spot, 5, Vip))"}) {
        probes.push_back({hidden_name, command(where(condition))});
    }
    return probes;
}

Probes by_targets(const std::function<watching::Command(Target)>& command) {
    return by_filters(command) +
           Probes{{denied, command(Names{"hero"})}, {denied, command(Names{"hera"})}};
}

/// `edit(target, collection)` is a command that edits a collection.
Case of_edit(const std::function<watching::Command(Target, Ref)>& edit,
             const char* on_guard = "missing_component") {
    return {edit(Handles{knight}, orders),
            {.changes = true},
            "Orders",
            by_targets([&](Target target) { return edit(std::move(target), orders); }) +
                Probes{{hidden_id, edit(Handles{knight}, ledger)},
                       {on_guard, edit(Handles{guard}, orders)}}};
}

Component renamed(const std::string& name, const std::string& was) {
    auto component = number_component(name);
    component.was = was;
    return component;
}

Component template_of(const std::string& name, const std::string& member) {
    return entity_template(name, {{}, {{"part", member}}});
}

Case of_definition(const std::function<watching::Command(Component)>& define) {
    const auto shaped_as = [](const std::string& type) {
        const auto layout = value(type, {{"guess", FieldType::uint8}}).layout;
        return value("k.Mp", {{"part", FieldType::structure, 0, 0, layout}});
    };
    return {define(number_component("k.Mp")),
            {.changes = true, .may = {Right::schema}},
            "Mp",
            {{fine, define(number_component("k.Level"))},
             {denied, define(value("k.Level", {{"n", FieldType::int64}}))},
             {denied, define(number_component("k.Secret"))},
             {denied, define(number_component("k.Alpha"))},
             {denied, define(number_component("other.Hp"))},
             {denied, define(renamed("k.Mp", "k.Secret"))},
             {denied, define(renamed("k.Mp", "k.Level"))},
             {denied, define(shaped_as("k.Secret"))},
             {denied, define(shaped_as("k.Vip"))},
             // A Lair holds a Spot, and would have to follow it.
             {denied, define(value("k.Spot", {{"n", FieldType::int64}}))},
             {hidden_name, define(template_of("k.Squire", "k.Secret"))},
             {denied, define(template_of("k.Squire", "k.Level"))},
             {denied, define(template_of("k.Pawn", "k.Code"))},
             {fine, define(template_of("k.Squire", "k.Hp"))}}};
}

Case of_migration() {
    auto result = of_definition([](Component one) { return watching::Migrate{{std::move(one)}}; });
    result.probes =
        result.probes +
        Probes{{hidden_name, watching::Migrate{{}, {"Alpha"}}},
               {denied, watching::Migrate{{}, {"Captain", "Level"}}},
               {"out_of_bounds", Migrate{number_component("k.Hp", {{"ecsd_min", "25"}})}},
               {"data_loss", Migrate{value("k.Code", {{"other", FieldType::int32}})}},
               {fine, Migrate{value("k.Code", {{"other", FieldType::int32}}), true}}};
    return result;
}

Case of_watch() {
    const auto watch = [](Target target) { return watching::Watch{2, std::move(target)}; };
    return {watching::Watch{2, Filter{}, everything(), false, true},
            {},
            "",
            by_targets(watch) +
                Probes{{hidden_id, watching::Watch{2, Filter{}, {.optional = {secret}}}},
                       {hidden_name, watching::Watch{.id = 2, .order = {"Secret.n"}, .limit = 1}},
                       {denied, watching::Watch{.id = 2, .order = {"@name"}, .limit = 1}}}};
}

Case of_update() {
    const auto update = [](const char* text) { return Update{Handles{knight, guard}, text}; };
    return {update("Hp.n += 1"),
            {.changes = true},
            "Hp",
            by_targets([](Target target) { return Update{std::move(target), "Hp.n += 1"}; }) +
                Probes{{hidden_name, update("Hp.n = Secret.n")},
                       {hidden_name, update("Secret.n = 1")},
                       {denied, update("Hp.n = if(@name == \"x\", 1, 2)")},
                       {denied, update("Hp.n = 1; Level.n = Hp.n + 1")},
                       {denied, update("Inside.to->Level.n += 1 + Hp.n")},
                       {denied, update("Inside.to->Level.n -= 1")},
                       {"missing_component", update("Hp.n = Level.n")},
                       {"out_of_bounds", update("Hp.n -= 100")},
                       {fine, Update{Handles{sword}, "Inside.to->Hp.n += Inside.to->Level.n"}}}};
}

Case for_admin(watching::Command command, const char* verdict = fine) {
    return {std::move(command), {.changes = true, .may = {Right::admin}}, "", {}, verdict};
}

Case for_backup(watching::Command command, const char* verdict = fine) {
    const access::Needs needs{
        .changes = true, .may = {Right::names, Right::history, Right::admin}, .reads_all = true};
    return {command, needs, "", {{denied, command}}, verdict};
}

}  // namespace

Case case_for(wire::Action action) {
    const Handles both{knight, guard};
    const access::Needs changes{.changes = true};
    const access::Needs despawns{.changes = true, .may = {Right::despawn}};
    const access::Needs observes{.may = {Right::log}};

    switch (action) {
        case wire::Action::NONE:
            break;
        case wire::Action::Define:
            return of_definition([](Component one) { return Define{{std::move(one)}}; });
        case wire::Action::Migrate:
            return of_migration();
        case wire::Action::Describe:
            return {Describe{},
                    {},
                    "",
                    {{hidden_name, Describe{{"Alpha"}}},
                     {hidden_name, Describe{{"Secrit"}}},
                     {hidden_name, Describe{{"Spy"}}},
                     {fine, Describe{{"Captain"}}}}};
        case wire::Action::Spawn:
            return {Spawn{1, {}, Names{""}, pawn, {-1}},
                    {.changes = true, .may = {Right::spawn}},
                    "Hp",
                    {{hidden_id, Spawn{1, {number(secret, 1)}}},
                     {denied, Spawn{1, {number(level, 1)}}},
                     {hidden_id, Spawn{.count = 1, .from_template = spy}},
                     {denied, Spawn{.count = 1, .from_template = captain}},
                     {denied, Spawn{1, {}, Names{"hero"}}},
                     {"duplicate_key", Spawn{1, {number(code, 1)}}}}};
        case wire::Action::Despawn:
            return {Despawn{Handles{pet}}, despawns, "",
                    by_targets([](Target target) { return Despawn{std::move(target)}; }) +
                        Probes{{"still_referenced", Despawn{Handles{guard}}},
                               {fine, Despawn{Handles{lord}}},
                               {"stale_handle", Despawn{Handles{pet}}}}};
        case wire::Action::Set:
            return {Set{both, {number(hp, 1)}}, changes, "Hp",
                    by_targets([](Target target) {
                        return Set{std::move(target), {number(hp, 1)}};
                    }) + Probes{{hidden_id, Set{both, {number(secret, 1)}}},
                                {denied, Set{both, {number(hp, 1), number(level, 1)}}},
                                {"out_of_bounds", Set{both, {number(hp, -1)}}},
                                {"duplicate_key", Set{both, {number(code, 7)}}},
                                {"dangling_reference",
                                 Set{both, {uniform(inside, bytes_of(Entity{9, 1}))}}}}};
        case wire::Action::Remove:
            return {Remove{both, {code}}, changes, "k.Code",
                    by_targets([](Target target) { return Remove{std::move(target), {hp}}; }) +
                        Probes{{hidden_id, Remove{both, {flag}}}, {denied, Remove{both, {level}}}}};
        case wire::Action::Rename:
            return {
                Rename{both, {"a", "b"}},
                {.changes = true, .may = {Right::spawn, Right::names}},
                "",
                {{denied, Rename{Handles{knight}, {"hero"}}}, {denied, Rename{both, {"", ""}}}}};
        case wire::Action::Get:
            return {Get{both, everything()},
                    {},
                    "",
                    by_targets([](Target target) { return Get{std::move(target)}; }) +
                        Probes{{hidden_id, Get{both, {{secret}}}},
                               {hidden_id, Get{both, {{}, {secret}}}},
                               {hidden_id, Get{both, {.others = true, .ranges = {{ledger}}}}},
                               {"missing_component", Get{both, {{level}}}},
                               {fine, Get{Handles{knight, lord}, everything(), false, true}}}};
        case wire::Action::Query:
            return {Query{{}, everything()},
                    {},
                    "",
                    by_filters([](Filter filter) { return Query{std::move(filter)}; }) +
                        Probes{{hidden_name, Query{{}, Selection{}, 0, -1, {"Secret.n"}}},
                               {denied, Query{{}, Selection{}, 0, -1, {"@name"}}},
                               {fine, Query{.filter = {{level}}, .explain = true}}}};
        case wire::Action::Aggregate:
            return {Aggregate{{}, {"Level.n"}, {"count()"}, true},
                    {},
                    "",
                    by_filters([](Filter filter) {
                        return Aggregate{std::move(filter), {}, {"count()"}};
                    }) + Probes{{hidden_name, Aggregate{{}, {"Email"}, {"count()"}}},
                                {hidden_name, Aggregate{{}, {}, {"sum(Secret.n)"}}},
                                {denied, Aggregate{{}, {"@name"}, {"count()"}}}}};
        case wire::Action::Expect:
            return {Expect{Handles{knight}, {}, {number(level, 1)}},
                    {},
                    "",
                    by_targets([](Target target) { return Expect{std::move(target)}; }) +
                        by_filters([&](Filter filter) { return Expect{both, std::move(filter)}; }) +
                        Probes{{hidden_id, Expect{Handles{guard}, {}, {number(secret, 1)}}},
                               {denied, Expect{.target = Handles{knight}, .names = Names{""}}},
                               {"expectation_failed", Expect{both, {{level}}}},
                               {"expectation_failed", Expect{both, {}, {number(hp, 0)}}}}};
        case wire::Action::ExpectCount:
            return {ExpectCount{{{hp}}, 3}, {}, "", by_filters([](Filter filter) {
                        return ExpectCount{std::move(filter), 99};
                    })};
        case wire::Action::Hash:
            return {Hash{}, {.may = {Right::names}, .reads_all = true}, "", {{denied, Hash{}}}};
        case wire::Action::SetTtl:
            return {SetTtl{both, {1'000'000}}, despawns, "",
                    by_targets([](Target target) { return SetTtl{std::move(target), {1}}; })};
        case wire::Action::Update:
            return of_update();
        case wire::Action::Push:
            return of_edit(
                [](const Target& target, Ref list) { return Push{target, number(list, 1)}; }, fine);
        case wire::Action::Pop:
            return of_edit([](const Target& target, Ref list) { return Pop{target, list}; });
        case wire::Action::Trim:
            return of_edit([](const Target& target, Ref list) { return Trim{target, list, {1}}; });
        case wire::Action::SetAt:
            return of_edit(
                [](const Target& target, Ref list) { return SetAt{target, number(list, 1), {0}}; });
        case wire::Action::Insert:
            return of_edit([](const Target& target, Ref list) {
                return Insert{target, number(list, 1), {0}};
            });
        case wire::Action::EraseAt:
            return of_edit(
                [](const Target& target, Ref list) { return EraseAt{target, list, {0}}; });
        case wire::Action::EraseValue:
            return of_edit(
                [](const Target& target, Ref list) { return EraseValue{target, number(list, 2)}; });
        case wire::Action::Watch:
            return of_watch();
        case wire::Action::Rewatch:
            return {
                watching::Rewatch{standing_watch(knight)},
                {},
                "",
                {{denied, watching::Rewatch{{.target = Filter{.parameters = {{"who", "hero"}}}}}}}};
        case wire::Action::Unwatch:
            return {watching::Unwatch{1}, {}};
        case wire::Action::Stats:
            return {watching::Stats{}, observes};
        case wire::Action::ReadLog:
            return {watching::ReadLog{true}, observes};
        case wire::Action::WriteLog:
            return {watching::WriteLog{"a line"}, changes, "Hp"};
        case wire::Action::Snapshot:
            return for_admin(watching::Snapshot{});
        case wire::Action::Mark:
            return for_admin(watching::Mark{"later"});
        case wire::Action::Unmark:
            return for_admin(watching::Unmark{"start"});
        case wire::Action::Seek:
            return for_admin(watching::Seek{1}, "unsupported_feature");
        case wire::Action::Step:
            return for_admin(watching::Step{}, "unsupported_feature");
        case wire::Action::Handover:
            return for_admin(watching::Handover{}, "unsupported_feature");
        case wire::Action::Recover:
            return for_admin(watching::Recover{}, "unsupported_feature");
        case wire::Action::Backup:
            return for_backup(watching::Backup{});
        case wire::Action::ReadBackup:
            return for_backup(watching::ReadBackup{}, "invalid_argument");
        case wire::Action::Restore:
            // A keep has no readers of its past.
            return {watching::Restore{knight, "start"},
                    {.changes = true,
                     .may = {Right::spawn, Right::names, Right::history},
                     .reads_all = true,
                     .writes_all = true},
                    "",
                    {{denied, watching::Restore{knight, "start"}}},
                    "unsupported_feature"};
    }
    throw std::logic_error("the command has no case");
}

}  // namespace ecsd::test::guarded
