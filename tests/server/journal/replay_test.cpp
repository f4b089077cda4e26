#include <algorithm>
#include <iterator>
#include <variant>

#include "records/operation_codec.hpp"
#include "server/journal/test_server.hpp"
#include "support/model/model_components.hpp"

namespace ecsd::test::replay_test {

using commands::Receipts;
using records::ByteReader;
using records::ByteWriter;
using Bytes = std::vector<std::byte>;

Bytes copy_of(std::span<const std::byte> bytes) {
    return {bytes.begin(), bytes.end()};
}

Bytes bytes_of(const Receipts& receipts) {
    ByteWriter out;
    receipts.write(out);
    return copy_of(out.bytes());
}

std::vector<std::uint32_t> generations_of(const StoreClient& client) {
    const auto& entities = client.store.world().entities();
    std::vector<std::uint32_t> generations(entities.slot_count());
    for (std::uint32_t slot = 0; slot < generations.size(); ++slot) {
        generations[slot] = entities.generation(slot);
    }
    return generations;
}

void check_same(const StoreClient& copy, const StoreClient& original) {
    copy.store.world().validate();
    CHECK(copy.sequence() == original.sequence());
    CHECK(copy.hash() == original.hash());
    CHECK(generations_of(copy) == generations_of(original));
    CHECK((bytes_of(copy.store.receipts()) == bytes_of(original.store.receipts())));
}

/// Keeps records in memory, and hands out slots in an order of its own.
class Recorder final : public commands::WorldClock, public commands::CommitLog {
public:
    enum class Order : std::uint8_t { usual, reversed, shuffled };

    explicit Recorder(StoreClient& client, Order order = Order::usual)
        : clock_(client.clock), order_(order) {
        client.store.attach({.clock = this, .log = this});
    }

    commands::WorldTime now() const override {
        return std::chrono::duration_cast<commands::WorldTime>(clock_.steady.time_since_epoch());
    }

    void place(std::span<Entity> planned) override {
        if (order_ == Order::reversed) {
            std::ranges::reverse(planned);
        }
        for (auto left = planned.size(); order_ == Order::shuffled && left > 1; --left) {
            std::swap(planned[left - 1], planned[random_.below(left)]);
        }
    }
    bool keeps_records() const override { return true; }
    Result<void> append(Sequence /*sequence*/, std::optional<commands::WorldTime> /*time*/,
                        std::span<const std::byte> record) override {
        records.push_back(copy_of(record));
        return {};
    }

