#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/protocol_limits.hpp"
#include "journal/files/format.hpp"
#include "records/outline.hpp"

// Makes records small by what the ones before them held. A dictionary keeps pieces of earlier
// changes, such as a client's name or an update's text, and a later change stores only the bytes in
// which it differs from those. docs/reference/formats.md gives the encoding.

namespace ecsd::journal {

inline constexpr std::size_t max_dictionary_entries = 4096;
inline constexpr std::size_t max_dictionary_bytes = 256 * kibibyte;
/// A larger payload is stored as it is, so a few stored bytes cannot stand for more than this.
inline constexpr std::size_t max_pieced_bytes = mebibyte;
/// A packed record is never longer than its payload by more than this.
inline constexpr std::size_t max_packing_overhead = 64;

/// A place between two records, by the one before it.
struct Place {
    std::uint64_t index = 0;
    Sequence sequence{};

    static Place after(const Record& record) { return {record.index, record.sequence}; }
    static Place before(const Record& record) {
        const bool is_change = record.kind == RecordKind::change;
        return {record.index - 1, Sequence{number(record.sequence) - (is_change ? 1 : 0)}};
    }

    bool operator==(const Place&) const = default;
};

/// It takes all of its memory at the start.
class Packer {
public:
    Packer();

    /// Later records will not depend on earlier ones.
    void reset() noexcept;
    /// The dictionary has had to turn a piece away.
    bool is_full() const noexcept { return is_full_; }

    /// Leaves out the record's index, sequence number and `synced`. It cannot throw if `out` has
    /// room for the payload and `max_packing_overhead`.
    void pack(const Record& record, ByteWriter& out);

private:
    struct Entry {
        std::uint64_t key;
        std::span<std::byte> bytes;
    };

    std::byte* pack_pieces(std::span<const std::byte> payload, std::byte* out);
    std::byte* pack_piece(const records::Piece& piece, std::byte* out);
    /// The slot of that key's entry, or the free one that it would take.
    std::uint16_t& slot_for(std::uint64_t key);
    /// Null if that would take more than `most_bytes`.
    std::byte* refer_to(std::uint16_t slot, std::span<const std::byte> bytes,
                        std::size_t most_bytes, std::byte* out);
    void keep(std::uint64_t key, std::span<const std::byte> bytes);

    std::vector<Entry> entries_;
    /// By key, with linear probing: an entry's number plus one, or zero.
    std::vector<std::uint16_t> slots_;
    ByteWriter kept_;
    bool is_full_ = false;
    std::uint64_t time_ = 0;
    std::uint64_t world_time_ = 0;
};

class Unpacker {
public:
    /// As the packer was reset here.
    void reset() noexcept;
    /// Some records have been lost. Until the next `reset`, records come without their times, and
    /// changes that need the dictionary come without their payloads.
    void lose_track() noexcept { is_on_track_ = false; }

    /// Reads the record that follows `place`. Its payload views `in` or lasts until the next call.
    /// If the bytes make no sense, it fails `in`, and the record's kind is `unreadable`.
    Record unpack(ByteReader& in, Place place);

private:
    struct Entry {
        std::size_t offset;
        std::size_t size;
    };

    bool unpack_pieces(std::span<const std::byte> pieces);
    std::span<const std::byte> unpack_piece(std::uint64_t tag, ByteReader& in);
    /// False if the dictionary has no room.
    bool keep(std::span<const std::byte> bytes);

    std::vector<Entry> entries_;
    std::vector<std::byte> kept_;
    ByteWriter payload_;
    bool is_on_track_ = false;
    std::uint64_t time_ = 0;
    std::uint64_t world_time_ = 0;
};

}  // namespace ecsd::journal
