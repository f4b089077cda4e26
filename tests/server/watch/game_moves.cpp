#include "server/watch/game_moves.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace ecsd::test::watching {
namespace {

struct WatchTexts {
    const char* condition;
    const char* order = "";
};

constexpr auto game_watches = std::to_array<WatchTexts>({
    {"distance(Position, $me->Position) < $r"},
    {"distance(Position, $me->Position) < $r and Health.hp > 2"},
    {"distance((Position.x, Position.z), ($me->Position.x, $me->Position.z)) <= $r"},
    {"distance(Position, $me->Position) < $me->Health.hp * 5"},
    {"distance(Position, $me->Target.entity->Position) < $r"},
    {"distance(Position, ($x, 0, $z)) <= $r"},
    {"Position.x >= $x and Position.x < $x + $r and Position.z > $z and Position.z <= $z + 40"},
    {"Position.x >= $me->Position.x - $r and Position.x <= $me->Position.x + $r and "
     "Position.z >= $me->Position.z and Position.z < 40"},

    {"Account.id == $n"},
    {"Account.id in $keys"},
    {"Health.hp == $n"},
    {"Position.y == 0 and Score.xp in $keys"},
    {"Title == $word"},
    {"Title in ('', 'b')"},
    {"Score.xp == $me->Score.xp"},
    {"Score.xp > $me->Score.xp"},

    {"Inside.parent == $me"},
    {"Inside.parent in $some"},
    {"Inside.parent == $me->Inside.parent"},
    {"Riding.mount == $me"},
    {"Target.entity == null"},
    {"@entity == $me->Target.entity->Target.entity"},
    {"under(Inside.parent, $me)"},
    {"under(Inside.parent, $me) and Health.hp > 3"},
    {"under(Inside.parent, $me) and Score.xp < $n"},
    {"under(Inside.parent, $me->Target.entity)"},
    {"under(Target.entity, $me)"},
    {"under(Inside.parent, $me) and Target.entity->Health.hp > 3"},
    {"under(Inside.parent, $me) and distance(Position, $me->Position) < 60"},

    {"nearest(Position, $r) == $me"},
    {"nearest(Position, $r, Health.hp > 4)->Score.xp > $n"},
    {"Target.entity->Health.hp < $n"},
    {"Target.entity->Inside.parent->Score.xp > 2"},
    {"Health.hp == $n and alive(Target.entity)"},

    {"", "Score.xp desc"},
    {"", "Health.hp desc, Title"},
    {"", "distance(Position, $me->Position)"},
    {"", "Target.entity->Health.hp"},
    {"distance(Position, $me->Position) < $r", "Score.xp desc"},
    {"Health.hp in $keys", "distance(Position, $me->Position)"},
    {"under(Inside.parent, $me)", "Health.hp"},
});

constexpr std::array game_words{"", "a", "b", "c"};

Game::Sample any_sample(Random& random) {
    return random.one_in(4) ? Game::position : Game::Sample{random.below(Game::npc + 1U)};
}

}  // namespace

GameMoves::GameMoves(Random& random, Game& game) : random_(random), game_(game) {
    while (living_.size() < 40) {
        game_.writer.request({newcomers(1)});
        look_around();
    }
}

Entity GameMoves::anyone() {
    if (!retinue_.empty() && random_.one_in(3)) {
        return random_.pick(retinue_);
    }
    return random_.one_in(2) || living_.empty() ? random_.pick(heroes_) : random_.pick(living_);
}

model::Handles GameMoves::several() {
    std::set<Entity> some;
    for (int i = 1 + random_.below(6); i > 0; --i) {
        some.insert(anyone());
    }
    return {some.begin(), some.end()};
}

// Many are on the edge of a region, or of one of the squares by which regions are found.
float GameMoves::coordinate() {
    using Range = std::numeric_limits<float>;
    if (random_.one_in(30)) {
        return random_.pick(std::array{Range::quiet_NaN(), Range::infinity(), -Range::infinity(),
                                       Range::lowest(), 1e30F, 1e12F, -0.0F});
    }
    return static_cast<float>(4 * random_.below(21) - 40);
}

