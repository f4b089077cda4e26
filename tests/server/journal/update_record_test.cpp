#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "records/operation.hpp"
#include "records/origin.hpp"
#include "server/journal/test_server.hpp"
#include "support/model/model_components.hpp"

namespace ecsd::test::update_record_test {

using model::Bytes;
using model::Filter;
using model::Update;

const model::Define& define_health() {
    static const model::Define define{{model::sample_components().at(1)}};
    return define;
}

/// Keeps the last record.
struct LastRecord final : commands::CommitLog {
    bool keeps_records() const override { return true; }
    Result<void> append(Sequence /*sequence*/, std::optional<commands::WorldTime> /*time*/,
                        std::span<const std::byte> record) override {
        bytes.assign(record.begin(), record.end());
        return {};
    }

    std::vector<std::byte> bytes;
};

/// What an update adds to the journal, if that many entities match.
std::uint64_t bytes_for(std::uint32_t count) {
    FakeDisk disk;
    TestServer server(disk);
    server.run({define_health(), model::Spawn{count, {model::uniform(0, Bytes(8))}}});
    server.settle();
    const auto before = server.journal().admin().stats()->written_bytes;
    const auto reply = server.run({Update{Filter{.condition = "Health.hp < 1"}, "Health.hp += 1"}});
    REQUIRE(reply.answers.at(0).count == count);
    server.settle();
    CHECK(TestServer(*disk.after_kill()).hash() == server.hash());
    return server.journal().admin().stats()->written_bytes - before;
}

TEST_CASE("an update's record is as small for thousands of matches as for one") {
    const auto one = bytes_for(1);
    CHECK(one < 320);
    CHECK(bytes_for(3000) == one);
}

/// The bytes that each of many transfers between random entities adds to the journal.
double transfer_bytes(int in_each_turn) {
    constexpr int count = 200;
    FakeDisk disk;
    TestServer server(disk);
    server.run({define_health()});
    const auto entities =
        server.run({model::Spawn{3000, {model::uniform(0, Bytes(8))}}}).answers.at(0).entities();
    server.settle();
    const auto before = server.journal().admin().stats()->written_bytes;
    Random random(1);
    for (int i = 1; i <= count; ++i) {
        const auto amount = 1 + random.below(1000);
        server.clock.advance(std::chrono::microseconds{random.below(100'000 / in_each_turn)});
        model::Request transfer;
        for (const char* text : {"Health.hp -= $n", "Health.hp += $n"}) {
            transfer.emplace_back(Update{.target = model::Handles{random.pick(entities)},
                                         .assignments = text,
                                         .parameters = {{"n", amount}}});
        }
        REQUIRE_FALSE(server.run(transfer).error);
        if (i % in_each_turn == 0) {
            server.settle();
        }
    }
    CHECK(TestServer(*disk.after_kill()).hash() == server.hash());
    const auto segment = disk.files().at(journal::numbered_name(journal::segment_prefix, 0));
    for (const char* text : {"test", "Health.hp -= $n"}) {
        CHECK(segment.find(text) != std::string::npos);
        CHECK(segment.find(text) == segment.rfind(text));
    }
    return static_cast<double>(server.journal().admin().stats()->written_bytes - before) / count;
}

TEST_CASE("a transfer's record is small, and smaller among others") {
    CHECK(transfer_bytes(1) < 70);
    CHECK(transfer_bytes(100) < 40);
}

TEST_CASE("the deepest update and filter that are accepted can be replayed") {
    std::string assignment = "Health.hp = ";
    std::string condition;
    for (std::size_t depth = 0; depth < max_expression_depth; ++depth) {
        assignment += "1+1*max(3,";
        condition += "Health.hp > 0 or Health and (";
    }
    const std::string closing(max_expression_depth, ')');
    FakeDisk disk;
    TestServer server(disk);
    server.run({define_health(), model::Spawn{1, {model::uniform(0, Bytes(8))}}});
    const Update update{Filter{.condition = condition + "Health" + closing},
                        assignment + "1+2*4" + closing};
    REQUIRE(server.run({update}).answers.at(0).count == 1);
    server.settle();
    CHECK(TestServer(*disk.after_kill()).hash() == server.hash());
}

TEST_CASE("replay refuses an update that matches another number of entities") {
    LastRecord last;
    StoreClient live;
    StoreClient other;
    live.store.attach({.log = &last});
    live.run({define_health(), model::Spawn{2, {model::uniform(0, Bytes(8))}}});
    other.run({define_health(), model::Spawn{3, {model::uniform(0, Bytes(8))}}});
    live.run({Update{Filter{}, "Health.hp += 1"}});
    const auto before = other.hash();

    const auto replayed = other.store.replay(last.bytes);
    REQUIRE_FALSE(replayed);
    CHECK(replayed.error().message == "its update matched 2 entities, and now matches 3");
    CHECK(other.hash() == before);
}

/// A store that keeps its last record, and the records that lead up to that.
struct Recorder {
    explicit Recorder(const model::Request& setup) {
        live.store.attach({.log = &last});
        REQUIRE_FALSE(live.run(setup).error);
        first = last.bytes;
    }

    /// A store as this one was after its setup.
    std::unique_ptr<StoreClient> replica() const {
        auto other = std::make_unique<StoreClient>();
        other->store.replay(first).value();
        return other;
    }

    LastRecord last;
    StoreClient live;
    std::vector<std::byte> first;
};

std::string stored(const std::string& text) {
    return fmt::format("{:02x}000000{:02x}", text.size(), fmt::join(text, ""));
}

std::string hex_of(const std::vector<std::byte>& bytes) {
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::vector<std::byte> from_hex(const std::string& hex) {
    std::vector<std::byte> bytes;
    for (std::size_t at = 0; at < hex.size(); at += 2) {
        bytes.push_back(static_cast<std::byte>(std::stoi(hex.substr(at, 2), nullptr, 16)));
    }
    return bytes;
}

// The bytes are written out from docs/reference/formats.md. Users' journals hold them, so they
// never change.
TEST_CASE("an update is stored in the documented form, and that of version 1 is still read") {
    const auto& samples = model::variable_samples();
    Recorder recorder({define_health(), model::Define{{samples.at(0), samples.at(1)}},
                       model::Spawn{1, {model::uniform(0, model::bytes_of(9, 7))}}});
    const std::string where =
        "Health.hp >= Health.max and not Label or Label != 'a' or Orders contains 7 or len(Orders) "
        "> 1";
    const std::string text = "Health.hp = min(-Health.max, 0.5)";
    recorder.live.run({Update{Filter{{0}, {2}, where}, text}});

    std::string trees =
        "0e 01000000 00000000 01000000 02000000 01"  // Its kind, all_of, none_of and a condition.
        "10000000 02000100 00 05 00000000 00000000 02000100 00 04 00000000 04000000 17030102 05"
        "04030100 00 00 01000000 00000000 1e030101 1c030102"
        "02050100 02 00 01000000 00000000 00050100 01000000 61 17030102 01 1d030102"
        "05030100 00 00 02000000 00000000 0100000000000000 0000000000000000"
        "03030100 03 05 02000000 00000000 00 0700000000000000 0700000000000000 1b030102 1d030102"
        "03030100 01 06 02000000 00000000 00 0200000000000000 ffffffff00000000 1d030102" +
        stored(where) +
        "0100000000000000 06000000"  // One match, and the nodes of one assignment.
        "02020100 00 05 00000000 00000000 02020100 00 04 00000000 04000000 06020101"
        "00020100 000000000000e03f 0000000000000000 0b020102 1f020102" +
        stored(text) + "00000000";
    std::string version_1 =
        "0b 01000000 00000000 01000000 02000000 01"
        "06 04000000 05 02000000"  // An or of four, and first an and of two.
        "02 00000000 00000000 05 05 00000000 04000000 04"
        "07 00 01000000"
        "03 01000000 01 01000000 61"
        "04 02000000 01 02000000 00000000 05 0700000000000000 0700000000000000 00"
        "01 02000000 00000000 ff 0200000000000000 ffffffff00000000 00" +
        stored(where) +
        "0100000000000000 01000000 00000000 00000000 05 02"
        "04000000 00 00000000 04000000 04 02 01 000000000000e03f 07" +
        stored(text);
    std::erase(trees, ' ');
    std::erase(version_1, ' ');
    auto hex = hex_of(recorder.last.bytes);
    REQUIRE_THAT(hex, contains(trees));

    hex.replace(hex.find(trees), trees.size(), version_1);
    const auto replica = recorder.replica();
    REQUIRE(replica->store.replay(from_hex(hex)));
    CHECK(replica->hash() == recorder.live.hash());
}

/// Two entities, each with something of every kind, and a handle to the first.
model::Request rich_setup() {
    using model::bytes_of;
    using model::uniform;
    using enum FieldType;
    const auto& samples = model::variable_samples();
    const std::vector components{model::value("Pair", {{"a", float32}, {"b", float32}}),
                                 model::value("Flag", {{"on", boolean}, {"n", uint8}}, true),
                                 model::value("Link", {{"to", handle}}),
                                 samples.at(0),
                                 samples.at(1),
                                 samples.at(6)};
    return {model::Define{components},
            model::Spawn{2,
                         {uniform(0, bytes_of(1.0F, 2.0F)), uniform(1, {1, 200}),
                          uniform(2, bytes_of(pending_entity(0))), uniform(3, model::utf8("orc")),
                          uniform(4, bytes_of(7, 8)), uniform(5, {})},
                         model::Names{"first", "second"}}};
}

TEST_CASE("the journal keeps a formula only if it reads the entity's own components") {
    using records::Kind;
    const model::Handles both{{0, 1}, {1, 1}};
    const auto list = [](std::size_t count) { return Parameters{{"l", std::vector(count, 200)}}; };
    const auto matching = [](const char* where, Parameters parameters = {}) {
        return Update{Filter{.condition = where, .parameters = std::move(parameters)}, "Pair *= 2"};
    };
    for (const auto& [update, kind] : std::vector<std::pair<Update, Kind>>{
             {{both, "Pair.a += $x", {}, false, {{"x", 0.5}}}, Kind::update},
             {{both, "Pair = normalize(Pair) * len(Orders); Flag.on = Label < 'a'"}, Kind::update},
             {{both, "Link.to = 'second'"}, Kind::update},
             {matching("starts_with(Label, 'o') and Orders contains 7"), Kind::update_matches},
             {matching("Sheet and Flag.n in $l", list(1024)), Kind::update_matches},
             {matching("Flag.n in $l", list(1025)), Kind::set},
             {matching("alive(Link.to)"), Kind::set},
             {matching("@name != ''"), Kind::set},
             {matching("not @ttl > 1"), Kind::set},
             {{both, "Link.to = @entity"}, Kind::set},
             {{both, "Pair.a = Sheet.level"}, Kind::set},
             {{both, "Pair.a = Link.to->Pair.b"}, Kind::set},
             {{both, "Link.to->Flag.n -= 1"}, Kind::set},
             {{both, "Pair.a += $l", {}, false, list(2)}, Kind::set}}) {
        Recorder recorder(rich_setup());
        INFO(update.assignments);
        REQUIRE(recorder.live.run({update}).answers.at(0).count == 2);
        records::ByteReader in(recorder.last.bytes);
        records::Origin::read(in);
        CHECK(in.get<Kind>() == kind);
        const auto replica = recorder.replica();
        REQUIRE(replica->store.replay(recorder.last.bytes));
        CHECK(replica->hash() == recorder.live.hash());
    }
}

TEST_CASE("a stored tree with any one byte changed is computed, or refused as damaged") {
    const auto update = GENERATE(
        Update{Filter{.condition = "Orders contains Flag.n - 193 and not Label in ('a', 'b') and "
                                   "(len(Orders) < 3 or starts_with(Label, 'o'))"},
               "Pair = if(Flag.on, normalize(Pair), (dot(Pair, Pair), 1)); Flag.on = Pair.a < 1"},
        Update{model::Handles{{1, 1}},
               "Pair += sqrt(Pair) * $x; Flag.n = abs(Flag.n) / 3",
               {},
               false,
               {{"x", 2}}});
    Recorder recorder(rich_setup());
    REQUIRE_FALSE(recorder.live.run({update}).error);
    auto replica = recorder.replica();
    auto record = recorder.last.bytes;
    std::size_t refusals = 0;
    for (std::size_t at = 0; at < record.size(); ++at) {
        for (const unsigned flip : {1U, 2U, 7U, 0x18U, 0xFFU}) {
            CAPTURE(at, flip);
            record[at] ^= static_cast<std::byte>(flip);
            if (const auto replayed = replica->store.replay(record)) {
                replica = recorder.replica();
            } else {
                REQUIRE(replayed.error().code == ErrorCode::damaged);
                ++refusals;
            }
            record[at] = recorder.last.bytes[at];
        }
    }
    CHECK(refusals > record.size());
    CHECK(replica->hash() == recorder.replica()->hash());
}

TEST_CASE("a stored tree that takes some other byte for a bool finds it true or false") {
    Recorder recorder(rich_setup());
    recorder.live.run({Update{Filter{}, "Pair.a = if(Flag.on and Pair, 5, 6)"}});
    auto hex = hex_of(recorder.last.bytes);
    // Its offset moves on to `Flag.n`, which is 200.
    const std::string read_of_flag = "02030100000001000000";
    hex.replace(hex.find(read_of_flag), read_of_flag.size() + 2, read_of_flag + "01");
    const auto replica = recorder.replica();
    REQUIRE(replica->store.replay(from_hex(hex)));
    CHECK(replica->hash() == recorder.live.hash());
}

TEST_CASE("a retried update gives its count again and adds no more") {
    FakeDisk disk;
    TestServer first(disk);
    first.run({define_health(), model::Spawn{2, {model::uniform(0, Bytes(8))}}, model::Spawn{1}});
    const model::Request request{
        Update{Filter{}, "Health.hp += 1"},
        Update{model::Handles{{0, 1}, {2, 1}}, "Health.max += 1", {}, true}};
    const auto original = model::decode(first.execute(model::encode(request, 2'000'000)));
    first.settle();
    const auto hash = first.hash();

    const auto copy = disk.after_kill();
    TestServer second(*copy);
    for (TestServer* server : {&first, &second}) {
        const auto again = model::decode(
            server->execute(model::encode(request, 2'000'000, SIZE_MAX, true), Sequence{}));
        CHECK(again.sequence == original.sequence);
        CHECK(again.answers.at(0).count == 2);
        CHECK(again.answers.at(1).skipped.size() == 1);
        CHECK(server->hash() == hash);
    }
}

}  // namespace ecsd::test::update_record_test
