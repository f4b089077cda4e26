#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "client/cpp/game.hpp"
#include "client/cpp/support/fake_server.hpp"
#include "support/random.hpp"

namespace ecsd::test::malformed_reply_test {

/// A reply to `get<Position, Name>` of two entities. It is right until a test changes it.
struct GetReply {
    std::uint64_t number = 2;
    std::uint32_t command = 0;
    std::uint64_t count = 2;
    std::size_t results = 1;
    std::size_t handles = 2;
    std::vector<wire::HandleRun> runs{};
    std::size_t columns = 1;
    std::optional<wire::ComponentRef> component = wire::ComponentRef{0, 1};
    std::size_t data_bytes = 2 * sizeof(Position);
    /// What follows the data, which a builder would otherwise put at the frame's aligned end.
    std::size_t padding_bytes = 0;
    std::vector<std::uint8_t> present{1, 1};
    std::vector<std::uint32_t> name_offsets{0, 1, 2};
    wire::Output type = wire::Output::Rows;
    bool has_output = true;

    Frame frame() const {
        FrameBuilder frame(std::pmr::new_delete_resource());
        auto& builder = frame.builder();
        builder.Pad(padding_bytes);
        const std::vector<std::uint8_t> data(data_bytes);
        const std::vector<std::uint8_t> text{'a', 'b'};
        const std::vector<wire::Handle> entities(handles);
        const std::vector column_tables(
            columns, wire::CreateColumnDirect(builder, component ? &*component : nullptr, &data,
                                              nullptr, false, &present));
        const auto rows =
            wire::CreateRowsDirect(builder, handles > 0 ? &entities : nullptr, &column_tables,
                                   wire::CreateStringsDirect(builder, &text, &name_offsets),
                                   nullptr, runs.empty() ? nullptr : &runs);
        const std::vector result_tables(
            results,
            wire::CreateResultPart(builder, command, count, type, has_output ? rows.Union() : 0));
        return frame.finish(wire::CreateReplyDirect(builder, number, 0, &result_tables));
    }
};

template <class T = Position>
Result<Rows<T, Name>> get_answered_by(const Frame& reply,
                                      const Component& component = game_components().front()) {
    const FakeServer server([&](Peer& peer) {
        peer.welcome();
        peer.describe(component);
        peer.read();
        peer.send(reply.bytes());
    });
    auto client = server.connect();
    return client.get<T, Name>(std::array<Entity, 2>{});
}

struct alignas(32) Wide {
    float value;
};

TEST_CASE("rows that are not what was asked for are an error") {
    GetReply reply;
    REQUIRE(get_answered_by(reply.frame()).value().size() == 2);

    const std::vector<std::function<void()>> faults{
        [&] { reply.number = 3; },
        [&] { reply.command = 1; },
        [&] { reply.command = 0xFFFF'FFFF; },
        [&] { reply.count = 3; },
        [&] { reply.results = 0; },
        [&] { reply.results = 2; },
        [&] { reply.handles = reply.count = 0; },
        [&] { reply.columns = 0; },
        [&] { reply.columns = 2; },
        [&] { reply.component.reset(); },
        [&] { reply.component = wire::ComponentRef{1, 1}; },
        [&] { reply.component = wire::ComponentRef{0, 2}; },
        [&] { reply.data_bytes -= 2; },
        [&] { reply.data_bytes += 1; },
        [&] { reply.present = {1}; },
        [&] { reply.present = {1, 0}; },
        [&] { reply.name_offsets = {0, 2}; },
        [&] { reply.name_offsets = {0, 9, 2}; },
        [&] { reply.type = wire::Output::NONE; },
        [&] { reply.has_output = false; },
    };
    for (std::size_t fault = 0; fault < faults.size(); ++fault) {
        CAPTURE(fault);
        reply = {};
        faults[fault]();
        CHECK(error_of(get_answered_by(reply.frame())).code == ErrorCode::malformed);
    }
}

TEST_CASE("runs of handles are expanded only if they fit their rows") {
    const auto answered = [](std::vector<wire::HandleRun> runs, std::size_t handles = 0) {
        return get_answered_by(GetReply{.handles = handles, .runs = std::move(runs)}.frame());
    };
    const auto rows = answered({{{7, 3}, 2}}).value();
    CHECK(
        std::ranges::equal(std::get<0>(rows.chunks()[0]), std::array{Entity{7, 3}, Entity{8, 3}}));

    CHECK_THAT(error_of(answered({{{7, 3}, 2}}, 2)).message, contains("beside runs"));
    CHECK_THAT(error_of(answered({{{7, 3}, 2}, {{9, 1}, 0}})).message, contains("empty"));
    CHECK_THAT(error_of(answered({{{UINT32_MAX, 3}, 2}})).message, contains("last slot"));
    CHECK_THAT(error_of(answered({{{0, 3}, UINT32_MAX}})).message, contains("far more"));
    CHECK(error_of(answered({{{7, 3}, 3}})).code == ErrorCode::malformed);
}

TEST_CASE("a column is cast only where it is aligned") {
    const auto wide = value_component(detail::name_of<Wide>(), {{"value", FieldType::float32}}, 32);
    const auto reply = GetReply{.data_bytes = 2 * sizeof(Wide)}.frame();
    CHECK(get_answered_by<Wide>(reply, wide));

    const auto shifted = GetReply{.data_bytes = 2 * sizeof(Wide), .padding_bytes = 4}.frame();
    CHECK_THAT(error_of(get_answered_by<Wide>(shifted, wide)).message, contains("alignment"));
}

TEST_CASE("a reply with damaged bytes gives an error or rows that can be read") {
    Random random(1);
    std::size_t refused = 0;
    for (int round = 0; round < 1000; ++round) {
        auto frame = GetReply{}.frame();
        const auto body = frame.bytes().subspan(size_prefix_bytes);
        body[random.below(body.size())] ^= std::byte{1} << random.below(8U);
        const auto rows = get_answered_by(frame);
        refused += rows ? 0 : 1;
        if (rows) {
            REQUIRE(rows->size() == 2);
            for (const auto [entity, position, name] : *rows) {
                position = {};
                REQUIRE(std::string(name).size() < frame.size());
            }
        }
    }
    CHECK(refused > 0);
}

TEST_CASE("a result without its output closes the client") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        peer.reply(peer.read_number(), counts({1}));
        peer.await_hang_up();
    });
    auto client = server.connect();
    SECTION("spawn") {
        CHECK(error_of(client.spawn()).code == ErrorCode::outcome_unknown);
    }
    SECTION("stats") {
        CHECK(error_of(client.stats()).code == ErrorCode::malformed);
    }
    SECTION("hash") {
        CHECK(error_of(client.hash()).code == ErrorCode::malformed);
    }
    SECTION("the description of a type") {
        CHECK(error_of(client.query<Position>()).code == ErrorCode::malformed);
    }
    CHECK_FALSE(client.is_open());
}