model::Column GameMoves::place() {
    const float x = coordinate();
    const float z = coordinate();
    return at(x, z, random_.one_in(4) ? coordinate() : 0);
}

model::Column GameMoves::column_for(Game::Sample component) {
    switch (component) {
        case Game::position:
            return place();
        case Game::account:
            return holding(component, random_.below(random_.one_in(2) ? 8 : 1000));
        case Game::score:
        case Game::health:
            return holding(component, random_.below(8));
        case Game::title:
            return model::uniform(component, model::utf8(random_.pick(game_words)));
        case Game::npc:
            return {component};
        default:
            return holding(component, random_.one_in(8) ? Entity{} : anyone());
    }
}

model::Spawn GameMoves::newcomers(std::uint32_t count) {
    model::Spawn spawn{count};
    for (const auto component : {Game::position, Game::score, Game::health, Game::aim}) {
        if (!random_.one_in(6)) {
            spawn.columns.push_back(column_for(component));
        }
    }
    for (const auto component :
         {Game::inside, Game::riding, Game::title, Game::npc, Game::account}) {
        if (random_.one_in(2) && (component != Game::account || count == 1)) {
            spawn.columns.push_back(column_for(component));
        }
    }
    return spawn;
}

Command GameMoves::small_change() {
    const model::Handles one{anyone()};
    switch (random_.below(12)) {
        case 0:
            return model::Remove{one, {any_sample(random_)}, true};
        case 1:
        case 2:
            return newcomers(1);
        case 3:
            return model::Update{one, "Position.x += 4", {}, true};
        case 4:
            return model::Set{one, {column_for(Game::inside)}, true};
        default:
            return model::Set{one, {column_for(any_sample(random_))}, true};
    }
}

Command GameMoves::large_change() {
    const auto n = random_.below(8);
    switch (random_.below(9)) {
        case 0:
        case 1:
            return model::Update{model::Filter{{Game::position}},
                                 random_.one_in(2) ? "Position.x += 4" : "Position.x *= -1"};
        case 2:
            return model::Update{model::Filter{{Game::score}}, "Score.xp = 7 - Score.xp"};
        case 3:
            return model::Update{model::Filter{{Game::position, Game::npc}}, "Position.z -= 4"};
        case 4:
            return model::Update{where("Health.hp > $n", {{"n", n}}), "Health.hp -= 1"};
        case 5:
            return newcomers(living_.size() < 50 ? 20 : 2);
        case 6:
            return with_attributes(random_.pick(std::array{Game::position, Game::position,
                                                           Game::score, Game::title, Game::aim}),
                                   n > 2);
        default:
            return model::Set{several(), {column_for(any_sample(random_))}, true};
    }
}

void GameMoves::play() {
    Request request;
    if (random_.one_in(living_.size() > 45 ? 5 : 20)) {
        const auto victims =
            living_.size() > 60 || random_.one_in(4) ? several() : model::Handles{anyone()};
        condemned_.insert(victims.begin(), victims.end());
        request.emplace_back(model::Despawn{victims, true});
        // It takes a slot that has just been freed.
        if (random_.one_in(2)) {
            request.emplace_back(newcomers(1));
        }
    } else if (random_.one_in(5)) {
        request.push_back(large_change());
    } else {
        for (int i = random_.one_in(4) ? 3 : 1; i > 0; --i) {
            request.push_back(small_change());
        }
    }
    if (const auto error = game_.writer.request(request).error) {
        INFO(error->message);
        REQUIRE((error->code == ErrorCode::duplicate_key ||
                 error->code == ErrorCode::dangling_reference));
    }
    look_around();
}

