#include <numeric>

#include "server/commands/test_store.hpp"
#include "support/model/random/choices.hpp"

namespace ecsd::model::update_test {

/// Structs whose assignments can be fused, with each other or alone, and some that cannot.
std::vector<Component> vectors() {
    using enum FieldType;
    const auto three = [](const char* name, FieldType type, bool sparse = false) {
        return value(name, {{.name = "v", .type = type, .length = 3}}, sparse);
    };
    return {three("F", float32),
            three("G", float32),
            three("S", float32, true),
            three("I", int16),
            three("D", float64),
            three("L", uint64, true),
            value("Wide", {{.name = "v", .type = int64, .length = 9}}),
            value("Mixed", {{"a", int32}, {"b", float32}, {"c", uint32}})};
}

void play_updates(std::uint64_t seed, std::uint32_t count, int requests, bool one_by_one = false) {
    TestStore store;
    Player player(seed);
    test::Random random(seed);
    const auto play = [&](Request request) {
        require_predicted(player, store.execute(player.play(std::move(request))).reply);
    };
    play({Define{vectors()}});
    Choices choices(random, player.world(), 0);
    const auto fresh_values = [&] {
        std::vector<Column> columns;
        for (const auto& component : player.world().components) {
            const Field whole{.type = FieldType::structure, .structure = component.layout};
            columns.push_back(
                {static_cast<std::uint32_t>(component.id), choices.values(whole, count)});
        }
        return columns;
    };
    // The sparse rows are not in step with the table's pages.
    play({Spawn{5, {uniform(2, Bytes(12))}}, Spawn{count, fresh_values()}});
    const auto all = player.reply().answers.at(1).entities();
    play({Remove{Handles{all[3], all[count / 2]}, {5}}});

    for (int i = 1; i <= requests; ++i) {
        Handles twice = all;
        twice.insert(twice.end(), all.begin(), all.begin() + count / 2);
        if (one_by_one) {
            twice = {random.pick(all)};
        }
        const auto whom = one_by_one || random.one_in(3) ? Target{twice}
                          : random.one_in(3)             ? Target{choices.filter()}
                                                         : Target{Filter{}};
        Update update = choices.update_of(whom, twice.size());
        INFO(update.assignments);
        update.skip = true;
        const Query look{.selection = Selection{.others = true}};
        play({update, doomed()});
        play(random.one_in(2) ? Request{update} : Request{update, Hash{}});
        play({look});
        if (i % 8 == 0) {
            play({Set{all, fresh_values()}});
        }
    }
}

TEST_CASE("random updates agree with the model whether they come last or are undone") {
    SECTION("in a few rows") {
        play_updates(1, 12, 250);
    }
    SECTION("in one row at a time") {
        play_updates(3, 6, 250, true);
    }
    SECTION("across pages") {
        play_updates(2, world::chunk_rows + 150, 6);
    }
}

TEST_CASE("assignments over whole structs reach every row of every page") {
    constexpr std::uint32_t count = 2 * world::chunk_rows + 7;
    std::vector<float> numbers(std::size_t{3} * count);
    std::iota(numbers.begin(), numbers.end(), 0.0F);
    const auto* first = reinterpret_cast<const std::uint8_t*>(numbers.data());
    const Bytes data(first, first + numbers.size() * sizeof(float));
    TestStore store;
    store.answer(Define{vectors()});
    store.answer(Spawn{5, {uniform(2, Bytes(12))}});
    const auto all = store.answer(Spawn{count, {{0, data}, {2, data}}}).entities();
    store.answer(
        Update{Filter{}, "F.v[0] += S.v[0] * 2; F.v[1] += S.v[1] * 2; F.v[2] += S.v[2] * 2"});

    std::size_t right = 0;
    for (float x = 0; const auto& row : store.answer(Get{all, {{0}}}).rows) {
        right += row.values.at(0) == bytes_of(x, x + 3, x + 6) ? 1 : 0;
        x += 9;
    }
    CHECK(right == count);
}

TEST_CASE("a last update that the journal refuses leaves no trace") {
    TestStore store;
    store.define_samples();
    store.answer(Spawn{3, {uniform(health, Bytes(8))}});
    const auto before = store.fingerprint();
    store.history.on_append = [] { return Result<void>{Error{ErrorCode::disk_full, "full"}}; };

    CHECK(store.refusal({Update{Filter{}, "Health.hp += 1"}}).code == ErrorCode::disk_full);
    CHECK((store.fingerprint() == before));
}

TEST_CASE("an update is charged for its rows and needs room for undo only if it is not last") {
    TestStore store({.request_bytes = 20'000, .work = 30'000});
    store.define_samples();
    for (int i = 0; i < 5; ++i) {
        store.answer(Spawn{1000, {uniform(health, Bytes(8))}});
    }
    const Update add{Filter{}, "Health.hp += 1"};
    CHECK(store.answer(add).count == 5000);
    const auto before = store.fingerprint();
    CHECK_THAT(store.refusal({add, Hash{}}).message, test::contains("--max-request-bytes"));
    CHECK_THAT(store.refusal({Update{Filter{}, "Health.hp += 1 + 1"}}).message,
               test::contains("--max-work"));
    CHECK((store.fingerprint() == before));
}

TEST_CASE("wrong assignments are refused with their place and their cause") {
    TestStore store;
    store.define_samples();
    store.answer(Define{variable_samples()});
    const auto nested = [](std::size_t depth) {
        std::string text = "Health.hp = ";
        for (std::size_t i = 0; i < depth; ++i) {
            text += "1+2*max(3,";
        }
        return text + '4' + std::string(depth, ')');
    };
    for (const auto& [text, message] : std::vector<std::pair<std::string, const char*>>{
             {" ; ",
              "update, column 4: expected an assignment, such as Health.hp -= 1, but found the "
              "end"},
             {"Health.hp", "column 10: expected =, +=, -=, *= or /=, but found the end"},
             {"Health.hp == 1", R"(column 11: expected =, +=, -=, *= or /=, but found "==")"},
             {"Health.hp++", R"(column 10: expected =, +=, -=, *= or /=, but found "+")"},
             {"Health.hp =+ 1", R"(column 12: expected a field or a value, but found "+")"},
             {"Health.hp = 1,5", R"(column 14: expected an operator, ";" or the end of the line)"},
             {"Health.hp = 1\n  + 2", "update, line 2, column 3: expected an assignment"},
             {"Health.hp = (1 + 2",
              R"x(column 19: expected an operator, "," or ")", but found the end)x"},
             {"Health.hp = clamp(1)", "column 13: clamp is called as in clamp(x, low, high)"},
             {"Health.hp = min(1)", "column 13: min of one argument is an aggregate"},
             {"Health.hp = flor(1)",
              R"(column 13: there is no function "flor". Did you mean "floor"?)"},
             {"Health.hp %= 2", R"(column 11: "%=" is not understood; the operators are)"},
             {"Health.hp = 0x10", R"(column 13: "0x10" is not a number)"},
             {"Position.x = 0.5f", R"(column 14: "0.5f" is not a number)"},
             {"Position.x = 1e", R"(column 14: "1e" is not a number)"},
             {"Position.x = 1e39", R"(column 14: "1e39" is out of range for float)"},
             {"Position.x = 1e-46", R"(column 14: "1e-46" is out of range for float)"},
             {"Health.hp = 1e999", R"(column 13: "1e999" is out of range for double)"},
             {"Health.hp = 1\r\nHealth.hp = Health.mx",
              "line 2, column 13: game.Health has no field"},
             {"Health.hp = $hp", "column 13: no value was given for the parameter $hp"},
             {"Team.leader += 1",
              R"(column 1: expected a number, but "Team.leader" is true or false)"},
             {"Team.leader = 2", R"(column 15: expected true or false, but found "2")"},
             {"Team.faction = 77", "column 16: 77 is not a value of game.Faction"},
             {"Health.hp = Team.faction",
              R"(column 13: expected a number, but "Team.faction" is a value of)"},
             {"Burning.source = 0", R"(column 18: expected a handle, but found "0")"},
             {"Burning.source->Health.hp = 0",
              "column 1: only += and -= can write through a handle"},
             {"Bounds.min += 1",
              R"(column 15: "Bounds.min" is a vector of 2, but "1" is one number)"},
             {"Health.hp = Bounds", R"(column 13: "Bounds" is a vector of 4, and does not fit)"},
             {"Gear.items = 1", "game.Gear.items is an array"},
             {"Orders += 1", "game.Orders is a collection"},
             {"Sheet.level += 1", "column 1: an update assigns only to the fields of structs"},
             {"@name = 'x'", "column 1: an update assigns only to the fields of structs"},
             {nested(max_expression_depth + 1), "it nests more than 64 deep"},
             {"Health.hp = " + std::string(60'000, '-') + '1', "it nests more than 64 deep"},
             {std::string(max_expression_bytes + 1, ' '), "is over the limit of 64 KiB"}}) {
        CHECK_THAT(store.refusal({Update{Filter{}, text}}).message, test::contains(message));
    }
    CHECK(store.refusal({Update{Filter{}, "Helth.hp = 1"}}).code == ErrorCode::unknown_component);
    CHECK(store.answer(Update{Filter{}, nested(max_expression_depth)}).count == 0);
}

}  // namespace ecsd::model::update_test
