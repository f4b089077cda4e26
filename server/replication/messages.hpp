#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "base/failure.hpp"
#include "journal/files/format.hpp"
#include "journal/files/ledger.hpp"
#include "journal/segments/packing.hpp"

// What a leader and a replica say to each other, beside the journal's own records and samples. Each
// is the payload of a record. docs/reference/formats.md is the reference.

namespace ecsd::replication {

using journal::ByteReader;
using journal::ByteWriter;
using journal::Place;
using journal::Record;
using journal::RecordKind;
using journal::WorldTime;

/// Which member of a cluster follows which, and in what term.
struct Standing {
    Id member;
    Id leader;
    std::uint64_t term = 0;

    bool operator==(const Standing&) const = default;
};

/// A replica's first message: where its journal ends.
struct Follow {
    static constexpr RecordKind kind = RecordKind::follow;

    std::uint32_t format_version = journal::format_version;
    /// Unless it has, the rest is zero.
    bool has_world = false;
    Place end{};
    std::uint64_t epoch = 0;
    /// Of its last record.
    WallTime time{};
    /// Only from a member.
    Standing standing{};
    std::vector<journal::Ledger::Epoch> epochs{};

    void write(ByteWriter& out) const;
    static Follow read(ByteReader& in);
};

/// A replica asks for a piece of a kept mark's snapshot.
struct Wish {
    /// Counts the link's wishes from 1.
    std::uint64_t number = 0;
    std::string label{};
    std::uint64_t offset = 0;

    bool operator==(const Wish&) const = default;
};

/// From a replica, whenever this changes, and once a second.
struct Confirm {
    static constexpr RecordKind kind = RecordKind::confirm;

    Place synced{};
    /// A higher number than before asks to be told once it has been sent all that the leader has.
    std::uint64_t probe = 0;
    /// Only from a member: the last `Progress::round` that it has had on this link, a count that
    /// shows it to be alive, and whether its disk takes no more.
    std::uint64_t round = 0;
    std::uint64_t beats = 0;
    bool is_full = false;
    /// It has nothing of `KeptMarks` left to fetch.
    bool has_kept_marks = false;
    /// Its last.
    Wish wish{};

    bool operator==(const Confirm&) const = default;

    void write(ByteWriter& out) const;
    static Confirm read(ByteReader& in);
};

/// From a leader, after each batch, and once a second.
struct Progress {
    static constexpr RecordKind kind = RecordKind::progress;

    /// The last record that it may send.
    std::uint64_t index = 0;
    WorldPosition position{};
    WorldTime time{};
    /// All that the leader had when it got this probe came before this message.
    std::uint64_t probe = 0;
    /// Only to a member, which is also sent what is not committed.
    Place committed{};
    std::uint64_t round = 0;

    void write(ByteWriter& out) const;
    static Progress read(ByteReader& in);
};

/// All that a member is told if it has records that its leader lacks. It is to cut those that
/// follow this place, and connect again.
struct Cut {
    static constexpr RecordKind kind = RecordKind::cut;

    Place place{};

    void write(ByteWriter& out) const { out.put(place); }
    static Cut read(ByteReader& in) { return {in.get<Place>()}; }
};

/// The replica is to start afresh from a snapshot, whose pieces come next, or from an empty world.
struct Seed {
    static constexpr RecordKind kind = RecordKind::seed;

    Id lineage;
    Id world;
    WallTime created{};
    /// Both are zero for an empty world.
    std::uint64_t index = 0;
    std::uint64_t bytes = 0;

    void write(ByteWriter& out) const;
    static Seed read(ByteReader& in);
};

/// The leader is hashing its world as it is after this record, and the replica is to do the same.
struct Check {
    static constexpr RecordKind kind = RecordKind::check;

    std::uint64_t index = 0;

    void write(ByteWriter& out) const { out.put(index); }
    static Check read(ByteReader& in) { return {in.get<std::uint64_t>()}; }
};

/// What came of the leader's part of a `Check`.
struct Hash {
    static constexpr RecordKind kind = RecordKind::hash;

    std::uint64_t index = 0;
    std::string hash;

    void write(ByteWriter& out) const;
    static Hash read(ByteReader& in);
};

/// The marks of which the leader has a snapshot.
struct KeptMarks {
    static constexpr RecordKind kind = RecordKind::kept_marks;

    /// The leader's last record.
    std::uint64_t index = 0;
    std::vector<journal::MarkInfo> marks{};

    void write(ByteWriter& out) const;
    static KeptMarks read(ByteReader& in);
};

/// The answer to a `Wish`.
struct KeptPiece {
    static constexpr RecordKind kind = RecordKind::kept_piece;

    std::uint64_t wish = 0;
    std::uint64_t file_bytes = 0;
    /// Empty if the leader cannot read the file.
    std::vector<std::byte> bytes{};

    void write(ByteWriter& out) const;
    static KeptPiece read(ByteReader& in);
};

/// Adds one of the journal's records, or a sample, to a stream. With a sample, `last_sampled`
/// is zero or the moment of the one before it, so that a replica can tell if it lacks that.
void write_copy(ByteWriter& out, const Record& record, Sequence last_sampled = {});
void write_payload(ByteWriter& out, RecordKind kind, std::span<const std::byte> payload);

template <class Message>
void write_message(ByteWriter& out, const Message& message) {
    ByteWriter payload;
    message.write(payload);
    write_payload(out, Message::kind, payload.bytes());
}

/// It passes over fields that a later release has appended.
template <class Message>
Result<Message> read_message(const Record& record) {
    ByteReader in(record.payload);
    auto message = Message::read(in);
    if (record.kind != Message::kind || !in.ok()) {
        return failure(ErrorCode::malformed, "the stream has a bad message of kind {}",
                       static_cast<std::uint32_t>(record.kind));
    }
    return message;
}

}  // namespace ecsd::replication