void GameMoves::look_around() {
    const model::Selection selection{.optional = {Game::position, Game::inside, Game::aim}};
    const auto answer = game_.writer.run({model::Query{{}, selection}});
    living_ = answer.entities();
    for (const auto& row : answer.rows) {
        last_rows_[row.entity] = row;
    }
    for (Entity& hero : heroes_) {
        if (!living_.empty() && std::ranges::count(living_, hero) == 0 && random_.one_in(3)) {
            hero = random_.pick(living_);
        }
    }
    const auto points_at = [&](Entity from, Game::Sample component, Entity to) {
        const auto row = last_rows_.find(from);
        return row != last_rows_.end() && row->second.values.contains(component) &&
               row->second.values.at(component) == model::bytes_of(to);
    };
    retinue_.clear();
    for (const Entity entity : living_) {
        const auto holds = [&](Entity other) { return points_at(entity, Game::inside, other); };
        const auto aims = [&](Entity hero) { return points_at(hero, Game::aim, entity); };
        if (std::ranges::any_of(heroes_, holds) || std::ranges::any_of(heroes_, aims)) {
            retinue_.push_back(entity);
        }
    }
}

Parameters GameMoves::parameters_for(const std::string& text) {
    const Entity hero = random_.pick(heroes_);
    // The next entity in its slot has yet to be spawned.
    const Entity heir{hero.slot, hero.generation + 2};
    Parameters all{{"me", hero && random_.one_in(12) ? heir : hero},
                   {"r", random_.pick(std::array{0.0F, 8.0F, 16.0F, 20.0F, 32.0F, 1e35F})},
                   {"x", static_cast<float>(4 * random_.below(16) - 40)},
                   {"z", static_cast<float>(4 * random_.below(16) - 40)},
                   {"n", random_.below(8)},
                   {"keys", std::vector{random_.below(8), random_.below(8), random_.below(8)}},
                   {"word", random_.pick(game_words)},
                   {"some", several()}};
    std::erase_if(all, [&](const Parameter& parameter) {
        return text.find('$' + parameter.name) == std::string::npos;
    });
    return all;
}

Watch GameMoves::watch(std::uint32_t id) {
    const auto& [condition, order] = random_.pick(game_watches);
    Watch watch{.id = id, .target = where(condition), .skip = true, .order = {order}};
    auto& filter = std::get<model::Filter>(watch.target);
    if (random_.one_in(6)) {
        (random_.one_in(2) ? filter.all_of : filter.none_of).emplace_back(Game::npc);
    }
    if (random_.one_in(10) || (filter.condition.empty() && random_.one_in(4))) {
        watch.target = several();
    }
    watch.limit = watch.order.text.empty() ? -1 : 1 + random_.below(6);
    if (random_.one_in(3)) {
        watch.selection.components.emplace_back(random_.one_in(2) ? Game::position : Game::score);
    }
    for (int i = random_.below(3); i > 0; --i) {
        watch.selection.optional.emplace_back(any_sample(random_));
    }
    watch.selection.others = random_.one_in(8);
    watch.last_values = random_.one_in(2);
    return with_other_parameters(std::move(watch));
}

Watch GameMoves::with_other_parameters(Watch watch) {
    if (auto* filter = std::get_if<model::Filter>(&watch.target)) {
        filter->parameters = parameters_for(filter->condition + watch.order.text);
    } else {
        watch.order.parameters = parameters_for(watch.order.text);
    }
    return watch;
}

void GameMoves::check_despawns(const Watch& watch, const Part& part) const {
    const auto is_position = [](model::Ref ref) { return ref.id == Game::position; };
    const bool has_places =
        watch.last_values &&
        (watch.selection.others || std::ranges::any_of(watch.selection.optional, is_position));
    for (std::size_t i = 0; i < part.rows.size(); ++i) {
        const model::Row& row = part.rows[i];
        const model::Values& last = last_rows_.at(row.entity).values;
        REQUIRE((part.causes.empty() ? condemned_.contains(row.entity)
                                     : model::bytes_of(part.causes[i]) == last.at(Game::inside)));
        REQUIRE((!has_places || !last.contains(Game::position) ||
                 row.values.at(Game::position) == last.at(Game::position)));
    }
}

}  // namespace ecsd::test::watching
