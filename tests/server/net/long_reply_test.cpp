#include <algorithm>

#include "server/net/link.hpp"

namespace ecsd::test::long_reply_test {

constexpr std::uint32_t entities = 150'000;

/// A reader whose query has been run, but of whose reply only the start has been written.
struct SlowReader {
    SlowReader() {
        writer.greet();
        reader.greet();
        counter = ask(writer, define_counter()).defined;
        spawned = ask(writer, counter.spawn(entities, 7));
        reader.send(request_frame(1, {counter.query()}));
        std::size_t written = 0;
        reader.session.outbox().peek(100, [&](auto bytes) { written += bytes.size(); });
        REQUIRE(written < entities * sizeof(std::uint64_t));
    }

    static Message ask(Link& link, const Command& command) {
        link.run();
        link.send(request_frame(1, {command}));
        return link.receive();
    }

    void check_reply() {
        const auto reply = reader.receive();
        CHECK(reply.sequence == spawned.sequence);
        CHECK(reply.counts == std::vector<std::uint64_t>{entities});
        CHECK((reply.handles == spawned.handles));
        CHECK(std::ranges::count(reply.values, 7U) == entities);
    }

    ServiceFixture fixture;
    Link writer{fixture};
    Link reader{fixture};
    Counter counter;
    Message spawned;
};

TEST_CASE_METHOD(SlowReader, "a long reply shows its moment whatever happens while it is read") {
    CHECK(fixture.buffers.used_bytes() > 2 * sizeof(std::uint64_t) * entities);
    SECTION("nothing") {}
    SECTION("a write") {
        CHECK(ask(writer, counter.set_all(8)).code.empty());
    }
    SECTION("a despawn") {
        CHECK(ask(writer, despawn(spawned.handles[entities - 9])).code.empty());
    }
    SECTION("another long reply, and then a write") {
        Link other(fixture);
        other.greet();
        other.send(request_frame(1, {counter.query()}));
        CHECK(ask(writer, counter.set_all(8)).code.empty());
        CHECK(std::ranges::count(other.receive().values, 7U) == entities);
    }
    SECTION("compaction") {
        while (fixture.store.compact({.least_spare_bytes = 0, .least_spare_percent = 0})) {
        }
    }
    SECTION("the world is replaced") {
        fixture.store.reset();
    }
    check_reply();
    CHECK(reader.session.outbox().empty());
    CHECK(fixture.buffers.used_bytes() < mebibyte);
}

TEST_CASE_METHOD(SlowReader, "the reason for an end follows the whole of a long reply") {
    reader.session.end({ErrorCode::shutting_down, "bye"});
    check_reply();
    CHECK(reader.receive().code == "ShuttingDown");
}

TEST_CASE("a reply that would be too long is refused before any of it is sent") {
    ServiceFixture fixture({.reply_bytes = 2 * mebibyte});
    Link link(fixture);
    link.greet();
    const auto counter = SlowReader::ask(link, define_counter()).defined;
    CHECK(SlowReader::ask(link, counter.spawn(entities)).code.empty());

    const auto reply = SlowReader::ask(link, counter.query());
    CHECK_THAT(reply.error, contains("--max-reply-bytes"));
    CHECK(reply.values.empty());
}

}  // namespace ecsd::test::long_reply_test
