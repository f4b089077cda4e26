#include <cstdint>
#include <string>

#include "base/raw_bytes.hpp"
#include "records/bytes.hpp"
#include "records/operation_codec.hpp"
#include "records/origin.hpp"
#include "server/journal/test_server.hpp"

namespace ecsd::test::cascade_record_test {

using model::Handles;
using records::ByteWriter;

constexpr std::uint8_t cascade = 15;
constexpr std::uint8_t despawn = 12;
constexpr std::uint8_t by_request = 0;
constexpr std::uint8_t by_cascade = 2;
constexpr Entity parent{0, 1};
constexpr Entity child{1, 1};

/// Writes a record out from its documented form.
class Stored {
public:
    Stored() { records::Origin{.client = "game"}.write(record); }

    Stored& byte(std::uint8_t value) {
        record.put(value);
        return *this;
    }

    /// A kind, and a plain list of entities.
    Stored& list(std::uint8_t kind, const Handles& entities) {
        byte(kind).byte(0).record.count(entities.size());
        for (const Entity entity : entities) {
            record.put(entity);
        }
        return *this;
    }

    /// Ends it, and replays it in a world of two entities. Empty if that works.
    std::string fault() {
        StoreClient client;
        client.spawn(2);
        const auto before = client.hash();
        const auto replayed = client.store.replay(byte(0).record.bytes());
        REQUIRE((replayed || replayed.error().code == ErrorCode::damaged));
        REQUIRE((client.hash() != before) == replayed.has_value());
        return replayed ? "" : replayed.error().message;
    }

    ByteWriter record;
};

TEST_CASE("an operation of a cascade is stored behind its causes") {
    Stored written;
    records::write_operation(
        written.record, records::Despawn{{&child, 1}, world::DespawnCause::cascade, {&parent, 1}});
    Stored expected;
    expected.list(cascade, {parent}).list(despawn, {child}).byte(by_cascade);
    CHECK(as_text(written.record.bytes()) == as_text(expected.record.bytes()));
    CHECK(expected.fault().empty());
}

TEST_CASE("causes that do not fit their operation are damage") {
    const auto behind = [](const Handles& causes) {
        Stored stored;
        stored.list(cascade, causes);
        return stored;
    };
    const char* const misfit = "its despawn does not fit its causes";
    CHECK(behind({parent}).list(despawn, {child}).byte(by_request).fault() == misfit);
    CHECK(Stored().list(despawn, {child}).byte(by_cascade).fault() == misfit);
    CHECK_FALSE(behind({parent, parent}).list(despawn, {child}).byte(by_cascade).fault().empty());
    CHECK_FALSE(behind({}).list(despawn, {child}).byte(by_request).fault().empty());
    CHECK_FALSE(behind({parent}).fault().empty());
    CHECK_FALSE(behind({parent})
                    .list(cascade, {parent})
                    .list(despawn, {child})
                    .byte(by_cascade)
                    .fault()
                    .empty());
}

}  // namespace ecsd::test::cascade_record_test
