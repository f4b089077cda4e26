#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/protocol_limits.hpp"
#include "journal/files/format.hpp"
#include "journal/segments/packing.hpp"
#include "records/varint.hpp"

// In a segment that the daemon writes, records that go to the disk together are a group, with one
// header and one checksum. docs/reference/formats.md gives the encoding.

namespace ecsd::journal {

/// A group takes no more records once it is this long.
inline constexpr std::size_t full_group_bytes = 64 * kibibyte;
/// The dictionary starts afresh after this many bytes of groups. No more than that has to be read
/// to reach a record, or depends on a damaged one.
inline constexpr std::uint64_t fresh_start_bytes = mebibyte;

/// A group's header whose own checksum holds.
struct GroupHeader {
    static constexpr std::size_t max_bytes = 13 + 4 * records::max_varint_bytes;

    /// Its records need none before them.
    bool is_fresh = false;
    Place start;
    /// The last record that was known to be on the disk when the group began.
    std::uint64_t synced = 0;
    std::size_t header_bytes = 0;
    std::uint64_t body_bytes = 0;
    std::uint64_t body_checksum = 0;

    static std::optional<GroupHeader> read(std::span<const std::byte> bytes, std::uint64_t salt);

    bool matches(std::span<const std::byte> body, std::uint64_t salt) const;
};

/// The most that a record can take in a segment.
constexpr std::uint64_t room_for(std::uint64_t payload_bytes) {
    return GroupHeader::max_bytes + max_packing_overhead + payload_bytes;
}

/// Writes consecutive records as groups.
class GroupWriter {
public:
    /// Adds to the group that is open at the end of `out`, or begins one. Sealing adds no bytes. It
    /// cannot throw if `out` has `room_for` the payload.
    void add(const Record& record, ByteWriter& out, std::uint64_t salt);

    /// Until this, the last group in `out` cannot be read. It does nothing if none is open.
    void seal(ByteWriter& out) noexcept;

    /// The next record begins a group, and needs none before it.
    void start_afresh() noexcept { wants_fresh_start_ = true; }

private:
    /// Offsets in the buffer.
    struct OpenGroup {
        std::size_t start;
        std::size_t size_width;
        std::size_t body;
        std::uint64_t salt;
    };

    void open(const Record& first, ByteWriter& out, std::uint64_t salt);

    Packer packer_;
    std::optional<OpenGroup> open_;
    bool wants_fresh_start_ = true;
    std::uint64_t bytes_since_fresh_start_ = 0;
};

}  // namespace ecsd::journal
