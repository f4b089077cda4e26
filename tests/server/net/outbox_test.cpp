#include "net/outbox.hpp"

#include <string>

#include "base/block_pool.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test {

TEST_CASE("an outbox gives its bytes in order however they are consumed") {
    Random random(1);
    BlockPool memory(0);
    const commands::Durability in_memory;
    net::Outbox outbox(in_memory);
    std::string unsent;
    for (int step = 0; step < 1000 || !unsent.empty(); ++step) {
        if (step < 1000 && random.one_in(2)) {
            Frame frame(1 + random.below(40U), &memory);
            for (std::byte& byte : frame.bytes()) {
                byte = static_cast<std::byte>(random.bits());
                unsent += static_cast<char>(byte);
            }
            outbox.push(std::move(frame));
        } else {
            std::string front;
            std::size_t pieces = 0;
            outbox.peek(3, [&](std::span<const std::byte> bytes) {
                front.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
                ++pieces;
            });
            REQUIRE(pieces <= 3);
            REQUIRE(front.empty() == unsent.empty());
            REQUIRE(unsent.starts_with(front));
            const auto count = random.below(front.size() + 1);
            outbox.consume(count);
            unsent.erase(0, count);
        }
        REQUIRE(outbox.empty() == unsent.empty());
        REQUIRE(outbox.memory_bytes() == memory.used_bytes());
    }
}

TEST_CASE("an outbox is full by the memory that it holds and not by its bytes") {
    BlockPool memory(0);
    const commands::Durability in_memory;
    net::Outbox outbox(in_memory);
    while (memory.used_bytes() < net::Outbox::high_water_bytes) {
        REQUIRE(!outbox.is_full());
        outbox.push(Frame(2, &memory));
    }
    outbox.consume(1);
    CHECK(outbox.is_full());
    outbox.consume(1);
    CHECK(!outbox.is_full());
}

}  // namespace ecsd::test
