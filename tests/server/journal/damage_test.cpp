#include <algorithm>

#include <fmt/format.h>

#include "journal/files/cursor.hpp"
#include "journal/segments/segment_reader.hpp"
#include "server/journal/test_server.hpp"

namespace ecsd::test::damage_test {

using journal::file_header_bytes;
using journal::segment_prefix;
using journal::snapshot_prefix;

constexpr journal::Settings settings{.reserve_bytes = 24, .generation_step = 6};

/// A manifest, two segments with a snapshot between them, and a kept mark.
struct Sample {
    explicit Sample(bool is_sealed) {
        FakeDisk disk;
        TestServer server(disk, settings);
        hashes.push_back(server.hash());
        for (int i = 1; i <= 4; ++i) {
            server.change();
            hashes.push_back(server.hash());
            if (i == 1) {
                server.mark("save", true);
            } else if (i == 2) {
                server.snapshot();
            }
            server.settle();
        }
        if (is_sealed) {
            server.close();
        }
        files = disk.files();
        segments = names_in(files, segment_prefix);
        snapshot = names_in(files, snapshot_prefix).at(0);
        REQUIRE(segments.size() == 2);
    }

    /// Where a segment's header and groups start, and the last good sequence number before each.
    /// The last is where the records end.
    std::map<std::uint64_t, std::uint64_t> boundaries(const std::string& name) const {
        FakeDisk disk(files);
        const auto file = disk.open(name, FakeDisk::Access::read);
        const auto header = journal::read_file_header(*file).value();
        const auto first = static_cast<std::uint64_t>(header.sequence);
        std::map<std::uint64_t, std::uint64_t> starts{{0, first}, {file_header_bytes, first}};
        const journal::StoredFile segment{.file = file, .header = header};
        journal::SegmentReader reader(segment);
        while (const auto record = reader.next()) {
            starts[reader.extent().end] = static_cast<std::uint64_t>(record->sequence);
        }
        return starts;
    }

