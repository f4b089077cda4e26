#include "replication/messages.hpp"

#include <chrono>
#include <span>

#include "world/storage/deadlines.hpp"

namespace ecsd::replication {
namespace {

/// It becomes part of a file's name.
std::string read_label(ByteReader& in) {
    const auto label = in.text();
    if (!journal::check_label(label)) {
        in.fail();
    }
    return std::string(label);
}

}  // namespace

void Follow::write(ByteWriter& out) const {
    out.put(format_version);
    out.put(std::uint8_t{has_world});
    out.put(end);
    out.put(epoch);
    out.put(time);
    out.put(standing);
    out.count(epochs.size());
    out.raw(std::as_bytes(std::span{epochs}));
}

Follow Follow::read(ByteReader& in) {
    Follow follow{in.get<std::uint32_t>(), in.flag(),          in.get<Place>(),
                  in.get<std::uint64_t>(), in.get<WallTime>(), in.get<Standing>()};
    for (auto count = in.count(sizeof(journal::Ledger::Epoch)); count > 0; --count) {
        follow.epochs.push_back(in.get<journal::Ledger::Epoch>());
    }
    return follow;
}

void Confirm::write(ByteWriter& out) const {
    out.put(synced);
    out.put(probe);
    out.put(round);
    out.put(beats);
    out.put(std::uint8_t{is_full});
    if (has_kept_marks || wish.number > 0) {
        out.put(std::uint8_t{has_kept_marks});
    }
    if (wish.number > 0) {
        out.put(wish.number);
        out.text(wish.label);
        out.put(wish.offset);
    }
}

Confirm Confirm::read(ByteReader& in) {
    Confirm confirm{in.get<Place>(), in.get<std::uint64_t>(), in.get<std::uint64_t>(),
                    in.get<std::uint64_t>(), in.flag()};
    confirm.has_kept_marks = !in.rest().empty() && in.flag();
    if (!in.rest().empty()) {
        confirm.wish.number = in.get<std::uint64_t>();
        confirm.wish.label = read_label(in);
        confirm.wish.offset = in.get<std::uint64_t>();
    }
    return confirm;
}

void Progress::write(ByteWriter& out) const {
    out.put(index);
    out.put(position);
    out.put(std::int64_t{time.count()});
    out.put(probe);
    out.put(committed);
    out.put(round);
}

Progress Progress::read(ByteReader& in) {
    const Progress progress{
        in.get<std::uint64_t>(), in.get<WorldPosition>(), WorldTime{in.get<std::int64_t>()},
        in.get<std::uint64_t>(), in.get<Place>(),         in.get<std::uint64_t>()};
    if (!world::is_reachable(progress.time)) {
        in.fail();
    }
    return progress;
}

void Seed::write(ByteWriter& out) const {
    out.put(lineage);
    out.put(world);
    out.put(created);
    out.put(index);
    out.put(bytes);
}

Seed Seed::read(ByteReader& in) {
    return {in.get<Id>(), in.get<Id>(), in.get<WallTime>(), in.get<std::uint64_t>(),
            in.get<std::uint64_t>()};
}

void Hash::write(ByteWriter& out) const {
    out.put(index);
    out.text(hash);
}

Hash Hash::read(ByteReader& in) {
    return {in.get<std::uint64_t>(), std::string(in.text())};
}

void KeptMarks::write(ByteWriter& out) const {
    out.put(index);
    out.count(marks.size());
    for (const auto& mark : marks) {
        out.text(mark.label);
        out.put(mark.sequence);
        out.put(mark.time);
    }
}

KeptMarks KeptMarks::read(ByteReader& in) {
    KeptMarks kept{in.get<std::uint64_t>()};
    for (auto count = in.count(2 * sizeof(Sequence)); count > 0; --count) {
        kept.marks.push_back({read_label(in), in.get<Sequence>(), in.get<WallTime>(), true});
    }
    return kept;
}

void KeptPiece::write(ByteWriter& out) const {
    out.put(wish);
    out.put(file_bytes);
    out.raw(bytes);
}

KeptPiece KeptPiece::read(ByteReader& in) {
    KeptPiece piece{in.get<std::uint64_t>(), in.get<std::uint64_t>()};
    piece.bytes.assign(in.rest().begin(), in.rest().end());
    return piece;
}

void write_copy(ByteWriter& out, const Record& record, Sequence last_sampled) {
    Record copy = record;
    // No record may have the index 0, and a sample's means nothing outside its file.
    copy.index = journal::is_of_journal(record.kind) ? record.index : 1;
    copy.synced = number(last_sampled);
    journal::write_record(out, copy, 0);
}

void write_payload(ByteWriter& out, RecordKind kind, std::span<const std::byte> payload) {
    write_copy(out, {.kind = kind, .payload = payload});
}

}  // namespace ecsd::replication
