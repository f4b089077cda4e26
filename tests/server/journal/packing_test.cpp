#include "journal/segments/packing.hpp"

#include <string>
#include <string_view>
#include <vector>

#include "base/raw_bytes.hpp"
#include "journal/segments/segment_reader.hpp"
#include "records/operation_codec.hpp"
#include "records/outline.hpp"
#include "server/journal/test_server.hpp"
#include "support/allocations.hpp"

namespace ecsd::test::packing_test {

using journal::Record;
using journal::RecordKind;
using Payloads = std::vector<std::string>;

std::span<const std::byte> bytes_of(const std::string& text) {
    return std::as_bytes(std::span{text});
}

/// The records of random requests.
const Payloads& real_payloads() {
    struct Log final : commands::CommitLog {
        bool keeps_records() const override { return true; }
        Result<void> append(Sequence /*sequence*/, std::optional<commands::WorldTime> /*time*/,
                            std::span<const std::byte> record) override {
            payloads.emplace_back(as_text(record));
            return {};
        }

        Payloads payloads;
    };
    static const Payloads payloads = [] {
        Log log;
        StoreClient client;
        client.store.attach({.log = &log});
        model::Player player(1, 20);
        while (log.payloads.size() < 300) {
            client.play_request(player);
        }
        return log.payloads;
    }();
    return payloads;
}

std::string change_by(const std::string& client, std::uint64_t number,
                      std::string_view token = {}) {
    records::ByteWriter out;
    records::Origin{.client = client, .id = {1, 2}, .number = number, .token = token}.write(out);
    records::write_end_of_operations(out);
    return std::string(as_text(out.bytes()));
}

/// A segment in memory. The records' payloads must outlive it.
struct Written {
    Written() { out.raw(encode(header)); }

    /// Gives the bytes that it took.
    std::size_t add(RecordKind kind, const std::string& payload, std::int64_t time_us) {
        const Record last = records.empty() ? Record{} : records.back();
        records.push_back(
            {kind, last.index + 1, last.index,
             kind == RecordKind::change ? commands::next_after(last.sequence) : last.sequence,
             WallTime{std::chrono::microseconds{time_us}}, last.world_time + model::tick,
             bytes_of(payload)});
        const auto before = out.size();
        groups.add(records.back(), out, header.salt);
        REQUIRE(out.size() - before <= journal::room_for(payload.size()));
        return out.size() - before;
    }

    void check_read_back() {
        groups.seal(out);
        FakeDisk disk(Files{{"segment", std::string(as_text(out.bytes()))}});
        const journal::StoredFile segment{.file = disk.open("segment", FakeDisk::Access::read),
                                          .header = header};
        journal::SegmentReader reader(segment);
        for (const Record& expected : records) {
            const auto found = reader.next().value();
            REQUIRE((found.kind == expected.kind && found.time == expected.time &&
                     found.world_time == expected.world_time && found.synced <= expected.synced &&
                     journal::Place::after(found) == journal::Place::after(expected) &&
                     as_text(found.payload) == as_text(expected.payload)));
        }
        REQUIRE_FALSE(reader.next());
    }

    journal::FileHeader header{.kind = journal::FileKind::packed_segment, .salt = 5};
    records::ByteWriter out;
    journal::GroupWriter groups;
    std::vector<Record> records;
};

TEST_CASE("an outline follows every operation that is not a change of the schema") {
    records::OperationReader operations;
    for (const auto& payload : real_payloads()) {
        bool changes_schema = false;
        records::ByteReader in(bytes_of(payload));
        records::Origin::read(in);
        while (const auto* operation = operations.next(in).value()) {
            changes_schema |= std::holds_alternative<records::Define>(*operation) ||
                              std::holds_alternative<records::Redefine>(*operation);
        }
        records::Piece last{};
        records::outline(bytes_of(payload), [&](const records::Piece& piece) {
            last = piece;
            return true;
        });
        REQUIRE((last.role == records::Piece::Role::unknown) == changes_schema);
        REQUIRE((changes_schema || last.bytes.size() == in.rest().size() + 1));
    }
}

TEST_CASE("any records come back as they were, and stay within their room") {
    Random random(GENERATE(1, 2, 3));
    Payloads payloads;
    for (int i = 0; i < 1000; ++i) {
        auto payload = random.pick(i > 0 && random.one_in(2) ? payloads : real_payloads());
        for (auto flips = random.below(4); flips > 0 && !payload.empty(); --flips) {
            payload[random.below(payload.size())] = static_cast<char>(random.bits());
        }
        payload.resize(random.one_in(20) ? random.below(payload.size() + 20) : payload.size());
        payloads.push_back(payload);
    }
    payloads[500] = change_by("large", 1) + std::string(journal::max_pieced_bytes, 'x');
    Written written;
    for (const auto& payload : payloads) {
        written.add(random.one_in(20) ? RecordKind::mark : RecordKind::change, payload,
                    static_cast<std::int64_t>(random.bits() >> random.below(64)));
        if (random.one_in(4)) {
            written.groups.seal(written.out);
        }
    }
    written.check_read_back();
}

TEST_CASE("a dictionary that has filled starts again") {
    const std::size_t name_bytes = GENERATE(1, 1000);
    Payloads payloads;
    for (std::size_t i = 0; i < journal::max_dictionary_entries / name_bytes + 300; ++i) {
        payloads.push_back(change_by(std::string(name_bytes, 'n') + std::to_string(i), 1));
    }
    Written written;
    for (const auto& payload : payloads) {
        written.add(RecordKind::change, payload, 0);
    }
    CHECK(written.add(RecordKind::change, payloads.back(), 0) < 10);
    written.check_read_back();
}

TEST_CASE("a change with no operations takes a few bytes, with a token's name or without") {
    const std::string token = GENERATE("", "simulation");
    const Payloads ticks{change_by("game", 1, token), change_by("game", 2, token),
                         change_by("game", 3, token)};
    Written written;
    written.add(RecordKind::change, ticks[0], 0);
    CHECK(written.add(RecordKind::change, ticks[1], 1000) <= 11);
    written.groups.seal(written.out);
    CHECK(written.add(RecordKind::change, ticks[2], 2000) <= 30);
}

TEST_CASE("packing allocates nothing") {
    const auto& payloads = real_payloads();
    journal::GroupWriter groups;
    records::ByteWriter out;
    out.reserve_more(mebibyte);
    const auto before = allocation_count();
    for (const auto& payload : payloads) {
        groups.add({.index = 1, .sequence = Sequence{1}, .payload = bytes_of(payload)}, out, 0);
    }
    groups.seal(out);
    CHECK(allocation_count() == before);
}

}  // namespace ecsd::test::packing_test
