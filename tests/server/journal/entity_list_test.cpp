#include "records/entity_list.hpp"

#include <array>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::entity_list_test {

using records::ByteReader;
using records::ByteWriter;

TEST_CASE("entity lists read back as written and never outgrow the plain form") {
    Random random(7);
    for (int round = 0; round < 300; ++round) {
        std::vector<Entity> entities;
        for (int runs = random.below(6); runs > 0; --runs) {
            Entity next{random.pick(std::array{0U, 9U, 65'530U, UINT32_MAX - 3}), random.below(3U)};
            for (int left = random.one_in(2) ? 1 : random.below(20); left > 0; --left) {
                entities.push_back({next.slot++, next.generation});
            }
        }
        ByteWriter out;
        records::write_entities(out, entities);
        REQUIRE(out.size() <= 5 + entities.size() * sizeof(Entity));
        ByteReader in(out.bytes());
        std::vector<Entity> read{{1, 1}};
        records::read_entities(in, read);
        REQUIRE((in.ok() && in.rest().empty()));
        REQUIRE(read == entities);

        ByteReader cut(out.bytes().first(random.below(out.size())));
        records::read_entities(cut, read);
        REQUIRE_FALSE(cut.ok());
    }
}

TEST_CASE("a long run of entities is small and a corrupt one cannot ask for gigabytes") {
    std::vector<Entity> entities;
    for (std::uint32_t slot = 5; slot < 140'000; ++slot) {
        entities.push_back({slot, 3});
    }
    ByteWriter out;
    records::write_entities(out, entities);
    CHECK(out.size() < 50);
    ByteReader in(out.bytes());
    std::vector<Entity> read;
    records::read_entities(in, read);
    CHECK((read == entities));

    std::vector bytes(out.bytes().begin(), out.bytes().end());
    bytes.back() = std::byte{1};
    ByteReader corrupt(bytes);
    records::read_entities(corrupt, read);
    CHECK_FALSE(corrupt.ok());
}

}  // namespace ecsd::test::entity_list_test