    Files files;
    std::vector<std::string> segments;
    std::string snapshot;
    /// By sequence number.
    std::vector<std::string> hashes;
};

/// The message of a refusal that changed nothing.
std::string refusal_of(const Files& files, ErrorCode code = ErrorCode::damaged) {
    FakeDisk disk(files);
    const TestServer server(disk, settings);
    REQUIRE(server.refusal);
    REQUIRE(server.refusal->code == code);
    REQUIRE(disk.steps() == 0);
    return server.refusal->message;
}

/// What was logged by a start that recovered this state.
std::string log_of(const Files& files, const std::string& hash) {
    FakeDisk disk(files);
    const TestServer server(disk, settings);
    server.journal();
    REQUIRE(server.hash() == hash);
    return server.logged();
}

Files flipped(Files files, const std::string& name, std::size_t offset) {
    char& byte = files[name].at(offset);
    byte = static_cast<char>(byte ^ (1 << (offset % 8)));
    return files;
}

Files without(Files files, const std::string& name) {
    REQUIRE(files.erase(name) == 1);
    return files;
}

void check_refused_at(const Files& files, const std::string& name, std::uint64_t offset,
                      std::uint64_t last_good) {
    const auto message = refusal_of(files);
    REQUIRE_THAT(message, contains(fmt::format("data/{} is damaged at offset {}:", name, offset)));
    REQUIRE(message.ends_with(fmt::format("the last good sequence number is {}", last_good)));
}

void check_trimmed_at(const Files& files, const std::string& name, std::uint64_t offset,
                      const std::string& hash) {
    FakeDisk disk(files);
    const TestServer server(disk, settings);
    server.journal();
    REQUIRE(server.hash() == hash);
    REQUIRE_THAT(server.logged(),
                 contains(fmt::format("{} has a torn tail at offset {}", name, offset)));
    auto tail = files.at(name).substr(offset);
    tail.erase(tail.find_last_not_of('\0') + 1);
    const auto after = disk.after_power_loss(FakeDisk::Loss::everything);
    REQUIRE(after.at(names_in(after, journal::trimmed_prefix).at(0)) == tail);
}

TEST_CASE("a flip anywhere in the last segment is refused unless nothing shows it was synced") {
    const bool is_sealed = GENERATE(true, false);
    const Sample sample(is_sealed);
    const auto& name = sample.segments[1];
    const auto starts = sample.boundaries(name);
    const auto last_record = std::next(starts.rbegin())->first;
    for (std::size_t offset = 0; offset < sample.files.at(name).size(); ++offset) {
        CAPTURE(is_sealed, offset);
        const auto files = flipped(sample.files, name, offset);
        const auto [start, last_good] = *std::prev(starts.upper_bound(offset));
        if (is_sealed || start < last_record) {
            check_refused_at(files, name, start, last_good);
        } else {
            check_trimmed_at(files, name, start, sample.hashes[last_good]);
        }
    }
}

TEST_CASE("a flip anywhere in an earlier segment is refused if that segment is needed") {
    const Sample sample(GENERATE(true, false));
    const auto& name = sample.segments[0];
    const auto starts = sample.boundaries(name);
    for (std::size_t offset = 0; offset < sample.files.at(name).size(); ++offset) {
        CAPTURE(offset);
        const auto files = flipped(sample.files, name, offset);
        const auto [start, last_good] = *std::prev(starts.upper_bound(offset));
        log_of(files, sample.hashes.back());
        check_refused_at(without(files, sample.snapshot), name, start, last_good);
    }
}

TEST_CASE("a flip or a cut anywhere in a snapshot falls back to what came before it") {
    const bool is_sealed = GENERATE(true, false);
    const Sample sample(is_sealed);
    const auto& name = sample.snapshot;
    for (std::size_t offset = 0; offset < sample.files.at(name).size(); ++offset) {
        CAPTURE(is_sealed, offset);
        auto files = flipped(sample.files, name, offset);
        const auto blame = contains(name + " is damaged at offset");
        REQUIRE_THAT(log_of(files, sample.hashes.back()), blame);
        if (is_sealed) {
            REQUIRE_THAT(refusal_of(without(files, sample.segments[0])), blame);
        } else {
            files[name].resize(offset);
            REQUIRE_THAT(log_of(files, sample.hashes.back()), blame);
        }
    }
}

TEST_CASE("a flip anywhere in the manifest is refused and one in a kept mark stops nothing") {
    const Sample sample(GENERATE(true, false));
    for (std::size_t offset = 0; offset < sample.files.at("world").size(); ++offset) {
        CAPTURE(offset);
        REQUIRE(refusal_of(flipped(sample.files, "world", offset)) == "data/world is damaged");
    }
    for (std::size_t offset = 0; offset < sample.files.at("kept-save").size(); ++offset) {
        CAPTURE(offset);
        log_of(flipped(sample.files, "kept-save", offset), sample.hashes.back());
    }
}

TEST_CASE("a sealed journal that is cut short anywhere is refused") {
    const Sample sample(true);
    const auto& name = sample.segments[1];
    const auto starts = sample.boundaries(name);
    for (std::size_t size = 0; size < sample.files.at(name).size(); ++size) {
        CAPTURE(size);
        auto files = sample.files;
        files[name].resize(size);
        const auto [start, last_good] = *std::prev(starts.upper_bound(size));
        check_refused_at(files, name, start, last_good);
    }
}

TEST_CASE("a missing file is named unless it is not needed") {
    const Sample sample(true);
    CHECK(refusal_of(without(sample.files, "world")) == "data/world is missing");
    CHECK(refusal_of({{"kept-save", sample.files.at("kept-save")}}) == "data/world is missing");
    CHECK_THAT(refusal_of(without(sample.files, sample.segments[1])),
               contains(sample.segments[1] + " is missing; the last good sequence number is 2"));
    CHECK_THAT(refusal_of(without(without(sample.files, sample.snapshot), sample.segments[0])),
               contains("has no snapshot"));
    for (const auto& name : {sample.snapshot, sample.segments[0], std::string("kept-save")}) {
        log_of(without(sample.files, name), sample.hashes.back());
    }
}

TEST_CASE("records that a snapshot shows to have been synced are never trimmed") {
    const Sample sample(false);
    const auto& name = sample.segments[0];
    const auto files = flipped(without(sample.files, sample.segments[1]), name, 100);
    FakeDisk disk(files);
    CHECK(TestServer(disk, settings).hash() == sample.hashes[2]);
    CHECK(disk.files().at(name) == files.at(name));
    CHECK(names_in(disk.files(), journal::trimmed_prefix).empty());
}

TEST_CASE("damage before a kept mark is not taken for the end of its segment") {
    FakeDisk disk;
    TestServer server(disk, {.sync = journal::SyncMode::never, .reserve_bytes = 0});
    server.spawn();
    server.mark("save", true);
    server.settle();
    disk.flip(journal::numbered_name(segment_prefix, 0), 100);

    const auto archive = journal::Archive::open(disk).value();
    journal::Cursor cursor(archive, archive.kept.at(0).index, Sequence{1});
    const auto next = cursor.next();
    REQUIRE_FALSE(next);
    CHECK_THAT(next.error().message, contains("is damaged at offset 64"));
}

TEST_CASE("a segment with records is never dropped for its header") {
    const Sample sample(false);
    auto files = without(sample.files, sample.snapshot);
    SECTION("that is damaged after a torn segment") {
        files[sample.segments[0]].pop_back();
        CHECK_THAT(refusal_of(flipped(files, sample.segments[1], 0)), contains(sample.segments[0]));
    }
    SECTION("that does not fit its name") {
        files[sample.segments[1]] = files[sample.segments[0]];
        check_refused_at(files, sample.segments[1], 0, 2);
    }
}

TEST_CASE("a segment that runs past a later file from another copy of the world is refused") {
    FakeDisk disk;
    TestServer server(disk, settings);
    server.change();
    server.change();
    const auto first = journal::numbered_name(segment_prefix, 0);
    const auto shorter = disk.files();
    server.change();

    FakeDisk other_disk(shorter);
    TestServer other(other_disk, settings);
    other.change();
    const auto later = names_in(other_disk.files(), segment_prefix).at(1);
    const auto index = journal::number_in(later, segment_prefix).value();

    // A snapshot that does not load is passed over, so the segment before it is read.
    const bool is_segment = GENERATE(true, false);
    const auto name = is_segment ? later : journal::numbered_name(snapshot_prefix, index);
    auto files = disk.files();
    files[name] = other_disk.files().at(later).substr(is_segment ? 0 : file_header_bytes);
    CHECK_THAT(refusal_of(files), contains(first + " is damaged") &&
                                      contains("it runs past " + name) &&
                                      contains("the last good sequence number is 2"));
}

TEST_CASE("a handle is not issued again when the ceiling that covered it is trimmed") {
    FakeDisk disk;
    TestServer first(disk, settings);
    const auto name = journal::numbered_name(segment_prefix, 0);
    const auto ceiling_offset = first.journal().admin().stats()->journal_bytes;
    const auto seen = first.spawn();
    first.settle();

    FakeDisk damaged(flipped(disk.files(), name, ceiling_offset));
    TestServer second(damaged, settings);
    REQUIRE(second.sequence() == 0);
    CHECK(second.spawn()[0].generation > seen[0].generation);
}

TEST_CASE("a file of a newer format or of another world is refused untouched") {
    const Sample sample(false);
    FakeDisk disk(sample.files);
    for (const auto& name : disk.list()) {
        const auto with_header = [&](auto change) {
            auto header = journal::read_file_header(*disk.open(name, FakeDisk::Access::read));
            change(header.value());
            auto files = sample.files;
            files[name].replace(0, file_header_bytes,
                                reinterpret_cast<const char*>(encode(*header).data()),
                                file_header_bytes);
            return files;
        };
        CHECK_THAT(refusal_of(with_header([](auto& header) { ++header.version; }),
                              ErrorCode::unsupported_version),
                   contains(name + " is in format 3"));
        CHECK_THAT(refusal_of(with_header([](auto& header) { ++header.lineage.low; })),
                   contains("belongs to another world"));
    }
}

}  // namespace ecsd::test::damage_test
