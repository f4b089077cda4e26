#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "client/cpp/game.hpp"
#include "client/cpp/support/fake_server.hpp"
#include "support/random.hpp"

namespace ecsd::test::malformed_values_test {

/// A reply to a `get` of two entities' values of variable size.
struct ValuesReply {
    std::vector<std::uint8_t> data = std::vector<std::uint8_t>(12);
    std::vector<std::uint32_t> offsets{0, 4, 12};
    std::vector<std::uint32_t> capacities{};
    std::vector<std::uint32_t> sizes{1, 2};
    std::vector<std::int64_t> ttls{5, -1};

    ResultTables operator()(Builder& builder) const {
        const wire::ComponentRef component{0, 1};
        const std::vector<wire::Handle> entities(2);
        const std::vector columns{wire::CreateColumnDirect(
            builder, &component, &data, nullptr, false, nullptr, &offsets, &capacities, &sizes)};
        const auto rows = wire::CreateRowsDirect(builder, &entities, &columns, 0, &ttls);
        return {wire::CreateResultPart(builder, 0, 2, wire::Output::Rows, rows.Union())};
    }
};

template <class Selector>
Result<Rows<Selector, Ttl>> get_answered_by(const ValuesReply& reply, const std::string& name) {
    static const auto components = trails_components();
    const FakeServer server([&](Peer& peer) {
        peer.welcome();
        peer.describe(*std::ranges::find(components, name, &Component::name));
        peer.reply(peer.read_number(), reply);
    });
    return server.connect().get<Selector, Ttl>(std::array<Entity, 2>{});
}

TEST_CASE("offsets and lists that do not fit their rows are an error") {
    ValuesReply reply;
    const auto get = [&] { return get_answered_by<Inventory>(reply, "game.Inventory"); };
    REQUIRE(std::get<2>(*get().value().begin()) == std::chrono::microseconds(5));

    const std::vector<std::function<void()>> faults{
        [&] { reply.offsets = {}; },         [&] { reply.offsets = {0, 12}; },
        [&] { reply.offsets = {4, 4, 12}; }, [&] { reply.offsets = {0, 16, 12}; },
        [&] { reply.offsets = {0, 4, 16}; }, [&] { reply.offsets = {0, 6, 12}; },
        [&] { reply.capacities = {1}; },     [&] { reply.sizes = {1, 2, 3}; },
        [&] { reply.ttls = {1}; },
    };
    for (std::size_t fault = 0; fault < faults.size(); ++fault) {
        CAPTURE(fault);
        reply = {};
        faults[fault]();
        CHECK(error_of(get()).code == ErrorCode::malformed);
    }
}

struct PlainQuest {};

}  // namespace ecsd::test::malformed_values_test

template <>
inline constexpr std::string_view
    ecsd::component_name<ecsd::test::malformed_values_test::PlainQuest> = "game.Quest";

namespace ecsd::test::malformed_values_test {

TEST_CASE("a damaged document is never handed out") {
    Builder builder;
    builder.Finish(game::CreateQuestDirect(builder, "Rats", 5));
    const auto size = builder.GetSize();
    const ValuesReply intact{
        .data = {builder.GetBufferPointer(), builder.GetBufferPointer() + size},
        .offsets = {0, 0, size}};
    ValuesReply wild = intact;
    wild.data[0] = 200;
    CHECK(get_answered_by<Document<PlainQuest>>(intact, "game.Quest"));
    CHECK_THAT(error_of(get_answered_by<Document<PlainQuest>>(wild, "game.Quest")).message,
               contains("cannot read as a game.Quest"));

    Random random(1);
    std::size_t refused = 0;
    for (int round = 0; round < 100; ++round) {
        ValuesReply reply = intact;
        reply.data[random.below(size)] ^= static_cast<std::uint8_t>(1U << random.below(8U));
        const auto rows = get_answered_by<Document<game::Quest>>(reply, "game.Quest");
        refused += rows ? 0 : 1;
        for (const auto [entity, quest, ttl] : rows ? *rows : Rows<Document<game::Quest>, Ttl>()) {
            REQUIRE((quest->title() == nullptr || quest->title()->str().size() < size));
        }
    }
    CHECK(refused > 0);
    CHECK(refused < 100);
}

}  // namespace ecsd::test::malformed_values_test
