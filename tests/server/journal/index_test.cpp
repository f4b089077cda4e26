#include <algorithm>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/raw_bytes.hpp"
#include "journal/segments/segment_reader.hpp"
#include "query/planner/needs.hpp"
#include "records/operation_codec.hpp"
#include "replay/recording.hpp"
#include "server/journal/test_server.hpp"

namespace ecsd::test::index_test {

using journal::Interest;
using journal::Record;
using journal::RecordKind;

/// Random requests in several segments, with marks, and with a clock that is sometimes set back.
Files random_history(std::uint64_t seed) {
    Random random(seed);
    FakeDisk disk;
    TestServer server(disk, {.segment_bytes = 12'000});
    model::Player player(seed, 40);
    for (int i = 0; i < 250; ++i) {
        server.play(player);
        server.clock.wall -= random.one_in(30) ? 10 * model::tick : 0 * model::tick;
        if (random.one_in(50)) {
            server.mark("mark" + std::to_string(i), false);
        }
        if (random.one_in(3)) {
            server.settle();
        }
    }
    server.close();
    return disk.files();
}

/// Every segment, in blocks of a few records.
Files compressed(Files files, Random& random) {
    FakeDisk disk(files);
    const auto archive = journal::Archive::open(disk).value();
    for (const auto& segment : archive.segments) {
        const auto target = disk.create("copy");
        journal::BlockWriter writer(*target, segment.header.value());
        journal::SegmentReader reader(segment);
        while (const auto record = reader.next()) {
            writer.add(*record);
            if (random.one_in(3)) {
                writer.end_block();
            }
        }
        writer.finish();
        files[segment.name] = disk.files().at("copy");
    }
    return files;
}

struct Opened {
    explicit Opened(const Files& files)
        : disk(files), recording(journal::Archive::open(disk).value(), {}) {}

    FakeDisk disk;
    replay::Recording recording;
};

template <class Visit>
void for_each_operation(const Record& record, Visit visit) {
    records::OperationReader operations;
    records::ByteReader in(record.payload);
    records::Origin::read(in);
    while (const auto* operation = operations.next(in).value()) {
        std::visit(visit, *operation);
    }
}

/// What `Interest` promises, worked out the slow way.
bool must_be_given(const Record& record, const Interest& interest) {
    if (record.kind != RecordKind::change) {
        return record.kind != RecordKind::clock && record.kind != RecordKind::ceiling;
    }
    bool must = false;
    const auto is_had = [&](ComponentId id) { return interest.components.contains(id); };
    for_each_operation(record, [&]<class T>(const T& operation) {
        if constexpr (std::is_same_v<T, records::Rename>) {
            for (const auto name : operation.names) {
                must |= interest.names.contains(name);
            }
        }
        if constexpr (records::ListsEntities<T> && !std::is_same_v<T, records::Revive>) {
            for (const Entity entity : operation.entities) {
                must |= interest.entities.contains(entity);
            }
        } else if constexpr (std::is_same_v<T, records::UpdateMatches>) {
            must |=
                std::ranges::all_of(operation.filter.all_of, is_had) &&
                std::ranges::all_of(query::components_needed(operation.assignments.trees), is_had);
        } else {
            must = true;
        }
    });
    return must;
}

/// All that the records mention.
Interest everything_in(const replay::Recording& recording) {
    Interest all;
    const auto note = [&]<class T>(const T& operation) {
        if constexpr (std::is_same_v<T, records::Define>) {
            all.components.insert(operation.definition.id);
        } else if constexpr (std::is_same_v<T, records::Rename>) {
            all.names.insert(operation.names.begin(), operation.names.end());
        } else if constexpr (std::is_same_v<T, records::Spawn>) {
            all.entities.insert(operation.entities.begin(), operation.entities.end());
        }
    };
    const auto visit = [&](const Record& record) {
        if (record.kind == RecordKind::change) {
            for_each_operation(record, note);
        }
        return true;
    };
    recording.read_after({}, visit).value();
    return all;
}

struct Reading {
    std::vector<std::string> wanted;
    std::size_t given = 0;
};

/// The interest grows by the seed, at some of the records that it must be given.
Reading read(const replay::Recording& recording, const Interest& all, std::uint64_t seed,
             bool uses_index) {
    Random random(seed);
    Interest interest;
    const auto widen = [&] {
        if (random.one_in(3)) {
            interest.names.insert(random.pick(all.names));
        } else if (random.one_in(2)) {
            interest.entities.insert(random.pick(all.entities));
        } else {
            for (auto count = random.below(all.components.size()); count > 0; --count) {
                interest.components.insert(random.pick(all.components));
            }
        }
    };
    widen();
    Reading reading;
    const auto visit = [&](const Record& record) {
        ++reading.given;
        if (must_be_given(record, interest)) {
            reading.wanted.push_back(std::to_string(record.index) +
                                     std::string(as_text(record.payload)));
            if (random.one_in(6)) {
                widen();
            }
        }
        return true;
    };
    const Sequence since{random.one_in(2) ? 0 : random.below(number(recording.end()))};
    recording.read_after(since, visit, uses_index ? &interest : nullptr).value();
    return reading;
}

TEST_CASE("the index never changes an answer") {
    const std::uint64_t seed = GENERATE(1, 2, 3);
    Random random(seed);
    const auto files = random_history(seed);
    const Opened plain(files);
    const Opened indexed(compressed(files, random));
    REQUIRE(plain.recording.archive().segments.size() > 1);
    REQUIRE(indexed.recording.last_ledger().index == plain.recording.last_ledger().index);
    REQUIRE(indexed.recording.marks().size() == plain.recording.marks().size());

    const auto all = everything_in(plain.recording);
    std::size_t read_in_all = 0;
    std::size_t read_by_index = 0;
    for (int i = 0; i < 30; ++i) {
        const auto choices = random.bits();
        CAPTURE(seed, i);
        const auto expected = read(plain.recording, all, choices, false);
        const auto found = read(indexed.recording, all, choices, true);
        REQUIRE((found.wanted == expected.wanted));
        REQUIRE((read(plain.recording, all, choices, true).wanted == expected.wanted));
        read_in_all += expected.given;
        read_by_index += found.given;

        const auto time = plain.recording.last_ledger().time - random.below(250) * model::tick;
        const Sequence since{random.below(number(plain.recording.end()))};
        const auto slow = plain.recording.search_time(since, time);
        const auto quick = indexed.recording.search_time(since, time);
        REQUIRE((quick.found == slow.found && quick.ends_later == slow.ends_later));
    }
    CHECK(read_by_index < read_in_all / 2);
}

TEST_CASE("a block that cannot concern a reader is not even read") {
    FakeDisk disk;
    TestServer server(disk);
    for (int i = 0; i < 40; ++i) {
        server.spawn();
    }
    const Interest interest{.entities = {server.spawn().at(0)}};
    server.close();
    Random random(1);
    auto files = compressed(disk.files(), random);
    {
        const Opened whole(files);
        const auto& segment = whole.recording.archive().segments.at(0);
        const journal::BlockTable table(segment.file, *segment.header);
        files[segment.name][table.blocks()[table.blocks().size() / 2].offset] ^= 1;
    }
    const Opened damaged(files);
    const auto visit = [](const Record&) { return true; };
    CHECK(number(damaged.recording.end()) == server.sequence());
    CHECK(damaged.recording.read_after({}, visit, &interest));
    CHECK(damaged.recording.read_after(damaged.recording.end(), visit));
    CHECK(damaged.recording.search_time({}, server.clock.wall).read);
    CHECK_FALSE(damaged.recording.read_after({}, visit));
}

}  // namespace ecsd::test::index_test
