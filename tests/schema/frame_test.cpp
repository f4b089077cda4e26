#include "wire/frame.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>
#include <vector>

#include "base/block_pool.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "schema/refusals.hpp"
#include "support/allocations.hpp"
#include "support/random.hpp"
#include "wire/frame_reader.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::frame_test {

using Bytes = std::vector<std::byte>;
using test::check_refused;

bool is_aligned(const void* address, std::size_t alignment) {
    return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

/// Frames of these sizes, end to end. Each byte depends on its place.
Bytes stream_of(const std::vector<std::size_t>& sizes) {
    Bytes stream;
    for (const auto size : sizes) {
        const auto start = stream.size();
        stream.resize(start + size);
        for (auto i = start; i < stream.size(); ++i) {
            stream[i] = std::byte(i % 251);
        }
        store(&stream[start], static_cast<std::uint32_t>(size - size_prefix_bytes));
    }
    return stream;
}

/// Feeds a stream to a reader in reads of at most `next_read()` bytes.
template <class NextRead>
void check_reading(const std::vector<std::size_t>& sizes, NextRead next_read) {
    const auto stream = stream_of(sizes);
    BlockPool memory(0);
    FrameReader reader(&memory);
    std::vector<std::size_t> seen;
    std::size_t returned = 0;
    bool sound = true;
    for (std::size_t sent = 0; sent < stream.size() && sound;) {
        const auto space = reader.space();
        const auto count = std::min({space.size(), stream.size() - sent, next_read()});
        std::copy_n(&stream[sent], count, space.data());
        reader.received(count);
        sent += count;
        while (const auto frame = reader.next(mebibyte).value()) {
            sound &= is_aligned(frame->bytes().data(), frame_alignment) &&
                     std::memcmp(frame->bytes().data(), &stream[returned], frame->size()) == 0;
            seen.push_back(frame->size());
            returned += frame->size();
        }
        sound &= count > 0 && reader.pending().size() == sent - returned;
    }
    REQUIRE(sound);
    REQUIRE(seen == sizes);
    REQUIRE(reader.capacity() <= 64 * kibibyte);
}

TEST_CASE("a short stream gives the same frames under every chunking") {
    // Bit i of `cuts` ends a read after byte i.
    for (unsigned cuts = 0; cuts < 1U << 11U; ++cuts) {
        check_reading({5, 7}, [rest = cuts | 1U << 11U]() mutable {
            const auto count = static_cast<std::size_t>(std::countr_zero(rest)) + 1;
            rest >>= count;
            return count;
        });
    }
}

TEST_CASE("frames of any size survive reads of any size") {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        std::vector<std::size_t> sizes(20);
        for (auto& size : sizes) {
            // Most are near a size that the reader's buffer has, or half of one.
            size = random.one_in(3) ? 4 + random.below(100U)
                                    : (2 * kibibyte << random.below(7U)) + random.below(9U) - 4;
        }
        const auto most = random.pick(std::array<std::size_t, 3>{300, 5000, 200'000});
        check_reading(sizes, [&] { return random.one_in(4) ? 1 : 1 + random.below(most); });
    }
}

TEST_CASE("a frame holds memory for what has arrived, and not for what it claims") {
    BlockPool memory(0);
    FrameReader reader(&memory);
    const auto stream = stream_of({3 * mebibyte + 1});
    std::optional<Frame> frame;
    for (std::size_t sent = 0; !frame;) {
        const auto space = reader.space();
        const auto count = std::min({space.size(), stream.size() - sent, sent + 4});
        std::memcpy(space.data(), &stream[sent], count);
        reader.received(count);
        sent += count;
        frame = reader.next(SIZE_MAX).value();
        REQUIRE(memory.used_bytes() <= 128 * kibibyte + 10 * sent);
    }
    CHECK(std::ranges::equal(frame->bytes(), stream));
}

TEST_CASE("an oversized frame is refused before anything is allocated for it") {
    BlockPool memory(0);
    FrameReader reader(&memory);
    const auto claimed = GENERATE(std::uint32_t{997}, UINT32_MAX);
    store(reader.space().data(), claimed);
    reader.received(size_prefix_bytes);
    const auto before = memory.used_bytes();

    check_refused(reader.next(claimed == 997 ? 1000 : SIZE_MAX), "limit_exceeded");
    CHECK(memory.used_bytes() == before);
    CHECK(reader.next_size() == std::size_t{claimed} + 4);
}

Frame reply_with_column(FrameBuilder& frame, std::size_t bytes) {
    auto& builder = frame.builder();
    builder.CreateString(std::string(bytes % 37, 'x'));
    std::byte* data = nullptr;
    const auto vector = frame.add_vector(bytes, 1, frame_alignment, data);
    std::memset(data, 7, bytes);
    const std::vector columns{wire::CreateColumn(builder, nullptr, vector)};
    const auto rows = wire::CreateRowsDirect(builder, nullptr, &columns);
    const std::vector results{
        wire::CreateResultPart(builder, 0, 0, wire::Output::Rows, rows.Union())};
    return frame.finish(wire::CreateReplyDirect(builder, 1, 0, &results));
}

TEST_CASE("a built frame and its columns are aligned whatever their sizes") {
    BlockPool memory(mebibyte);
    FrameBuilder builder(&memory);
    for (std::size_t bytes = 1; bytes < 100'000; bytes += 1 + bytes / 8) {
        CAPTURE(bytes);
        const auto frame = reply_with_column(builder, bytes);
        const auto* result = frame.verify().value()->body_as_Reply()->results()->Get(0);
        const auto data = view(result->output_as_Rows()->columns()->Get(0)->data());

        REQUIRE(is_aligned(frame.bytes().data(), frame_alignment));
        REQUIRE(is_aligned(data.data(), frame_alignment));
        REQUIRE((Bytes(data.begin(), data.end()) == Bytes(bytes, std::byte{7})));
        REQUIRE(load<std::uint32_t>(frame.bytes().data()) == frame.size() - size_prefix_bytes);
    }
    CHECK(memory.used_bytes() == 0);
}

TEST_CASE("a builder does not move while it fills what was reserved") {
    BlockPool memory(0);
    FrameBuilder builder(&memory);
    builder.reserve(100'000);
    CHECK(builder.size() == 0);

    const auto before = test::allocation_count();
    std::byte* data = nullptr;
    builder.add_vector(6000, 8, 8, data);
    builder.add_vector(50'000, 1, frame_alignment, data);
    CHECK(test::allocation_count() == before);
}

TEST_CASE("a builder that fails to grow still returns its block") {
    BlockPool memory(0);
    {
        FrameBuilder builder(&memory);
        builder.reserve(10);
        const test::FailingAllocation failing(0);
        CHECK_THROWS_AS(builder.reserve(100'000), std::bad_alloc);
    }
    CHECK(memory.used_bytes() == 0);
}

TEST_CASE("a frame that is cut short or not ours is malformed") {
    auto* memory = std::pmr::new_delete_resource();
    FrameBuilder builder(memory);
    const auto whole = reply_with_column(builder, 37);
    for (std::size_t size = 4; size < whole.size() / 2; ++size) {
        Frame cut(size, memory);
        std::copy_n(whole.bytes().data(), size, cut.bytes().data());
        store(cut.bytes().data(), static_cast<std::uint32_t>(size - size_prefix_bytes));
        check_refused(cut.verify(), "malformed");
    }
    auto foreign = reply_with_column(builder, 37);
    foreign.bytes()[8] = std::byte{'X'};
    check_refused(foreign.verify(), "lacks the identifier");
}

}  // namespace ecsd::frame_test
