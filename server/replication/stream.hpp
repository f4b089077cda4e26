#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>

#include <ecsd/result.hpp>

#include "replication/messages.hpp"
#include "wire/frame.hpp"

// Each direction of a link is a stream of records. Frames cut it anywhere, so a record may have any
// size.

namespace ecsd::replication {

Frame stream_frame(std::span<const std::byte> bytes, std::pmr::memory_resource* memory);

/// Puts a stream's records together again, and checks them. Its memory grows only with what has
/// arrived.
class StreamReader {
public:
    explicit StreamReader(std::uint64_t max_payload_bytes)
        : max_payload_bytes_(max_payload_bytes) {}

    /// For when `peek` has given null.
    void add(const wire::Replication& piece);

    /// The next record, if all of it is there. It lasts until `pop`. An error ends the stream.
    Result<const Record*> peek();
    void pop() noexcept;

private:
    std::uint64_t max_payload_bytes_;
    ByteWriter bytes_;
    std::size_t start_ = 0;
    std::optional<Record> next_;
};

}  // namespace ecsd::replication
