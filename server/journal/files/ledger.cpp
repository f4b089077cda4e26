#include "journal/files/ledger.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"

namespace ecsd::journal {
namespace {

void write_mark(ByteWriter& out, const MarkInfo& mark) {
    out.text(mark.label);
    out.put(mark.sequence);
    out.put(mark.time);
    out.put(std::uint8_t{mark.kept});
}

MarkInfo read_mark(ByteReader& in) {
    return {std::string(in.text()), in.get<Sequence>(), in.get<WallTime>(), in.flag()};
}

/// It comes last, and only in a cluster.
void write_term(ByteWriter& out, std::uint64_t term) {
    if (term > 0) {
        out.put(term);
    }
}

std::uint64_t read_term(ByteReader& in) {
    return in.rest().empty() ? 0 : in.get<std::uint64_t>();
}

}  // namespace

void EpochRecord::write(ByteWriter& out) const {
    out.put(epoch);
    out.put(generation_floor);
    out.put(std::uint8_t{is_relaxed});
    out.put(std::uint8_t{is_new_world});
    write_term(out, term);
}

EpochRecord EpochRecord::read(ByteReader& in) {
    return {in.get<std::uint64_t>(), in.get<std::uint32_t>(), in.flag(), in.flag(), read_term(in)};
}

void MarkRecord::write(ByteWriter& out) const {
    write_mark(out, mark);
    origin.write(out);
}

MarkRecord MarkRecord::read(ByteReader& in) {
    return {read_mark(in), records::Origin::read(in)};
}

Result<void> Ledger::note(const Record& record) {
    ByteReader in(record.payload);
    switch (record.kind) {
        case RecordKind::change:
        case RecordKind::clock:
            break;
        case RecordKind::epoch: {
            const auto start = EpochRecord::read(in);
            if (start.is_new_world) {
                epochs.clear();
            } else if (epochs.size() >= max_epochs) {
                epochs.erase(epochs.begin());
            }
            epochs.push_back({start.epoch, record.sequence, record.index});
            generation_floor = start.generation_floor;
            is_relaxed = start.is_relaxed;
            term = start.term;
            break;
        }
        case RecordKind::ceiling:
            generation_ceiling = in.get<std::uint32_t>();
            break;
        case RecordKind::mark:
            put_mark(MarkRecord::read(in).mark);
            break;
        case RecordKind::unmark:
            drop_mark(MarkRecord::read(in).mark.label);
            break;
        default:
            in.fail();
    }
    if (!in.ok()) {
        return failure(ErrorCode::damaged, "a record of kind {} cannot be read",
                       static_cast<std::uint32_t>(record.kind));
    }
    index = record.index;
    sequence = record.sequence;
    time = record.time;
    world_time = record.world_time;
    return {};
}

bool Ledger::includes(WorldPosition position) const {
    const auto epoch = std::ranges::find(epochs, position.epoch, &Epoch::id);
    return epoch != epochs.end() &&
           position.sequence <= (epoch + 1 == epochs.end() ? sequence : epoch[1].start);
}

const MarkInfo* Ledger::find_mark(std::string_view label) const {
    const auto found = std::ranges::find_if(
        marks, [&](const MarkInfo& mark) { return equal_ignoring_case(mark.label, label); });
    return found != marks.end() ? &*found : nullptr;
}

void Ledger::drop_mark(std::string_view label) {
    std::erase_if(marks,
                  [&](const MarkInfo& old) { return equal_ignoring_case(old.label, label); });
}

void Ledger::put_mark(MarkInfo mark) {
    drop_mark(mark.label);
    const auto place = std::ranges::upper_bound(marks, mark.sequence, {}, &MarkInfo::sequence);
    marks.insert(place, std::move(mark));
}

void Ledger::keep_only(std::span<const MarkInfo> kept) {
    for (auto& mark : marks) {
        mark.kept = false;
    }
    for (const auto& mark : kept) {
        put_mark(mark);
    }
}

void Ledger::drop_marks_before(Sequence oldest) {
    std::erase_if(marks,
                  [&](const MarkInfo& mark) { return !mark.kept && mark.sequence < oldest; });
}

void Ledger::write(ByteWriter& out) const {
    out.put(index);
    out.put(sequence);
    out.put(time);
    out.put(std::int64_t{world_time.count()});
    out.count(epochs.size());
    for (const Epoch& epoch : epochs) {
        out.put(epoch.id);
        out.put(epoch.start);
    }
    out.put(std::uint8_t{is_relaxed});
    out.put(generation_floor);
    out.put(generation_ceiling);
    out.count(marks.size());
    for (const auto& mark : marks) {
        write_mark(out, mark);
    }
    for (const Epoch& epoch : epochs) {
        out.put(epoch.index);
    }
    write_term(out, term);
}

Ledger Ledger::read(ByteReader& in) {
    Ledger ledger{in.get<std::uint64_t>(), in.get<Sequence>(), in.get<WallTime>(),
                  WorldTime{in.get<std::int64_t>()}};
    if (!world::is_reachable(ledger.world_time)) {
        in.fail();
    }
    for (auto count = in.count(2 * sizeof(Sequence)); count > 0; --count) {
        ledger.epochs.push_back({in.get<std::uint64_t>(), in.get<Sequence>()});
    }
    ledger.is_relaxed = in.flag();
    ledger.generation_floor = in.get<std::uint32_t>();
    ledger.generation_ceiling = in.get<std::uint32_t>();
    for (auto count = in.count(sizeof(Sequence)); count > 0; --count) {
        ledger.marks.push_back(read_mark(in));
    }
    // Format 1 ends here.
    if (!in.rest().empty()) {
        for (Epoch& epoch : ledger.epochs) {
            epoch.index = in.get<std::uint64_t>();
        }
    }
    ledger.term = read_term(in);
    return ledger;
}

Result<void> check_label(std::string_view label) {
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    const auto may_follow = [&](char c) {
        return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-' || c == '.';
    };
    if (label.empty() || label.size() > max_label_bytes || !is_letter(label.front()) ||
        !std::ranges::all_of(label, may_follow)) {
        return failure(
            ErrorCode::invalid_argument,
            "{} cannot be a label: start with a letter from A to Z, and go on with up to {} "
            "of those, digits, _, - and .",
            in_quotes(label), max_label_bytes - 1);
    }
    return {};
}

}  // namespace ecsd::journal
