#include "server/rights/keep.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>

#include <ecsd/recipe.hpp>

#include "support/catch.hpp"
#include "support/model/model_components.hpp"

namespace ecsd::test::guarded {
namespace {

std::vector<Component> keep_components(bool is_first) {
    const auto list = [](const std::string& name) {
        return model::collection(name, CollectionKind::queue, {.type = FieldType::int32});
    };
    const auto place = model::value("k.Spot", {{"x", FieldType::int16}, {"y", FieldType::int16}});
    auto hold = relation_component("k.Lock", "refuse");
    hold.sparse = true;
    auto address = model::text_component("k.Email");
    address.element.attributes["ecsd_unique"] = "";
    return {number_component("k.Hp", {{"ecsd_min", "0"}}),
            number_component("k.Code", {{"ecsd_unique", ""}}),
            list("k.Orders"),
            relation_component("k.Inside", "despawn"),
            place,
            number_component("k.Level"),
            number_component("k.Secret", {{"ecsd_index", ""}}),
            address,
            model::tag("k.Vip"),
            model::tag("k.Flag", true),
            list("k.Ledger"),
            relation_component("k.Owner", "despawn"),
            hold,
            model::value("k.Lair", {{"at", FieldType::structure, 0, 0, place.layout}}),
            is_first ? number_component("k.Alpha") : model::tag("k.Omega"),
            model::entity_template("k.Pawn", {{}, {{"hp", "k.Hp"}}}),
            model::entity_template("k.Captain", {{}, {{"level", "k.Level"}}}),
            model::entity_template("k.Spy", {{"k.Pawn"}, {{"secret", "k.Secret"}}})};
}

model::Column link(Known relation, Entity target) {
    return model::uniform(relation, model::bytes_of(target));
}

}  // namespace

access::Rights warden() {
    using enum access::Right;
    access::Rights rights{
        .token = "warden",
        .write = {.names = {"Hp", "k.Code", "Orders", "Inside", "Spot", "Mp", "Squire"}},
        .may = {spawn, despawn, schema, history, log, admin}};
    rights.read = rights.write;
    rights.read.names.emplace_back("Level");
    return rights;
}

Component number_component(const std::string& name, Attributes attributes) {
    return model::value(
        name, {{.name = "n", .type = FieldType::int32, .attributes = std::move(attributes)}});
}

Component relation_component(const std::string& name, const std::string& policy) {
    return model::value(
        name,
        {{.name = "to", .type = FieldType::handle, .attributes = {{"ecsd_relation", policy}}}});
}

model::Column number(model::Ref component, std::int32_t value) {
    return model::uniform(component, model::bytes_of(value));
}

watching::Watch standing_watch(Entity left_out) {
    const model::Filter filter{.condition = "@entity != $who", .parameters = {{"who", left_out}}};
    return {1, filter, {.others = true, .names = true}, false, true};
}

Keep::Keep(Twin twin) : is_first_(twin == Twin::first) {
    const model::Column three{orders, model::bytes_of(1, 2, 3), "", true};
    admin.run({
        model::Define{keep_components(is_first_)},
        model::Spawn{1,
                     {number(hp, 10), number(code, 1), three, number(level, 1), number(ledger, 5)}},
        model::Spawn{1, {number(hp, 20), number(code, 2), number(secret, 0), number(spot, 0)}},
        model::Spawn{1, {number(hp, 30), link(lock, guard)}},
        model::Spawn{1, {link(inside, knight)}},
        model::Spawn{1, {number(level, 2), link(owner, lord)}},
        model::Spawn{1, {number(level, 3), link(owner, is_first_ ? Entity{} : sword)}},
        model::Set{model::Handles{is_first_ ? page : knight}, {model::uniform(vip, {})}, true},
        model::Set{model::Handles{is_first_ ? sword : knight},
                   {link(lock, is_first_ ? guard : Entity{})}},
        model::Rename{model::Handles{is_first_ ? knight : guard}, {"hero"}},
    });
    admin.run({watching::Mark{"start"}});
    stir();
}

void Keep::stir() {
    const std::int32_t value = ++stirs_ * (is_first_ ? 1 : -7);
    const model::Handles flagged{is_first_ ? knight : lord};
    const auto text = fmt::format("{}@keep", value);
    const model::Filter with_secret{{secret}};
    admin.run({
        model::Set{with_secret, {number(secret, value), model::uniform(email, model::utf8(text))}},
        model::Set{flagged, {model::uniform(flag, {})}, true},
        model::Remove{stirs_ % 2 == 0 ? flagged : model::Handles{}, {flag}, true},
        model::Rename{model::Handles{is_first_ ? lord : pet}, {"hero " + text}, true},
        watching::WriteLog{"mailed " + text},
    });
    REQUIRE(admin.refusal({model::Spawn{2, {model::uniform(email, model::utf8(text))}}}));
}

}  // namespace ecsd::test::guarded
