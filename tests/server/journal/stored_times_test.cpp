// A file whose checksums hold may still carry any 64 bits as a time.

#include "journal/files/format.hpp"
#include "journal/files/ledger.hpp"
#include "journal/inventory.hpp"
#include "spelling/wall_time.hpp"
#include "support/catch.hpp"
#include "world/storage/deadlines.hpp"

namespace ecsd::test::stored_times_test {

using journal::ByteReader;
using journal::ByteWriter;
using journal::Inventory;
using journal::Ledger;
using world::WorldTime;

TEST_CASE("a wall time beyond four digits of year prints as the nearest that has them") {
    CHECK(to_rfc_3339(WallTime::min()) == "0000-01-01T00:00:00.000000Z");
    CHECK(to_rfc_3339(WallTime::max()) == "9999-12-31T23:59:59.999999Z");
}

TEST_CASE("no wall time makes a snapshot old") {
    const auto time = GENERATE(WallTime::min(), WallTime::max());
    Inventory inventory;
    for (std::uint64_t index = 1; index <= 3; ++index) {
        inventory.snapshots.push_back({index, Sequence{index}, time, WorldTime{}, 1});
    }

    CHECK_FALSE(inventory.is_snapshot_due({}, Sequence{4}, WorldTime{1}));
    CHECK(inventory.prune({}, WorldTime{1}).empty());
}

TEST_CASE("a world time that no world reaches is not read from a record or a ledger") {
    const auto [time, is_read] = GENERATE(table<WorldTime, bool>({
        {WorldTime::min(), false},
        {WorldTime{-1}, false},
        {WorldTime{}, true},
        {world::max_world_time, true},
        {world::max_world_time + WorldTime{1}, false},
    }));

    ByteWriter record;
    journal::write_record(record, {.index = 1, .world_time = time}, 0);
    const auto header = record.bytes().first<journal::record_header_bytes>();
    CHECK(journal::RecordHeader::read(header, 0).has_value() == is_read);

    ByteWriter ledger;
    Ledger{.world_time = time}.write(ledger);
    ByteReader in(ledger.bytes());
    Ledger::read(in);
    CHECK(in.ok() == is_read);
}

TEST_CASE("the earliest deadline has no time left") {
    CHECK(world::ttl_us(WorldTime::min(), WorldTime{1}) == 0);
}

}  // namespace ecsd::test::stored_times_test