    std::vector<Bytes> records;

private:
    const FakeClock& clock_;
    Order order_;
    Random random_{1};
};

/// Changes the order of rows and nothing else, by moving each entity out of its table and back.
void stir_rows(StoreClient& client, Random& random) {
    model::Handles entities;
    const auto& world = client.store.world();
    world.entities().for_each([&](Entity entity, const auto&) { entities.push_back(entity); });
    constexpr ComponentId enemy{2};
    const world::Values tag{.component = enemy, .uniform = true};
    ByteWriter out;
    for (const Entity entity : entities) {
        if (!world.has(entity.slot, enemy) && random.one_in(2)) {
            records::write_operation(out, records::Set{{&entity, 1}, {&tag, 1}});
            records::write_operation(out, records::Remove{{&entity, 1}, {&enemy, 1}});
        }
    }
    records::write_end_of_operations(out);
    REQUIRE(client.store.load(out.bytes()));
}

std::vector<std::uint32_t> rows_of(const StoreClient& client) {
    std::vector<std::uint32_t> rows;
    const auto& world = client.store.world();
    world.entities().for_each(
        [&](Entity entity, const auto&) { rows.push_back(world.row_of(entity.slot).row); });
    return rows;
}

TEST_CASE("a snapshot plus the tail equals a full replay and the live world") {
    const auto seed = GENERATE(1U, 2U, 3U);
    FakeDisk disk;
    const journal::Settings settings{.segment_bytes = 8000, .reserve_bytes = 1000};
    TestServer live(disk, settings);
    model::Player player(seed, 60);
    for (int i = 1; i <= 330; ++i) {
        live.play(player);
        if (i % 60 == 0) {
            live.snapshot();
        }
        live.settle();
    }

    auto files = disk.files();
    auto snapshots = names_in(files, journal::snapshot_prefix);
    REQUIRE(snapshots.size() == 5);
    for (snapshots.emplace_back(); !snapshots.empty(); snapshots.pop_back()) {
        CAPTURE(seed, snapshots.size());
        files.erase(snapshots.back());
        FakeDisk copy(files);
        const TestServer recovered(copy, settings);
        CHECK_THAT(recovered.logged(), !contains("damaged"));
        check_same(recovered, live);
    }
}

TEST_CASE("a snapshot holds a world of many chunks and records") {
    FakeDisk disk;
    TestServer live(disk, {.reserve_bytes = 0});
    constexpr std::uint32_t count = 20'000;
    model::Bytes values(std::size_t{count} * 16);
    Random random(1);
    std::ranges::generate(values, [&] { return random.below<std::uint8_t>(100); });
    model::Names names(count);
    for (std::uint32_t i = 0; i < count; i += 3) {
        names[i] = "n" + std::to_string(i);
    }
    // Component 0 is in tables, and 3 is sparse and no larger.
    const auto& components = model::sample_components();
    auto burning = values;
    burning.resize(std::size_t{count} * components[3].size());
    REQUIRE_FALSE(live.run({model::Define{components},
                            model::Spawn{count, {{0, values}, {3, burning}}, names},
                            model::Despawn{model::SpawnRange{1000, 5000}}})
                      .error);
    live.change_and_snapshot();

    auto files = disk.files();
    REQUIRE(files.erase(names_in(files, journal::segment_prefix).at(0)) == 1);
    FakeDisk copy(files);
    check_same(TestServer(copy, {.reserve_bytes = 0}), live);
}

TEST_CASE("records replay to the same hash whatever the order of slots and rows") {
    using Order = Recorder::Order;
    StoreClient live;
    Recorder recorder(live, GENERATE(Order::usual, Order::reversed, Order::shuffled));
    StoreClient replayed;
    model::Player player(4, 40);
    Random random(4);
    bool rows_differed = false;
    for (int i = 0; i < 200; ++i) {
        live.play(player);
        if (live.sequence() > replayed.sequence()) {
            while (replayed.sequence() < live.sequence()) {
                replayed.store.replay(recorder.records[replayed.sequence()]).value();
            }
            REQUIRE(replayed.hash() == live.hash());
            stir_rows(replayed, random);
            rows_differed |= rows_of(replayed) != rows_of(live);
        }
    }
    CHECK(rows_differed);
    check_same(replayed, live);
}

TEST_CASE("recovery ignores today's limits") {
    FakeDisk disk;
    TestServer live(disk, tiny_settings());
    model::Player player(5, 40);
    for (int i = 0; i < 40; ++i) {
        live.play(player);
        live.settle();
    }
    live.spawn(100);
    live.settle();

    const auto copy = disk.after_kill();
    TestServer limited(*copy, {}, {.entities = 1, .tables = 1, .request_bytes = 1, .work = 1});
    check_same(limited, live);
    CHECK(limited.run({model::Spawn{1}}).error.value().code == ErrorCode::limit_exceeded);
}

/// A spawn in a far slot is valid, and takes memory for every slot before it.
bool spawns_far_away(const Bytes& record) {
    ByteReader in(record);
    records::Origin::read(in);
    records::OperationReader operations;
    for (auto next = operations.next(in); next && *next != nullptr; next = operations.next(in)) {
        if (const auto* spawn = std::get_if<records::Spawn>(*next);
            spawn != nullptr &&
            std::ranges::any_of(spawn->entities, [](Entity e) { return e.slot > 5000; })) {
            return true;
        }
    }
    return false;
}

TEST_CASE("a corrupt record leaves a valid world and changes nothing if it is refused") {
    StoreClient live;
    Recorder recorder(live);
    model::Player player(6, 10);
    Random random(6);
    while (recorder.records.size() < 90) {
        live.play(player);
    }
    StoreClient replayed;
    int refusals = 0;
    for (std::size_t i = 0; i < recorder.records.size(); ++i) {
        const auto hash = replayed.hash();
        const auto generations = generations_of(replayed);
        bool was_accepted = false;
        for (int attempt = 0; attempt < 60 && !was_accepted; ++attempt) {
            auto record = recorder.records[i];
            for (int left = 1 + random.below(12); left > 0; --left) {
                record[random.below(record.size())] = random.below<std::uint8_t>(2) == 0
                                                          ? std::byte(random.bits())
                                                          : std::byte(random.below(4));
            }
            record.resize(random.one_in(8) ? random.below(record.size()) : record.size());
            if (!spawns_far_away(record)) {
                was_accepted = replayed.store.replay(record).has_value();
                replayed.store.world().validate();
                REQUIRE((was_accepted || replayed.hash() == hash));
                refusals += was_accepted ? 0 : 1;
            }
        }
        // Undoing a spawn does not bring back generations that it skipped.
        if (was_accepted || generations_of(replayed) != generations) {
            replayed.store.reset();
        }
        while (replayed.sequence() <= i) {
            replayed.store.replay(recorder.records[replayed.sequence()]).value();
        }
    }
    CHECK(refusals > 300);
    check_same(replayed, live);
}

}  // namespace ecsd::test::replay_test