TEST_CASE("a backup's file name that could leave its folder is an error") {
    const char* name = GENERATE("../manifest", "/etc/passwd", "..", "");
    const FakeServer server([&](Peer& peer) {
        peer.welcome();
        peer.reply(peer.read_number(), [&](Builder& builder) -> ResultTables {
            const std::vector files{wire::CreateFileInfoDirect(builder, name, 1)};
            return {wire::CreateResultPart(builder, 0, 1, wire::Output::BackupFiles,
                                           wire::CreateBackupFilesDirect(builder, &files).Union())};
        });
    });
    CHECK(error_of(server.connect().backup({})).code == ErrorCode::malformed);
}

TEST_CASE("indexes beyond the request are an error") {
    const bool refuses = GENERATE(true, false);
    const FakeServer server([&](Peer& peer) {
        peer.welcome();
        const auto number = peer.read_number();
        if (refuses) {
            peer.refuse(number, 1, "no");
            return;
        }
        peer.reply(number, [](Builder& builder) -> ResultTables {
            const std::vector<wire::Skip> skips{{{}, 1, wire::ErrorCode::NullHandle}};
            return {wire::CreateResultPart(builder, 0, 0, wire::Output::Skipped,
                                           wire::CreateSkippedDirect(builder, &skips).Union())};
        });
    });
    CHECK(error_of(server.connect().despawn(Entity{}, IfUnable::skip)).code ==
          ErrorCode::outcome_unknown);
}

TEST_CASE("a small frame cannot make the client copy a vast amount") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        peer.send_message([](Builder& builder) {
            const auto text = builder.CreateString(std::string(100'000, 'x'));
            const std::vector lines(1000, wire::CreateLogLine(builder, 1, 0, {}, text, text));
            return wire::CreateLogLinesDirect(builder, 0, &lines);
        });
    });
    CHECK_THAT(error_of(server.connect().next_log_lines(std::chrono::hours(1))).message,
               contains("far more than it holds"));
}

TEST_CASE("results for a request that is still being sent are an error") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        peer.describe(game_components().front());
        peer.reply(peer.read_number(), counts({1}));
        peer.await_hang_up();
    });
    auto client = server.connect();
    auto batch = client.batch();
    batch.count();
    (void)batch.stage();
    // Waits until the reply has been read, if staging did not find it there already.
    CHECK_FALSE(client.next_log_lines(std::chrono::hours(1)));
    CHECK(error_of(batch.execute()).code == ErrorCode::malformed);
}

}  // namespace ecsd::test::malformed_reply_test
