#include "journal/segments/packing.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <functional>
#include <optional>
#include <utility>

#include <xxhash.h>

#include "base/raw_bytes.hpp"
#include "records/varint.hpp"

namespace ecsd::journal {
namespace {

using records::Piece;
using records::store_varint;

/// In a record's first byte, beside its kind.
constexpr unsigned in_pieces_bit = 0x80;

/// The low bits of a piece's tag. The others are a size for the first two, and else an entry.
enum class PieceForm : std::uint8_t { literal = 0, new_entry = 1, same = 2, patch = 3 };
constexpr unsigned piece_form_bits = 2;

/// In the place of an empty literal: the rest of the payload also becomes an entry.
constexpr std::uint64_t keep_rest_tag = 0;

/// Most small requests differ from an earlier one of the same size in a few numbers. So all that
/// follows the origin, its body, is tried as one piece, which is much quicker than outlining it.
constexpr std::size_t least_whole_body_bytes = 32;
constexpr std::size_t most_whole_body_bytes = kibibyte;

constexpr std::size_t most_patch_bytes_for_body(std::size_t size) {
    return 24 + size / 8;
}

/// Once the tags have made a record this much longer, the rest of it is one literal.
constexpr std::size_t most_tag_overhead = 16;

constexpr std::size_t word_bytes = 8;

/// Large values seldom repeat, and would push out what does.
std::size_t most_kept_bytes(Piece::Role role) {
    switch (role) {
        case Piece::Role::sender:
        case Piece::Role::formula:
            return max_dictionary_bytes / 4;
        case Piece::Role::unknown:
            return 0;
        default:
            return 256;
    }
}

std::byte* store_tag(std::byte* out, PieceForm form, std::size_t number) {
    return store_varint(out, (number << piece_form_bits) | static_cast<unsigned>(form));
}

std::byte* store_literal(std::byte* out, PieceForm form, std::span<const std::byte> bytes) {
    out = store_tag(out, form, bytes.size());
    std::memcpy(out, bytes.data(), bytes.size());
    return out + bytes.size();
}

/// A patch starts with a bit for each word.
std::size_t word_mask_bytes(std::size_t size) {
    return (size + 8 * word_bytes - 1) / (8 * word_bytes);
}

/// The bits in which a last word that is short differs.
std::uint64_t tail_difference(const std::byte* old, std::span<const std::byte> now,
                              std::size_t at) {
    std::uint64_t bits = 0;
    for (auto i = now.size(); i-- > at;) {
        bits = (bits << 8U) | static_cast<std::uint64_t>(old[i] ^ now[i]);
    }
    return bits;
}

/// Null if it passes `most_bytes`, which it may do by a word.
std::byte* store_patch(std::byte* out, const std::byte* old, std::span<const std::byte> now,
                       std::size_t most_bytes) {
    std::byte* const words = out;
    out = std::fill_n(out, word_mask_bytes(now.size()), std::byte{});
    const auto add_word = [&](std::size_t at, std::uint64_t bits) {
        words[at / word_bytes / 8] |= std::byte{1} << (at / word_bytes % 8);
        std::byte* const mask = out++;
        for (*mask = {}; bits != 0;) {
            const auto i = static_cast<unsigned>(std::countr_zero(bits)) / 8;
            bits &= ~(std::uint64_t{0xFF} << (8 * i));
            *mask |= std::byte{1} << i;
            // A counter then always stores the same byte, which compresses to nothing.
            *out++ = static_cast<std::byte>(static_cast<unsigned>(now[at + i]) -
                                            static_cast<unsigned>(old[at + i]));
        }
        return std::cmp_less_equal(out - words, most_bytes);
    };
    std::size_t at = 0;
    for (; at + word_bytes <= now.size(); at += word_bytes) {
        const auto bits = load<std::uint64_t>(old + at) ^ load<std::uint64_t>(&now[at]);
        if (bits != 0 && !add_word(at, bits)) {
            return nullptr;
        }
    }
    const auto bits = tail_difference(old, now, at);
    return bits == 0 || add_word(at, bits) ? out : nullptr;
}

/// The size is part of a key, so the entry of that key can always be patched.
std::uint64_t key_of(const Piece& piece) {
    const auto family = piece.family;
    const std::uint64_t hash = family.empty() ? 0 : XXH3_64bits(family.data(), family.size());
    return (hash << 32U) | (piece.bytes.size() << 8U) | static_cast<unsigned>(piece.role);
}

void apply_patch(ByteReader& in, std::span<std::byte> bytes) {
    const auto for_each_bit = [](unsigned bits, const auto& visit) {
        for (; bits != 0; bits &= bits - 1) {
            visit(static_cast<std::size_t>(std::countr_zero(bits)));
        }
    };
    const auto words = in.raw(word_mask_bytes(bytes.size()));
    for (std::size_t i = 0; i < words.size(); ++i) {
        for_each_bit(static_cast<unsigned>(words[i]), [&](std::size_t word) {
            for_each_bit(in.get<std::uint8_t>(), [&](std::size_t byte) {
                if (const auto at = (8 * i + word) * word_bytes + byte; at < bytes.size()) {
                    bytes[at] = static_cast<std::byte>(static_cast<unsigned>(bytes[at]) +
                                                       in.get<std::uint8_t>());
                } else {
                    in.fail();
                }
            });
        });
    }
}

}  // namespace

Packer::Packer() : slots_(2 * max_dictionary_entries) {
    entries_.reserve(max_dictionary_entries);
    kept_.reserve_more(max_dictionary_bytes);
}

void Packer::reset() noexcept {
    if (!entries_.empty()) {
        std::memset(slots_.data(), 0, slots_.size() * sizeof slots_[0]);
    }
    entries_.clear();
    kept_.truncate(0);
    is_full_ = false;
    time_ = world_time_ = 0;
}

void Packer::pack(const Record& record, ByteWriter& out) {
    const auto payload = record.payload;
    const bool is_in_pieces =
        record.kind == RecordKind::change && payload.size() <= max_pieced_bytes;
    const auto time = static_cast<std::uint64_t>(record.time.time_since_epoch().count());
    const auto world_time = static_cast<std::uint64_t>(record.world_time.count());
    const auto step = time - std::exchange(time_, time);
    const auto world_step = world_time - std::exchange(world_time_, world_time);

    std::byte* end = out.extend(payload.size() + max_packing_overhead);
    *end++ = static_cast<std::byte>(static_cast<unsigned>(record.kind) |
                                    (is_in_pieces ? in_pieces_bit : 0U));
    end = store_varint(end, records::zigzag(step));
    end = store_varint(end, records::zigzag(world_step - step));
    if (is_in_pieces) {
        // Their size comes first, and nearly always takes one byte.
        const auto size = static_cast<std::size_t>(pack_pieces(payload, end + 1) - (end + 1));
        if (const auto width = records::varint_bytes(size); width > 1) {
            std::memmove(end + width, end + 1, size);
        }
        end = store_varint(end, size) + size;
    } else {
        end = std::ranges::copy(payload, store_varint(end, payload.size())).out;
    }
    out.truncate(static_cast<std::size_t>(end - out.bytes().data()));
}

std::byte* Packer::pack_pieces(std::span<const std::byte> payload, std::byte* out) {
    auto rest = payload;
    const std::byte* limit = out + most_tag_overhead;
    std::optional<Piece> body_to_keep;

    const auto try_whole_body = [&] {
        const Piece body{Piece::Role::unknown, rest};
        const auto size = body.bytes.size();
        if (size < least_whole_body_bytes || size > most_whole_body_bytes) {
            return;
        }
        if (const auto slot = slot_for(key_of(body)); slot != 0) {
            if (auto* end = refer_to(slot, body.bytes, most_patch_bytes_for_body(size), out)) {
                out = end;
                rest = {};
            }
        } else if (entries_.size() < max_dictionary_entries / 2 &&
                   kept_.size() < max_dictionary_bytes / 2) {
            out = store_varint(out, keep_rest_tag);
            body_to_keep = body;
        }
    };
    const auto visit = [&](const Piece& piece) {
        out = pack_piece(piece, out);
        rest = rest.subspan(piece.bytes.size());
        limit += piece.bytes.size();
        if (piece.role == Piece::Role::note) {
            try_whole_body();
        }
        return !rest.empty() && out <= limit;
    };
    // A function that holds only a reference never allocates.
    records::outline(payload, std::cref(visit));
    if (body_to_keep) {
        keep(key_of(*body_to_keep), body_to_keep->bytes);
    }
    return rest.empty() ? out : store_literal(out, PieceForm::literal, rest);
}

std::byte* Packer::pack_piece(const Piece& piece, std::byte* out) {
    const auto bytes = piece.bytes;
    if (bytes.size() > most_kept_bytes(piece.role)) {
        return store_literal(out, PieceForm::literal, bytes);
    }
    const auto key = key_of(piece);
    if (const auto slot = slot_for(key); slot != 0) {
        auto* const end = refer_to(slot, bytes, bytes.size() * 3 / 4, out);
        return end != nullptr ? end : store_literal(out, PieceForm::literal, bytes);
    }
    if (entries_.size() == max_dictionary_entries ||
        kept_.size() + bytes.size() > max_dictionary_bytes) {
        is_full_ = true;
        return store_literal(out, PieceForm::literal, bytes);
    }
    keep(key, bytes);
    return store_literal(out, PieceForm::new_entry, bytes);
}

std::uint16_t& Packer::slot_for(std::uint64_t key) {
    for (auto place = (key * 0x9E37'79B9'7F4A'7C15) >> 48U;; ++place) {
        auto& slot = slots_[place % (2 * max_dictionary_entries)];
        if (slot == 0 || entries_[slot - 1U].key == key) {
            return slot;
        }
    }
}

std::byte* Packer::refer_to(std::uint16_t slot, std::span<const std::byte> bytes,
                            std::size_t most_bytes, std::byte* out) {
    const std::size_t number = slot - 1U;
    std::byte* const old = entries_[number].bytes.data();
    if (std::memcmp(old, bytes.data(), bytes.size()) == 0) {
        return store_tag(out, PieceForm::same, number);
    }
    auto* const end = store_patch(store_tag(out, PieceForm::patch, number), old, bytes, most_bytes);
    if (end != nullptr) {
        std::memcpy(old, bytes.data(), bytes.size());
    }
    return end;
}

void Packer::keep(std::uint64_t key, std::span<const std::byte> bytes) {
    auto& slot = slot_for(key);
    entries_.push_back({key, {kept_.extend(bytes.size()), bytes.size()}});
    std::memcpy(entries_.back().bytes.data(), bytes.data(), bytes.size());
    slot = static_cast<std::uint16_t>(entries_.size());
}

void Unpacker::reset() noexcept {
    entries_.clear();
    kept_.clear();
    is_on_track_ = true;
    time_ = world_time_ = 0;
}

Record Unpacker::unpack(ByteReader& in, Place place) {
    const unsigned first = in.get<std::uint8_t>();
    const auto step = records::unzigzag(in.varint());
    time_ += step;
    world_time_ += step + records::unzigzag(in.varint());
    Record record{.kind = RecordKind{first & ~in_pieces_bit},
                  .index = place.index + 1,
                  .sequence = place.sequence,
                  .payload = in.raw(in.varint())};
    if (is_on_track_) {
        record.time = WallTime{std::chrono::microseconds{static_cast<std::int64_t>(time_)}};
        record.world_time = WorldTime{static_cast<std::int64_t>(world_time_)};
    }
    if ((first & in_pieces_bit) != 0) {
        payload_.clear();
        if (is_on_track_ && !unpack_pieces(record.payload)) {
            in.fail();
        }
        record.payload = payload_.bytes();
    }
    if (!in.ok() || !world::is_reachable(record.world_time)) {
        in.fail();
        lose_track();
        return {.kind = RecordKind::unreadable, .index = record.index, .sequence = place.sequence};
    }
    if (record.kind == RecordKind::change) {
        record.sequence = Sequence{number(place.sequence) + 1};
    }
    return record;
}

bool Unpacker::unpack_pieces(std::span<const std::byte> pieces) {
    ByteReader in(pieces);
    std::optional<std::size_t> kept_from;
    while (!in.rest().empty()) {
        const auto tag = in.varint();
        if (tag == keep_rest_tag) {
            kept_from = payload_.size();
        }
        const auto piece = unpack_piece(tag, in);
        if (payload_.size() + piece.size() > max_pieced_bytes) {
            return false;
        }
        payload_.raw(piece);
    }
    return in.ok() && (!kept_from || keep(payload_.bytes().subspan(*kept_from)));
}

bool Unpacker::keep(std::span<const std::byte> bytes) {
    if (entries_.size() == max_dictionary_entries ||
        kept_.size() + bytes.size() > max_dictionary_bytes) {
        return false;
    }
    entries_.push_back({kept_.size(), bytes.size()});
    kept_.insert(kept_.end(), bytes.begin(), bytes.end());
    return true;
}

std::span<const std::byte> Unpacker::unpack_piece(std::uint64_t tag, ByteReader& in) {
    const auto form = static_cast<PieceForm>(tag % (1U << piece_form_bits));
    const auto number = tag >> piece_form_bits;
    if (form == PieceForm::literal || form == PieceForm::new_entry) {
        const auto bytes = in.raw(number);
        if (form == PieceForm::new_entry && !keep(bytes)) {
            in.fail();
        }
        return bytes;
    }
    if (number >= entries_.size()) {
        in.fail();
        return {};
    }
    const auto bytes = std::span{kept_}.subspan(entries_[number].offset, entries_[number].size);
    if (form == PieceForm::patch) {
        apply_patch(in, bytes);
    }
    return bytes;
}

}  // namespace ecsd::journal
