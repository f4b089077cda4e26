#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "records/bytes.hpp"
#include "records/operation_codec.hpp"
#include "records/origin.hpp"
#include "server/journal/test_server.hpp"

namespace ecsd::test::despawn_record_test {

using records::ByteWriter;
using world::DespawnCause;

/// Starts a change as the server starts that of an expiry, if `client` is its name.
ByteWriter change_by(std::string_view client) {
    ByteWriter record;
    records::Origin{.client = client, .note = "expired"}.write(record);
    return record;
}

/// Written out from the documented form: the kind, a plain list of 0v1, `cause` and the list's end.
ByteWriter stored_despawn(std::string_view client, std::uint8_t kind,
                          const std::vector<std::uint8_t>& cause) {
    auto record = change_by(client);
    record.put(kind);
    record.put(std::uint8_t{0});
    record.count(1);
    record.put(Entity{0, 1});
    record.raw(std::as_bytes(std::span{cause}));
    record.put(std::uint8_t{0});
    return record;
}

/// What a client is told of 0v1 once the record has been replayed, or why the record was refused.
std::string told_after(const ByteWriter& record) {
    StoreClient client;
    const auto entities = client.spawn();
    const auto replayed = client.store.replay(record.bytes());
    return replayed ? client.despawn(entities).value().message : replayed.error().message;
}

TEST_CASE("a despawn is stored with its cause") {
    const Entity entity{0, 1};
    const auto cause = GENERATE(DespawnCause::request, DespawnCause::expiry);
    auto record = change_by("game");
    records::write_operation(record, records::Despawn{{&entity, 1}, cause});
    records::write_end_of_operations(record);
    const std::uint8_t stored = cause == DespawnCause::expiry ? 1 : 0;
    const auto expected = stored_despawn("game", 12, {stored});
    CHECK(as_text(record.bytes()) == as_text(expected.bytes()));
}

TEST_CASE("only its cause makes a despawn an expiry") {
    CHECK_THAT(told_after(stored_despawn(server_name, 12, {0})),
               contains("despawned by \"ecsd\" at sequence 2"));
    CHECK_THAT(told_after(stored_despawn("game", 12, {1})), contains("expired at sequence 2"));
    CHECK(told_after(stored_despawn("game", 12, {200})) == "its despawn has the unknown cause 200");
}

TEST_CASE("a despawn of format version 1 is an expiry if the server made it") {
    CHECK_THAT(told_after(stored_despawn(server_name, 5, {})), contains("expired at sequence 2"));
    CHECK_THAT(told_after(stored_despawn("game", 5, {})),
               contains("despawned by \"game\" at sequence 2"));
}

}  // namespace ecsd::test::despawn_record_test
