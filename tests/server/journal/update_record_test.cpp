#include <fmt/format.h>
#include <fmt/ranges.h>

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

// The bytes are written out from docs/reference/formats.md. Users' journals hold them, so they
// never change.
TEST_CASE("an update is stored in the documented form") {
    const auto& samples = model::variable_samples();
    LastRecord last;
    StoreClient live;
    live.store.attach({.log = &last});
    live.run({define_health(), model::Define{{samples.at(0), samples.at(1)}},
              model::Spawn{1, {model::uniform(0, Bytes(8))}}});
    const std::string where =
        "Health.hp >= Health.max and not Label or Label != 'a' or Orders contains 7 or len(Orders) "
        "> 1";
    const std::string text = "Health.hp = min(-Health.max, 0.5)";
    live.run({Update{Filter{{0}, {2}, where}, text}});

    const auto stored = [](const std::string& label) {
        return fmt::format("{:02x}000000{:02x}", label.size(), fmt::join(label, ""));
    };
    std::string expected =
        "0b 01000000 00000000 01000000 02000000 01"  // Its kind, all_of, none_of and a condition.
        "06 04000000 05 02000000"                    // An or of four, and first an and of two.
        "02 00000000 00000000 05 05 00000000 04000000 04"
        "07 00 01000000"
        "03 01000000 01 01000000 61"
        "04 02000000 01 02000000 00000000 05 0700000000000000 0700000000000000 00"
        "01 02000000 00000000 ff 0200000000000000 ffffffff00000000 00" +
        stored(where) +
        "0100000000000000 01000000 00000000 00000000 05 02"  // One match, and one assignment.
        "04000000 00 00000000 04000000 04 02 01 000000000000e03f 07" +
        stored(text) + "00";
    std::erase(expected, ' ');
    CHECK_THAT(fmt::format("{:02x}", fmt::join(last.bytes, "")), contains(expected));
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
