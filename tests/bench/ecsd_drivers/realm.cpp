#include "bench/ecsd_drivers/realm.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "bench/harness/timing.hpp"
#include "bench/workloads/components.hpp"
#include "support/daemon/process.hpp"

namespace bench {
namespace {

constexpr std::size_t monster_count = 20'000;
constexpr std::size_t player_count = 200;
constexpr std::size_t item_count = 10'000;
constexpr float realm_side = 4000;
constexpr std::uint64_t ticks_between_thoughts = 3;
constexpr std::uint64_t ticks_between_trades = 6;

using Triple = std::array<float, 3>;

ecsd::Client connect_as(const std::string& address, const char* name) {
    return ecsd::connect({.address = address, .name = name}).value();
}

}  // namespace

Realm::Realm(const std::string& address)
    : mover_(connect_as(address, "mover")),
      brains_(connect_as(address, "brains")),
      gateway_(connect_as(address, "gateway")) {
    constexpr const char* schema = ECSD_SOURCE_DIR "/samples/realm.fbs";
    const auto defined = ecsd::test::run({ECSD_ECSCTL, "--server", address, "define", schema});
    check_answer(defined.status == 0, "ecsctl");
    monsters_ = spawn_movers(monster_count, 1.5F);
    spawn_players();
    spawn_items();
}

std::vector<ecsd::Entity> Realm::spawn_movers(std::size_t count, float speed) {
    std::uniform_real_distribution<float> place(0, realm_side);
    std::uniform_real_distribution<float> heading(0, 2 * std::numbers::pi_v<float>);
    std::vector<Triple> positions;
    std::vector<Triple> velocities;
    for (std::size_t i = 0; i < count; ++i) {
        const float angle = heading(random_);
        positions.push_back({place(random_), 0, place(random_)});
        velocities.push_back({speed * std::cos(angle), 0, speed * std::sin(angle)});
    }
    return mover_
        .spawn_from("Monster", count,
                    {column_of("Position", positions), column_of("Velocity", velocities)})
        .value();
}

void Realm::spawn_players() {
    players_ = spawn_movers(player_count, 5);
    std::vector<std::uint64_t> ids(player_count);
    std::iota(ids.begin(), ids.end(), 1);
    const std::vector<std::int64_t> gold(player_count, 1'000'000);
    gateway_.remove_raw(players_, {"Npc", "Attack", "Target"}).value();
    gateway_
        .set(players_, {ecsd::Column::tag("Player"), column_of("Account", ids),
                        column_of("Wallet", gold), column_of("Score", ids)})
        .value();
    gateway_.update(players_, "Health.hp = 1000000000; Health.max = Health.hp").value();
}

void Realm::spawn_items() {
    const auto packs = gateway_.spawn(player_count, {column_of("Inside", players_)}).value();
    bags_ = gateway_.spawn(player_count, {column_of("Inside", packs)}).value();
    std::vector<ecsd::Entity> places;
    places.reserve(item_count);
    for (std::size_t i = 0; i < item_count; ++i) {
        places.push_back(bags_[owners_.emplace_back(pick(player_count))]);
    }
    // A price, a weight, and a rarity with a flag.
    const std::vector<std::array<std::uint32_t, 3>> kinds(item_count, {120, 0, 0});
    items_ =
        gateway_.spawn(item_count, {column_of("Inside", places), column_of("Item", kinds)}).value();
}

void Realm::tick() {
    mover_.update(ecsd::Filter{}, "Position += Velocity * $dt", {{"dt", 1.0 / ticks_a_second}})
        .value();
    ++ticks_;
    if (ticks_ % ticks_between_thoughts == 0) {
        auto batch = brains_.batch();
        batch.update(ecsd::Filter{.with = {"Npc"}},
                     "Target.entity = nearest(Position, 30, Player)");
        batch.update(ecsd::Filter{.where = "Target.entity != null"},
                     "Velocity = normalize(Target.entity->Position - Position) * 1.5");
        batch.execute().value();
    }
    if (ticks_ % ticks_between_trades == 0) {
        trade();
    }
    if (ticks_ % ticks_a_second == 0) {
        each_second();
    }
}

void Realm::trade() {
    const auto item = pick(item_count);
    const auto buyer = pick(player_count);
    const auto seller = std::exchange(owners_[item], buyer);
    const ecsd::Parameters price{{"price", 1 + pick(200)}};
    auto batch = gateway_.batch();
    batch.expect(items_[item],
                 {.where = "Inside.parent == $bag", .params = {{"bag", bags_[seller]}}});
    batch.update(players_[buyer], "Wallet.gold -= $price", price);
    batch.update(players_[seller], "Wallet.gold += $price", price);
    batch.update(items_[item], "Inside.parent = $bag", {{"bag", bags_[buyer]}});
    batch.execute().value();
    traded_item_ = traded_item_ == ecsd::Entity{} ? items_[item] : traded_item_;
}

void Realm::each_second() {
    brains_
        .update(ecsd::Filter{.where = "Target.entity != null"},
                "Target.entity->Health.hp -= Attack.damage")
        .value();

    auto turn_back = mover_.batch();
    turn_back.update(ecsd::Filter{.where = "Position.x < 0"}, "Velocity.x = abs(Velocity.x)");
    turn_back.update(ecsd::Filter{.where = "Position.z < 0"}, "Velocity.z = abs(Velocity.z)");
    turn_back.update(ecsd::Filter{.where = "Position.x > 4000"}, "Velocity.x = -abs(Velocity.x)");
    turn_back.update(ecsd::Filter{.where = "Position.z > 4000"}, "Velocity.z = -abs(Velocity.z)");
    turn_back.execute().value();

    const ecsd::Filter account{.where = "Account.id == $id",
                               .params = {{"id", 1 + pick(player_count)}}};
    check_answer(gateway_.update(account, "Score.xp += 10").value().count == 1, "ecsd");
    gateway_.query_raw({}, {.components = {"Score"}}, {.limit = 10, .order_by = "Score.xp desc"})
        .value();
}

}  // namespace bench
