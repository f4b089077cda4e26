#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/support/fake_server.hpp"
#include "client/cpp/support/game_world.hpp"
#include "support/random.hpp"

namespace ecsd::test::malformed_groups_test {

/// Two groups, with a text and an enum each. It is right until a test changes it.
struct Part {
    std::uint64_t count = 2;
    std::size_t enum_columns = 1;
    std::string name = "side";
    wire::FieldType type = static_cast<wire::FieldType>(FieldType::uint16);
    std::vector<std::uint8_t> data{1, 0, 0, 0};
    std::vector<std::uint8_t> present{1, 0};
    std::vector<std::uint32_t> offsets{0, 1, 2};
    wire::Output output = wire::Output::Groups;

    flatbuffers::Offset<wire::ResultPart> write(Builder& builder) const {
        const std::vector values{wire::CreateEnumValueDirect(builder, "Left", 1)};
        const auto enumeration = wire::CreateEnumTypeDirect(builder, "Side", type, false, &values);
        std::vector columns(enum_columns,
                            wire::CreateGroupColumnDirect(builder, name.c_str(), type, false,
                                                          enumeration, &data, nullptr, &present));
        const std::vector<std::uint8_t> text{'a', 'b'};
        columns.push_back(
            wire::CreateGroupColumnDirect(builder, "label", type, true, 0, &text, &offsets));
        return wire::CreateResultPart(builder, 0, count, output,
                                      wire::CreateGroupsDirect(builder, &columns).Union());
    }
};

Frame reply_of(const std::vector<Part>& parts) {
    FrameBuilder frame(std::pmr::new_delete_resource());
    ResultTables results;
    for (const Part& part : parts) {
        results.push_back(part.write(frame.builder()));
    }
    return frame.finish(wire::CreateReplyDirect(frame.builder(), 1, 0, &results));
}

template <class Ask>
auto answered_by(const Frame& reply, const Ask& ask) {
    const FakeServer server([&](Peer& peer) {
        peer.welcome("queries");
        peer.read();
        peer.send(reply.bytes());
    });
    auto client = server.connect();
    return ask(client);
}

Result<Groups> groups_from(const Frame& reply) {
    return answered_by(reply, [](Client& client) { return client.aggregate({}, {"count()"}); });
}

TEST_CASE("groups whose columns do not fit are an error") {
    Part part;
    REQUIRE(groups_from(reply_of({part, part})).value()["label"].at<std::string>(3) == "b");

    const auto type = [](auto number) { return static_cast<wire::FieldType>(number); };
    const std::vector<std::function<void()>> faults{
        [&] { part.count = 3; },
        [&] { part.count = std::uint64_t{1} << 63U | 2U; },
        [&] { part.enum_columns = 200; },
        [&] { part.type = type(FieldType::structure); },
        [&] { part.type = type(99); },
        [&] { part.data.push_back(0); },
        [&] { part.present = {1}; },
        [&] { part.offsets = {}; },
        [&] { part.offsets = {0, 2}; },
        [&] { part.offsets = {1, 1, 2}; },
        [&] { part.offsets = {0, 9, 2}; },
        [&] { part.offsets = {0, 1, 3}; },
        [&] { part.output = wire::Output::NONE; },
    };
    for (std::size_t fault = 0; fault < faults.size(); ++fault) {
        CAPTURE(fault);
        part = {};
        faults[fault]();
        CHECK(error_of(groups_from(reply_of({part}))).code == ErrorCode::malformed);
        CHECK(error_of(groups_from(reply_of({{}, part}))).code == ErrorCode::malformed);
    }
    for (const Part& other :
         {Part{.enum_columns = 0}, Part{.name = "other"}, Part{.type = type(FieldType::int16)}}) {
        CHECK(error_of(groups_from(reply_of({{}, other}))).code == ErrorCode::malformed);
    }
    const auto explain = [](Client& client) { return client.explain_aggregate({}, {"count()"}); };
    CHECK(error_of(answered_by(reply_of({Part{}}), explain)).code == ErrorCode::malformed);
}

TEST_CASE("groups with damaged bytes give an error or values that can be read") {
    Random random(1);
    std::size_t refused = 0;
    for (int round = 0; round < 500; ++round) {
        auto frame = reply_of({Part{}, Part{}});
        const auto body = frame.bytes().subspan(size_prefix_bytes);
        body[random.below(body.size())] ^= std::byte{1} << random.below(8U);
        const auto groups = groups_from(frame);
        if (!groups) {
            ++refused;
            continue;
        }
        for (const GroupColumn& column : groups->columns) {
            for (std::size_t i = 0; i < groups->size(); ++i) {
                REQUIRE_NOTHROW(column.is_text
                                    ? column.at<std::optional<std::string>>(i).has_value()
                                    : column.at<std::optional<int>>(i).has_value());
            }
        }
    }
    CHECK(refused > 0);
}

}  // namespace ecsd::test::malformed_groups_test
